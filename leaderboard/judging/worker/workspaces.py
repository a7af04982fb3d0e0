"""Which teams' benchmarks this worker has the full sandbox and the packages for."""

import math
import time
from collections.abc import Callable
from threading import Thread

from evaluator.benchmarks import Benchmark
from evaluator.errors import BadInput, CannotJudge
from evaluator.sandbox.full import packages, workspace
from leaderboard.judging import batches

_TRY_AGAIN_SECONDS = 60
Packages = tuple[str, ...]


class Workspaces:
    def __init__(self, on_ready: Callable[[], object]) -> None:
        self._on_ready = on_ready
        self._ready: set[Packages] = set()
        self._try_at: dict[Packages, float] = {}
        # By a benchmark's name, why it cannot be judged here.
        self.faults: dict[str, str] = {}

    def has(self, benchmark: Benchmark) -> bool:
        """Whether its sandbox is ready. If samples wait for it, it is made in the background."""
        if not benchmark.needs_full_sandbox or benchmark.packages in self._ready:
            self.faults.pop(benchmark.name, None)
            return True
        is_due = time.monotonic() >= self._try_at.get(benchmark.packages, 0)
        if is_due and batches.claimable().filter(benchmark=benchmark.name).exists():
            self._try_at[benchmark.packages] = math.inf
            Thread(target=self._make, args=[benchmark], daemon=True).start()
        return False

    def _make(self, benchmark: Benchmark) -> None:
        try:
            workspace.prove()
            packages.install(benchmark.packages)
        except (BadInput, CannotJudge, OSError) as error:
            self.faults[benchmark.name] = str(error)
        else:
            self._ready.add(benchmark.packages)
            self._on_ready()
        finally:
            self._try_at[benchmark.packages] = time.monotonic() + _TRY_AGAIN_SECONDS
