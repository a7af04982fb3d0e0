"""`evaluator.check` as a reward function: how long one call takes, against judging a whole file."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import evaluator
from perf.timing import MIXED, our_environment, race, score_command, seconds


def as_a_reward(folder: Path, runs: int) -> None:
    os.environ.update(environment := our_environment(folder))
    rows = list(map(json.loads, MIXED.read_text().splitlines()))
    taken: list[float] = []

    def check(row: dict[str, str]) -> float:
        # The comment makes it new code, so that no verdict is reused.
        reply, started = f"{row['completion']}\n# {time.time_ns()}\n", time.perf_counter()
        evaluator.check(row["task_id"], reply, as_submitted=True)
        return time.perf_counter() - started

    def in_turn() -> float:
        taken.extend(own := list(map(check, rows)))
        return sum(own)

    def from_threads() -> float:
        started = time.perf_counter()
        with ThreadPoolExecutor(8) as threads:
            list(threads.map(check, rows))
        return time.perf_counter() - started

    first = check(rows[0])
    contenders = {
        "score --as-submitted": lambda: seconds(
            score_command(MIXED, "--as-submitted"), environment
        ),
        "check, one call after another": in_turn,
        "check, from eight threads": from_threads,
    }
    race(f"{len(rows):,} samples", contenders, runs)
    print(f"  The first call takes {first:.2f} s, and a later one {1000 * median(taken):.1f} ms.")
