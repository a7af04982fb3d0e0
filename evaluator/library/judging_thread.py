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
from dataclasses import dataclass, field

from evaluator.benchmarks import Problem
from evaluator.errors import CannotJudge
from evaluator.library.forking import undisturbed
from evaluator.sandbox.confinement import Confinement
from evaluator.sandbox.inside import kernel
from evaluator.sandbox.pool import Pool, usable_cores
from evaluator.sandbox.verdicts import Outcome
from evaluator.scoring.judge import Judge

# A problem, and the code to run on it.
Program = tuple[Problem, str | None]
_running: list["JudgingThread"] = []


@dataclass(eq=False)
class _Request:
    programs: list[Program]
    started: int = 0
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    # Cancelled if its caller was interrupted.
    done: Future[None] = field(default_factory=Future)


class JudgingThread:
    def __init__(self, proven: dict[str, Confinement]) -> None:
        """`proven` is by language. Others may be added to it later."""
        self.pool = Pool(proven["python"], usable_cores())
        self.pool.languages = proven
        self._judge: Judge[tuple[_Request, int]] = Judge(self.pool)
        self._arrived: deque[_Request] = deque()
        self._requests: deque[_Request] = deque()
        self._woken, self._waker = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        self.pool.wake_on, self.pool.binds_cores = self._woken, False
        self._is_closed = False
        threading.Thread(target=self._serve, name="evaluator", daemon=True).start()
        _running.append(self)

    def judge(self, programs: list[Program]) -> list[Outcome]:
        """Waits for them all. Callers take turns, so a small call gets past a large one."""
        self._arrived.append(request := _Request(programs))
        try:
            self._wake()
            request.done.result()
        finally:
            if request.done.cancel():
                self._wake()
        return [request.outcomes[at] for at in range(len(programs))]

    def _wake(self) -> None:
        with suppress(BlockingIOError):
            os.write(self._waker, b".")

    def _serve(self) -> None:
        idle = select.poll()
        idle.register(self._woken, select.POLLIN)
        while True:
            if not (self._requests or self._arrived):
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
            self._requests.appendleft(self._arrived.popleft())
        if self._is_closed:
            raise CannotJudge("This process is ending.")
        if unwanted := [each for each in self._requests if each.done.cancelled()]:
            self._judge.cancel(lambda ticket: ticket[0] in unwanted)
        has_started = self._start_some()
        for (request, at), outcome in self._judge.collect(wait=not has_started):
            request.outcomes[at] = outcome
        for request in list(self._requests):
            if request in unwanted or len(request.outcomes) == len(request.programs):
                self._requests.remove(request)
                if request.done.set_running_or_notify_cancel():
                    request.done.set_result(None)

    def _start_some(self) -> bool:
        """At most one program of each request."""
        waiting = [
            each
            for each in self._requests
            if each.started < len(each.programs) and not each.done.cancelled()
        ]
        has_started = False
        for request in waiting:
            if self._judge.wants_more:
                self._judge.submit((request, request.started), *request.programs[request.started])
                request.started += 1
                has_started = True
                self._requests.remove(request)
                self._requests.append(request)
        return has_started

    def _fail_all(self, error: Exception) -> None:
        self.pool.close()
        self._judge = Judge(self.pool)
        while self._requests:
            if (done := self._requests.pop().done).set_running_or_notify_cancel():
                done.set_exception(error)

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
    for each in _running:
        each.close()


if kernel.IS_LINUX:
    os.register_at_fork(after_in_child=_in_forked_child)
