"""Judges a stream of samples, and folds their verdicts into a score."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from statistics import fmean

from evaluator.benchmarks import Benchmark
from evaluator.errors import CannotJudge
from evaluator.languages import build_program
from evaluator.languages.program import Program
from evaluator.languages.selftest import prove_language
from evaluator.samples.sample import Sample
from evaluator.sandbox.pool import Pool
from evaluator.sandbox.verdicts import Outcome, Verdict
from evaluator.scoring import causes, near_zero
from evaluator.scoring.judge import Judge
from evaluator.statistics.intervals import Estimate, score_with_interval
from evaluator.statistics.pass_at_k import per_problem

# Finished samples wait in memory behind a slow one. Past this many, no more are started.
_MAX_HELD = 10_000
_LOOK_AHEAD = 500


@dataclass(frozen=True, slots=True)
class Judged:
    sample: Sample
    program: Program
    outcome: Outcome
    entry_point: str = ""

    @property
    def cause(self) -> str | None:
        """Why it failed. None if it passed."""
        return causes.cause_of(
            self.outcome.verdict,
            self.outcome.detail,
            text=self.sample.text,
            steps=self.program.steps,
            finish_reason=self.sample.fields.get("finish_reason"),
            entry_point=self.entry_point,
        )


def judge_samples(
    samples: Iterable[Sample], benchmark: Benchmark, pool: Pool, *, cleaned: bool = True
) -> Iterator[Judged]:
    """Yields in input order. Raises CannotJudge rather than count our fault against a sample."""
    if benchmark.language not in pool.languages:
        pool.languages[benchmark.language] = prove_language(benchmark.language)
    judge: Judge[int] = Judge(pool)
    held: dict[int, tuple[Sample, Program]] = {}
    outcomes: dict[int, Outcome] = {}
    turn = 0

    def release(*, wait: bool) -> Iterator[Judged]:
        nonlocal turn
        outcomes.update(judge.collect(wait=wait))
        while turn in outcomes:
            sample, program = held.pop(turn)
            entry_point = benchmark.problems[sample.task_id].entry_point
            judged = Judged(sample, program, outcomes.pop(turn), entry_point)
            turn += 1
            if judged.outcome.verdict is Verdict.JUDGE_ERROR:
                reason = judged.outcome.detail.get("message")
                raise CannotJudge(
                    f"Sample {turn} ({judged.sample.task_id}) has no verdict. {reason}"
                )
            yield judged

    for position, sample in _slow_ones_first(samples, benchmark):
        problem = benchmark.problems[sample.task_id].for_mode(cleaned=cleaned)
        program = build_program(problem, sample.text, cleaned=cleaned, imports=sample.imports)
        held[position] = sample, program
        judge.submit(position, problem, program.code)
        yield from release(wait=False)
        while not judge.wants_more or len(held) > _MAX_HELD:
            yield from release(wait=True)
    while held:
        yield from release(wait=True)


def _slow_ones_first(
    samples: Iterable[Sample], benchmark: Benchmark
) -> Iterator[tuple[int, Sample]]:
    """With their positions. A slow one that started last would leave the other cores idle."""
    numbered, slow = enumerate(samples), benchmark.slow_task_ids
    while ahead := list(islice(numbered, _LOOK_AHEAD if slow else 1)):
        yield from sorted(ahead, key=lambda pair: pair[1].task_id not in slow)


@dataclass
class Scorecard:
    benchmark: Benchmark
    tallies: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    steps: Counter[str] = field(default_factory=Counter)
    # The runtime errors, by the exception's name.
    errors: Counter[str] = field(default_factory=Counter)
    failures: causes.Failures = field(default_factory=causes.Failures)

    def add(self, judged: Judged) -> None:
        self.tallies[judged.sample.task_id][judged.outcome.verdict.value] += 1
        self.steps.update(judged.program.steps)
        if cause := judged.cause:
            self.failures.add(cause, judged.sample.task_id)
        if judged.outcome.verdict is Verdict.RUNTIME_ERROR:
            self.errors[near_zero.error_name(judged.outcome.detail)] += 1

    @property
    def cause_of_near_zero(self) -> str:
        """A sentence, if nearly every sample fails and most do so in one way."""
        return near_zero.shared_cause(self.verdicts, self.steps, self.errors)

    @property
    def failures_by_cause(self) -> list[causes.Group]:
        return self.failures.groups({task: each.total() for task, each in self.tallies.items()})

    @property
    def verdicts(self) -> Counter[str]:
        return sum(self.tallies.values(), Counter())

    @property
    def missing(self) -> list[str]:
        return [task_id for task_id in self.benchmark.problems if task_id not in self.tallies]

    def by_topic(self) -> dict[str, float]:
        """pass@1 on the problems of each topic."""
        groups = defaultdict(list)
        for task_id, tally in self.tallies.items():
            groups[self.benchmark.outline[task_id].topic].append(tally)
        return {topic: fmean(per_problem(groups[topic], 1)) for topic in sorted(groups) if topic}

    def score(self, k: int) -> Estimate:
        return score_with_interval(per_problem(self.tallies.values(), k))
