"""A slot's first steps: read the set-up, confine itself, split into examiner and warm process."""

import _socket
import os
import resource
import sys
from typing import Any, NoReturn

from . import examiner, frames, kernel, offered, sample, warm, wire

EXAMINER_MEMORY_BYTES = 2 * 2**30


def main(requests: int, replies: int) -> NoReturn:
    setup = wire.decode(frames.FrameReader(requests).wait()[1])
    sys.dont_write_bytecode = True
    os.environ.pop("PWD", None)  # bubblewrap adds it.
    for name in ("LD_LIBRARY_PATH", "LD_ORIGIN_PATH", "LD_BIND_NOW"):  # They were for the loader.
        os.environ.pop(name, None)
    if setup["core"] is not None:
        os.sched_setaffinity(0, [setup["core"]])
    offered.offer_only(setup["modules"])
    kernel.forbid_new_privileges()
    if setup["landlock"] is not None:
        kernel.enter_landlock(setup["landlock"])
    kernel.drop_privileges()

    warm_end, examiner_end = _socket.socketpair(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
    warm_pid = os.getpid()
    examiner_pid = os.fork()
    if examiner_pid == 0:
        warm_end.close()
        kernel.die_with_parent(warm_pid)
        _become_examiner(setup["filters"], requests, replies, examiner_end)
    examiner_end.close()
    os.close(replies)
    _become_warm_process(setup["filters"], requests, warm_end, examiner_pid)


def _silence() -> None:
    """Drop standard error, which the host reads only to explain a failure to start."""
    os.dup2(1, 2)


def _become_examiner(
    filters: dict[str, Any] | None, requests: int, replies: int, link: _socket.socket
) -> NoReturn:
    kernel.set_limit(resource.RLIMIT_AS, EXAMINER_MEMORY_BYTES)
    if filters:
        kernel.SyscallFilter(filters["examiner"]).load()
    _silence()
    examiner.serve(requests, replies, link)


def _become_warm_process(
    filters: dict[str, Any] | None, lifeline: int, link: _socket.socket, examiner_pid: int
) -> NoReturn:
    listener = sample_filters = None
    exit_call = filters["exit_call"] if filters else -1
    if filters:
        listener = kernel.SyscallFilter(filters["warm"]).load_and_listen(filters["seccomp_call"])
        sample_filters = sample.Filters(
            usual=kernel.SyscallFilter(filters["sample"]),
            stopping=kernel.SyscallFilter(filters["stopping sample"]),
        )
    _silence()
    warm.WarmProcess(lifeline, link, examiner_pid, listener, sample_filters, exit_call).serve()
