"""Which benchmarks this worker has the data for. What it lacks is fetched in the background."""

import time
from threading import Thread

from evaluator import sources
from evaluator.benchmarks import BENCHMARKS, Benchmark
from evaluator.errors import DataUnavailable

_FETCH_AGAIN_SECONDS = 600


class BenchmarkData:
    def __init__(self) -> None:
        # For each benchmark that could not be fetched: why, and the remedy.
        self.lacking: dict[str, str] = {}
        self._ready: dict[str, Benchmark] = {}
        self._fetch_at: dict[str, float] = {}

    def ready(self) -> list[Benchmark]:
        """Never waits for the network. A file that an operator adds is found at the next call."""
        for name, benchmark in BENCHMARKS.items():
            if name in self._ready:
                continue
            if benchmark.source is None or sources.find(benchmark.source) is not None:
                self._load(benchmark)
            elif time.monotonic() >= self._fetch_at.get(name, 0):
                self._fetch_at[name] = time.monotonic() + _FETCH_AGAIN_SECONDS
                Thread(target=self._load, args=[benchmark], daemon=True).start()
        return list(self._ready.values())

    def _load(self, benchmark: Benchmark) -> None:
        try:
            benchmark.problems  # noqa: B018
        except DataUnavailable as error:
            self.lacking[benchmark.name] = str(error)
        else:
            self._ready[benchmark.name] = benchmark
            self.lacking.pop(benchmark.name, None)
