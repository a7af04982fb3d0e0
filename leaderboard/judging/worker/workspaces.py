"""Which benchmarks this worker has the full sandbox and the packages for."""

import math
import time
from collections.abc import Callable
from functools import partial
from threading import Thread

from evaluator.benchmarks import Benchmark
from evaluator.errors import BadInput, CannotJudge
from evaluator.sandbox.full.workspace import Workspace, prove
from leaderboard.judging import batches

_TRY_AGAIN_SECONDS = 60


class Workspaces:
    def __init__(self, on_ready: Callable[[], object]) -> None:
        self._on_ready = on_ready
        # These two go by a workspace's key.
        self._ready: set[str] = set()
        self._try_at: dict[str, float] = {}
        # By a benchmark's name: why it cannot be judged here, and how far its packages have come.
        self.faults: dict[str, str] = {}
        self.installing: dict[str, str] = {}

    def has(self, benchmark: Benchmark) -> bool:
        """Whether its sandbox is ready. If samples wait for it, it is made in the background."""
        missing = (needed for needed in benchmark.workspaces if needed.key not in self._ready)
        if (workspace := next(missing, None)) is None:
            self.faults.pop(benchmark.name, None)
            return True
        is_due = time.monotonic() >= self._try_at.get(workspace.key, 0)
        if is_due and batches.claimable().filter(benchmark=benchmark.name).exists():
            self._try_at[workspace.key] = math.inf
            Thread(target=self._make, args=[benchmark.name, workspace], daemon=True).start()
        return False

    def _make(self, name: str, workspace: Workspace) -> None:
        try:
            prove()
            workspace.install(partial(self._note_progress, name))
        except (BadInput, CannotJudge, OSError) as error:
            self.faults[name] = str(error)
        else:
            self._ready.add(workspace.key)
            self._on_ready()
        finally:
            self.installing.pop(name, None)
            self._try_at[workspace.key] = time.monotonic() + _TRY_AGAIN_SECONDS

    def _note_progress(self, name: str, news: str) -> None:
        self.installing[name] = news
