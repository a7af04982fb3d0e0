"""Times contenders in turn, so that a drifting machine affects all of them alike."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

from tests.reference import pinned

PROJECT = Path(__file__).resolve().parent.parent
MIRROR: Path = pinned.FOLDER
MIXED = MIRROR / "mixed-n10.jsonl"
# A site as it first starts with no network: it judges the two examples, and is then idle.
NEW_SITE = {
    "LEADERBOARD_OFFLINE": "1",
    "LEADERBOARD_MIRROR": "",
    "LEADERBOARD_FETCH_CATALOGUE": "1",
}


def our_environment(folder: Path) -> dict[str, str]:
    variables = {"LEADERBOARD_MIRROR": str(MIRROR), "LEADERBOARD_OFFLINE": "1"}
    environment = {**os.environ, **variables, "LEADERBOARD_HOME": str(folder / "home")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    return environment


def score_command(*arguments: str | Path) -> list[str]:
    return [sys.executable, "-m", "evaluator", "score", "--json", *map(str, arguments)]


def seconds(command: Sequence[str | Path], environment: dict[str, str] | None = None) -> float:
    started = time.perf_counter()
    done = subprocess.run(command, env=environment, cwd=PROJECT, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{command[0]} failed:\n{done.stderr[-2000:]}")
    return time.perf_counter() - started


def race(title: str, contenders: dict[str, Callable[[], float]], runs: int) -> None:
    """Prints medians, and each as a multiple of the first contender's."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(runs):
        for name, run in contenders.items():
            times[name].append(run())
    base = median(next(iter(times.values())))
    print(f"\n{title} (median of {runs})")
    for name, taken in times.items():
        spread = f"({min(taken):.2f} to {max(taken):.2f})"
        print(
            f"  {name:<42}{median(taken):7.2f} s {spread:<18}{median(taken) / base:6.2f}×",
            flush=True,
        )
