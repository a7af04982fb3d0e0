"""The warm process: forks a child for each sample, and kills it when the examiner says so.

It reads nothing that a sample or a test wrote, so every child starts from the same clean state.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import os
import select
import struct
import time
from typing import NoReturn

from . import heap, kernel, sample
from .frames import EXAMINER_OVERRAN

MAX_THREADS, MAX_THREADS_EVER = 64, 5000
END_NOW, END_AFTER_EXIT = b"k", b"w"
CHILD = struct.Struct("i")
DESCRIPTORS = struct.Struct("ii")
# Whether it ended by itself, its wait status, its CPU seconds and its peak memory in KiB.
ENDING = struct.Struct("?idq")


class WarmProcess:
    def __init__(
        self,
        lifeline: int,
        link: _socket.socket,
        examiner: int,
        listener: int | None,
        sample_filters: sample.Filters | None,
        exit_call: int,
    ) -> None:
        self._exit_call = exit_call
        self._pid = os.getpid()
        self._lifeline = lifeline
        self._link = link
        self._examiner = examiner
        self._listener = listener
        self._sample_filters = sample_filters
        self._private = [
            descriptor
            for descriptor in (lifeline, link.fileno(), listener)
            if descriptor is not None
        ]
        self._events = select.poll()
        for descriptor in self._private:
            # The lifeline carries the examiner's tests. Only its hang-up is of interest here.
            self._events.register(descriptor, 0 if descriptor == lifeline else select.POLLIN)

    def serve(self) -> NoReturn:
        sample.prepare()
        heap.settle()
        try:
            while self._attend(self._fork()):
                pass
        except ConnectionError:
            pass
        os.kill(self._examiner, _signal.SIGKILL)
        status = os.waitpid(self._examiner, 0)[1]
        overran = os.WIFSIGNALED(status) and os.WTERMSIG(status) == _signal.SIGPROF
        os._exit(EXAMINER_OVERRAN if overran else 0)

    def _fork(self) -> int:
        child_reads, examiner_writes = os.pipe()
        examiner_reads, child_writes = os.pipe()
        child: int = kernel.bare_fork()
        if child < 0:
            raise OSError("fork failed")
        if child == 0:
            try:
                for descriptor in (*self._private, examiner_reads, examiner_writes):
                    os.close(descriptor)
                kernel.die_with_parent(self._pid)
                sample.run(child_reads, child_writes, self._sample_filters)
            finally:
                os._exit(1)
        rights = DESCRIPTORS.pack(examiner_reads, examiner_writes)
        self._link.sendmsg([CHILD.pack(child)], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, rights)])
        for descriptor in (child_reads, child_writes, examiner_reads, examiner_writes):
            os.close(descriptor)
        return child

    def _attend(self, child: int) -> bool:
        """See one child to its end. Return False when the host or the examiner has gone."""
        order = self._await_order()
        by_itself = order == END_AFTER_EXIT and _exits_soon(child)
        os.kill(child, _signal.SIGKILL)
        _, status, usage = os.wait4(child, 0)
        if order:
            seconds = usage.ru_utime + usage.ru_stime
            os.write(self._link.fileno(), ENDING.pack(by_itself, status, seconds, usage.ru_maxrss))
        return bool(order)

    def _await_order(self) -> bytes:
        started = ended = 0

        def allows(call: int) -> bool:
            has_room = started - ended < MAX_THREADS and started < MAX_THREADS_EVER
            return has_room or call == self._exit_call

        while True:
            for descriptor, _ in self._events.poll():
                if descriptor == self._lifeline:
                    return b""
                if descriptor != self._listener:
                    try:
                        return os.read(descriptor, 1)
                    except ConnectionError:
                        return b""
                # RLIMIT_NPROC does not bind root, so threads are counted here.
                call = kernel.answer_notification(descriptor, allows)
                if call == self._exit_call:
                    ended += 1
                elif call is not None:
                    started += 1


def _exits_soon(child: int) -> bool:
    """Wait briefly for its exit. A dying process closes its pipes before it can be reaped."""
    for attempt in range(12):
        if os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            return True
        time.sleep(0.0002 * 2**attempt)
    return False
