"""CPU time and memory on HumanEval+'s inputs, as multiples of the reference solution's."""

import math
import time
from collections.abc import Callable, Mapping
from statistics import fmean, stdev
from typing import TypedDict

from evaluator.benchmarks import Problem
from evaluator.metrics.paired import student_critical
from evaluator.sandbox.jobs import Job
from evaluator.sandbox.pool import Pool
from evaluator.verdicts import Outcome

ROUNDS, _FEWEST_FOR_INTERVAL = 3, 5
# Where both sides are below these, a run is mostly the interpreter and the passing of inputs.
LEAST_MILLISECONDS, LEAST_MEGABYTES = 10, 20
# A run this long is made once, and such a reference's stands for a while.
_SLOW_SECONDS, _REMEMBER_SECONDS = 0.4, 600


class Timing(TypedDict):
    # In each round, in milliseconds.
    answer: list[float]
    reference: list[float]
    # The answer's peak and the reference's, in megabytes.
    memory: list[float]


class Ratio(TypedDict):
    ratio: float
    interval: list[float] | None
    problems: int


class Efficiency(TypedDict):
    solved: int
    time: Ratio | None
    memory: Ratio | None
    # How far apart the time ratios of the single rounds lie, as a share of the least.
    noise: float | None


class Stopwatch:
    """The kernel does the counting, when it reaps the sample's process."""

    def __init__(self) -> None:
        self._slow_references: dict[str, tuple[float, Outcome]] = {}

    def time(
        self, problem: Problem, code: str, pool: Pool, tick: Callable[[], object] = lambda: None
    ) -> Timing | None:
        """None if it does not pass. The two take turns, so that the machine's drift meets both."""
        answers: list[Outcome] = []
        since, known = self._slow_references.get(problem.suite.key, (-math.inf, None))
        references = [known] if known and time.monotonic() - since < _REMEMBER_SECONDS else []
        for _ in range(ROUNDS):
            for runs, program in (
                (answers, code),
                (references, problem.prompt + problem.reference),
            ):
                is_slow = runs and runs[-1].cpu_seconds > _SLOW_SECONDS
                runs.append(runs[-1] if is_slow else _run(problem, program, pool, tick))
                if not runs[-1].passed:
                    return None
        if references[-1].cpu_seconds > _SLOW_SECONDS and references[-1] is not known:
            self._slow_references[problem.suite.key] = time.monotonic(), references[-1]
        both = (answers, references[-ROUNDS:])
        own, its = ([round(1000 * run.cpu_seconds, 1) for run in runs] for runs in both)
        memory = [round(min(run.peak_memory_bytes for run in runs) / 2**20, 1) for runs in both]
        return {"answer": own, "reference": its, "memory": memory}


def _run(problem: Problem, program: str, pool: Pool, tick: Callable[[], object]) -> Outcome:
    pool.submit(Job(program, problem.suite, problem.limits))
    while not (ended := pool.collect()):
        tick()
    return ended[0][1]


def time_ratio(timing: Timing) -> float:
    return min(timing["answer"]) / min(timing["reference"])


def is_long(timing: Timing) -> bool:
    return max(min(timing["answer"]), min(timing["reference"])) >= LEAST_MILLISECONDS


def _memory_ratio(timing: Timing) -> float:
    return timing["memory"][0] / timing["memory"][1]


def _is_large(timing: Timing) -> bool:
    return max(timing["memory"]) >= LEAST_MEGABYTES


def _mean(ratios: list[float]) -> Ratio | None:
    """Geometric, so that twice as slow and twice as fast cancel."""
    if not (logs := [math.log(each) for each in ratios]):
        return None
    middle, count = fmean(logs), len(logs)
    reach = (
        student_critical(count - 1) * stdev(logs) / math.sqrt(count)
        if count >= _FEWEST_FOR_INTERVAL
        else None
    )
    interval = (
        None if reach is None else [round(math.exp(middle + way * reach), 3) for way in (-1, 1)]
    )
    return {"ratio": round(math.exp(middle), 3), "interval": interval, "problems": count}


def measure(timings: Mapping[str, Timing]) -> Efficiency:
    long = [each for each in timings.values() if is_long(each)]
    rounds = [
        fmean(math.log(each["answer"][at] / each["reference"][at]) for each in long)
        for at in (range(ROUNDS) if long else ())
    ]
    return {
        "solved": len(timings),
        "time": _mean([time_ratio(each) for each in long]),
        "memory": _mean([_memory_ratio(each) for each in timings.values() if _is_large(each)]),
        "noise": round(math.exp(max(rounds) - min(rounds)) - 1, 3) if rounds else None,
    }


def against(first: Mapping[str, Timing], second: Mapping[str, Timing]) -> dict[str, Ratio | None]:
    """The first's time and memory as multiples of the second's, on the problems that both solve."""
    pairs = [(timing, second[task]) for task, timing in first.items() if task in second]

    def ratio(of: Callable[[Timing], float], counts: Callable[[Timing], bool]) -> Ratio | None:
        return _mean([of(one) / of(other) for one, other in pairs if counts(one) or counts(other)])

    return {"time": ratio(time_ratio, is_long), "memory": ratio(_memory_ratio, _is_large)}
