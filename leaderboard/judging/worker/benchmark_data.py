"""Which benchmark files this worker has. What it lacks is fetched in the background."""

import time
from threading import Thread

from evaluator.benchmarks import BENCHMARKS, Benchmark, sources
from evaluator.benchmarks.sources import PinnedFile
from evaluator.errors import DataUnavailable
from leaderboard.benchmarks.files import gather

_LOOK_AGAIN_SECONDS, _FETCH_AGAIN_SECONDS = 2, 600


class BenchmarkData:
    def __init__(self) -> None:
        self._absent: dict[PinnedFile, str] = {}
        for benchmark in reversed(BENCHMARKS.values()):  # A file is named for the first to use it.
            self._absent |= dict.fromkeys(benchmark.sources, benchmark.title)
        self._failures: dict[PinnedFile, str] = {}
        self._look_at = self._fetch_at = 0.0

    def look(self) -> None:
        """Look for files that have arrived, and start fetching the rest. It never waits."""
        if not self._absent or time.monotonic() < self._look_at:
            return
        self._look_at = time.monotonic() + _LOOK_AGAIN_SECONDS
        self._found(gather(self._absent))
        if self._absent and time.monotonic() >= self._fetch_at:
            self._fetch_at = time.monotonic() + _FETCH_AGAIN_SECONDS
            Thread(target=self._fetch, args=[self._absent], daemon=True).start()

    def has(self, benchmark: Benchmark) -> bool:
        return not any(file in self._absent for file in benchmark.sources)

    def failure(self, benchmark: Benchmark) -> str:
        """Return why a file of its could not be fetched, and the remedy."""
        absent = (file for file in benchmark.sources if file in self._absent)
        return next(filter(None, map(self._failures.get, absent)), "")

    def _found(self, files: set[PinnedFile]) -> None:
        self._absent = {file: title for file, title in self._absent.items() if file not in files}

    def _fetch(self, wanted: dict[PinnedFile, str]) -> None:
        for file, title in sorted(wanted.items(), key=lambda pair: pair[1]):
            try:
                sources.fetch(file, title)
            except DataUnavailable as error:
                self._failures[file] = str(error)
