"""What is kept between calls: proven sandboxes, and benchmarks that have been loaded and vetted."""

import os
from dataclasses import dataclass

from evaluator.benchmarks import Benchmark, preparing
from evaluator.library import judging_thread
from evaluator.library.forking import undisturbed
from evaluator.library.judging_thread import JudgingThread
from evaluator.sandbox.confinement import Confinement
from evaluator.sandbox.pool import Pool, usable_cores
from evaluator.sandbox.selftest import open_pool

_MOST_KEPT = 64


@dataclass(frozen=True)
class Ready:
    benchmark: Benchmark
    # What the command line would print as it prepared the benchmark.
    notes: list[str]


# A forked child inherits all three, and so proves and vets nothing again.
_proven: dict[str, Confinement] = {}
_loaded: dict[object, Benchmark] = {}
_ready: dict[Benchmark, Ready] = {}


def benchmark_for(name: str | None, path: str | None) -> Benchmark | None:
    """Return the chosen benchmark. A file of problems is read again once it has changed."""
    try:
        facts = os.stat(path) if path else None
    except OSError:
        facts = None
    key = name, path, facts and (facts.st_ino, facts.st_size, facts.st_mtime_ns)
    if (known := _loaded.get(key)) or (name is None and path is None):
        return known
    with undisturbed():
        if len(_loaded) >= _MOST_KEPT:
            _ready.pop(_loaded.pop(next(iter(_loaded))), None)
        found = _loaded.get(key) or preparing.chosen_benchmark(name, path)
        assert found
        return _loaded.setdefault(key, found)


def ready(benchmark: Benchmark) -> tuple[Ready, JudgingThread]:
    known, thread = _ready.get(benchmark), judging_thread.running()
    if known and thread:
        return known, thread
    with undisturbed():
        if not _proven:
            with open_pool(workers=1) as pool:
                _proven.update(pool.languages)
        if benchmark not in _ready:
            notes: list[str] = []
            with Pool(_proven["python"], usable_cores()) as pool:
                pool.languages = _proven
                prepared = preparing.made_ready(benchmark, pool, None, notes.append)
            _ready[benchmark] = Ready(prepared, notes)
        thread = judging_thread.running() or JudgingThread(_proven)
        return _ready[benchmark], thread
