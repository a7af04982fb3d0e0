"""Which compiled languages this host can judge, and the Celery queue that each one has.

A language is checked when its first work arrives, and off the main thread, so that neither the
site's start nor anyone's Python waits for a compiler. The host leaves the queue of any that fails.
"""

import ctypes
import time
from collections.abc import Callable
from multiprocessing.sharedctypes import RawArray, RawValue
from threading import Thread
from typing import Any

from celery import bootsteps

from evaluator.errors import CannotJudge
from evaluator.languages.compiled import TOOLCHAINS
from evaluator.languages.selftest import missing_tools, prove_language, still_holds
from evaluator.sandbox.confinement import Confinement
from leaderboard.judging.batches import queue_of

_RETEST_SECONDS, _ADJUST_SECONDS = 120, 2
_FAULT_BYTES = 1000
# Made before Celery forks, so that one process's failure is known to all of the host's.
_faults: dict[str, Any] = {name: RawArray(ctypes.c_char, _FAULT_BYTES) for name in TOOLCHAINS}
_retest_at: dict[str, Any] = {name: RawValue(ctypes.c_double) for name in TOOLCHAINS}


def fault_of(language: str) -> str:
    """Return why this host cannot judge it, with the remedy, or nothing if it knows of no fault."""
    return missing_tools(language) or str(_faults[language].value.decode(errors="ignore"))


class ToolchainChecks:
    def __init__(self, on_pass: Callable[[str], object]) -> None:
        self.passed: dict[str, Confinement] = {}
        self._on_pass = on_pass
        self._under_way: set[str] = set()

    def start(self, language: str) -> None:
        is_new = language not in self.passed and language not in self._under_way
        if is_new and language in TOOLCHAINS and time.monotonic() >= _retest_at[language].value:
            self._under_way.add(language)
            Thread(target=self._check, args=[language], daemon=True).start()

    def review(self) -> None:
        """Forgets a check whose tools have changed, and tries again what failed."""
        for language, confinement in list(self.passed.items()):
            if missing_tools(language) or not still_holds(confinement):
                del self.passed[language]
        for language, fault in _faults.items():
            if fault.value:
                self.start(language)

    def _check(self, language: str) -> None:
        try:
            self.passed[language] = prove_language(language)
        except CannotJudge as error:
            _faults[language].value = str(error).encode()[: _FAULT_BYTES - 1]
            _retest_at[language].value = time.monotonic() + _RETEST_SECONDS
        else:
            _faults[language].value = b""
            self._on_pass(language)
        finally:
            self._under_way.discard(language)


class LanguageQueues(bootsteps.StartStopStep):  # type: ignore[misc]
    """In a judging worker's main process: listens to the queues of the languages with no fault."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    _timer: Any = None

    def start(self, consumer: Any) -> None:
        if "judging" in consumer.app.amqp.queues.consume_from:
            self._timer = consumer.timer.call_repeatedly(
                _ADJUST_SECONDS, consumer.call_soon, (self._adjust, consumer)
            )
            consumer.call_soon(self._adjust, consumer)

    def stop(self, consumer: Any) -> None:
        if self._timer:
            self._timer.cancel()

    def _adjust(self, consumer: Any) -> None:
        for language in TOOLCHAINS if consumer.task_consumer else ():
            queue = queue_of(language)
            listens = consumer.task_consumer.consuming_from(queue)
            if listens and fault_of(language):
                consumer.cancel_task_queue(queue)
            elif not listens and not fault_of(language):
                consumer.add_task_queue(queue)
