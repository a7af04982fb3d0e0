"""Folds a file's results into its score."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, field
from statistics import fmean
from typing import Any

from evaluator.benchmarks import MBPP, Benchmark
from evaluator.cleanup import CLEANER_VERSION
from evaluator.sandbox.verdicts import SCORED_VERDICTS
from evaluator.scoring import causes, patterns
from evaluator.scoring.results import JUDGE_VERSION, Result
from evaluator.statistics.intervals import Estimate, score_with_interval
from evaluator.statistics.pass_at_k import per_problem


@dataclass
class Scorecard:
    benchmark: Benchmark
    tallies: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    steps: Counter[str] = field(default_factory=Counter)
    failures: causes.Failures = field(default_factory=causes.Failures)
    # The samples of each problem that pass and fail its base tests.
    _base_tallies: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def add(self, result: Result) -> None:
        passes_base = result.passed or result.detail.get("inputs") == "added"
        self._base_tallies[result.task_id]["passed" if passes_base else "failed"] += 1
        self.tallies[result.task_id][result.verdict.value] += 1
        self.steps.update(result.program.steps)
        if result.cause:
            self.failures.add(result.cause, result.task_id)

    @property
    def warnings(self) -> list[str]:
        return patterns.warnings_about(self.verdicts.total(), self.failures.totals, self.steps)

    @property
    def cause_of_near_zero(self) -> str:
        return patterns.cause_of_near_zero(self.verdicts.total(), self.failures.totals)

    @property
    def failures_by_cause(self) -> list[causes.Group]:
        return self.failures.groups({task: tally.total() for task, tally in self.tallies.items()})

    @property
    def verdicts(self) -> Counter[str]:
        return sum(self.tallies.values(), Counter())

    @property
    def missing(self) -> list[str]:
        return [task_id for task_id in self.benchmark.problems if task_id not in self.tallies]

    def by_topic(self) -> dict[str, float]:
        """Return pass@1 on the problems of each topic."""
        groups = defaultdict(list)
        for task_id, tally in self.tallies.items():
            groups[self.benchmark.outline[task_id].topic].append(tally)
        return {topic: fmean(per_problem(groups[topic], 1)) for topic in sorted(groups) if topic}

    def score(self, k: int) -> Estimate:
        return score_with_interval(per_problem(self.tallies.values(), k))

    def base_score(self, k: int) -> float | None:
        """Return pass@k by MBPP's base tests alone, which MBPP+ runs first."""
        if self.benchmark.extends is not MBPP:
            return None
        return fmean(per_problem(self._base_tallies.values(), k))

    def as_json(self, ks: list[int], *, cleaned: bool) -> dict[str, Any]:
        scores = {str(k): self.score(k) for k in ks}
        base = {str(k): self.base_score(k) for k in ks}
        verdicts = self.verdicts
        return {
            "benchmark": self.benchmark.name,
            "benchmark_version": self.benchmark.version,
            "judge_version": JUDGE_VERSION,
            "cleaner_version": CLEANER_VERSION if cleaned else None,
            "samples": verdicts.total(),
            "problems": len(self.tallies),
            "complete": not self.missing,
            "missing": self.missing,
            "left_out": dict(self.benchmark.left_out),
            "pass_at_k": {k: score.value for k, score in scores.items()},
            **({"base_pass_at_k": base} if None not in base.values() else {}),
            "intervals": {k: [score.low, score.high] for k, score in scores.items()},
            "verdicts": {verdict.value: verdicts[verdict] for verdict in SCORED_VERDICTS},
            "failures": list(map(asdict, self.failures_by_cause)),
            "by_topic": self.by_topic(),
            "cleanup": dict(self.steps.most_common()),
            "warnings": self.warnings,
        }
