"""One thread in each process owns the sandboxes, and judges for all of that process's callers.

A pool may be used by only one thread, and its sandboxes end when that thread does.
"""

import atexit
import os
import select
import threading
from collections import deque
from concurrent.futures import Future
from contextlib import suppress

from evaluator.errors import CannotJudge
from evaluator.library.forking import undisturbed
from evaluator.sandbox.confinement import Confinement
from evaluator.sandbox.inside import kernel
from evaluator.sandbox.pool import Pool, usable_cores
from evaluator.scoring.in_order import OrderedQueue
from evaluator.scoring.judge import Judge
from evaluator.scoring.results import Attempt, Result

_running: list["JudgingThread"] = []


class _Request(OrderedQueue):
    def __init__(self, attempts: list[Attempt]) -> None:
        super().__init__(attempts)
        self.results: list[Result] = []
        # Cancelled if its caller was interrupted.
        self.done = Future[None]()


class JudgingThread:
    def __init__(self, proven: dict[str, Confinement]) -> None:
        """`proven` is by language. Others may be added to it later."""
        self.pool = Pool(proven["python"], usable_cores())
        self.pool.languages = proven
        self._judge: Judge[_Request] = Judge(self.pool)
        self._arrived: deque[_Request] = deque()
        self._woken, self._waker = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        self.pool.wake_on, self.pool.binds_cores = self._woken, False
        self._is_closed = False
        threading.Thread(target=self._serve, name="evaluator", daemon=True).start()
        _running.append(self)

    def judge(self, attempts: list[Attempt]) -> list[Result]:
        """Wait for them all. Callers take turns, so a small call gets past a large one."""
        self._arrived.append(request := _Request(attempts))
        try:
            self._wake()
            request.done.result()
        finally:
            if request.done.cancel():
                self._wake()
        return request.results

    def _wake(self) -> None:
        with suppress(BlockingIOError):
            os.write(self._waker, b".")

    def _serve(self) -> None:
        idle = select.poll()
        idle.register(self._woken, select.POLLIN)
        while True:
            if not (self._judge.queues or self._arrived):
                idle.poll()
            with suppress(BlockingIOError):
                os.read(self._woken, 2**16)
            with undisturbed():
                try:
                    self._step()
                except Exception as error:
                    self._fail_all(error)

    def _step(self) -> None:
        while self._arrived:
            self._judge.queues.insert(0, self._arrived.popleft())
        if self._is_closed:
            raise CannotJudge("This process is ending.")
        if not self._judge.start_one(lambda request: not request.done.cancelled()):
            self._judge.collect()
        for request in list(self._judge.queues):
            try:
                request.results += request.take_results()
            except CannotJudge as error:
                self._end(request, error)
            else:
                if request.is_done or request.done.cancelled():
                    self._end(request, None)

    def _end(self, request: _Request, error: Exception | None) -> None:
        self._judge.remove(request)
        if not request.done.set_running_or_notify_cancel():
            return
        if error:
            request.done.set_exception(error)
        else:
            request.done.set_result(None)

    def _fail_all(self, error: Exception) -> None:
        self.pool.close()
        for request in list(self._judge.queues):
            self._end(request, error)

    def close(self) -> None:
        with undisturbed():
            self._is_closed = True
            self.pool.close()

    def leave_to_parent(self) -> None:
        os.close(self._woken)
        os.close(self._waker)


def running() -> JudgingThread | None:
    return _running[0] if _running else None


def _in_forked_child() -> None:
    while _running:
        _running.pop().leave_to_parent()


@atexit.register
def _close() -> None:
    for thread in _running:
        thread.close()


if kernel.IS_LINUX:
    os.register_at_fork(after_in_child=_in_forked_child)
