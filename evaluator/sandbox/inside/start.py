"""A slot's first steps: read the set-up, split into examiner and warm process, confine both."""

import _socket
import os
import resource
import sys
from typing import Any, NoReturn

from . import frames, kernel, offered, warm, wire

EXAMINER_MEMORY_BYTES = 2 * 2**30


def main(requests: int, replies: int) -> NoReturn:
    setup = wire.decode(frames.FrameReader(requests).wait()[1])
    sys.dont_write_bytecode = True
    os.environ.pop("PWD", None)  # bubblewrap adds it.
    warm_end, examiner_end = _socket.socketpair(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
    warm_process = os.getpid()
    examiner = os.fork()
    if examiner == 0:
        warm_end.close()
        kernel.die_with_parent(warm_process)
        _become_examiner(setup, requests, replies, examiner_end)
    examiner_end.close()
    os.close(replies)
    _become_warm_process(setup, requests, warm_end, examiner)


def _confine(setup: dict[str, Any]) -> None:
    offered.offer_only(setup["modules"])
    kernel.forbid_new_privileges()
    if setup["landlock"] is not None:
        kernel.enter_landlock(setup["landlock"])
    kernel.drop_privileges()


def _silence() -> None:
    """Standard error reaches the host only while there may be a start-up failure to explain."""
    os.dup2(1, 2)


def _become_examiner(
    setup: dict[str, Any], requests: int, replies: int, link: _socket.socket
) -> NoReturn:
    from . import examiner

    kernel.set_limit(resource.RLIMIT_AS, EXAMINER_MEMORY_BYTES)
    _confine(setup)
    if setup["filters"]:
        kernel.SyscallFilter(setup["filters"]["examiner"]).load()
    _silence()
    examiner.serve(requests, replies, link)


def _become_warm_process(
    setup: dict[str, Any], lifeline: int, link: _socket.socket, examiner: int
) -> NoReturn:
    _confine(setup)
    listener = sample_filter = None
    if filters := setup["filters"]:
        listener = kernel.SyscallFilter(filters["warm"]).load_and_listen(filters["seccomp_call"])
        sample_filter = kernel.SyscallFilter(filters["sample"])
    _silence()
    warm.WarmProcess(lifeline, link, examiner, listener, sample_filter).serve()
