"""Judges the rows of a file that `generate` or a trial wrote, and finds what to ask again."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from typing import Any

from evaluator.benchmarks import Benchmark, Problem
from evaluator.journal import Journal
from evaluator.providers.second_try import asked_again
from evaluator.samples.sample import Sample
from evaluator.sandbox.pool import Pool
from evaluator.sandbox.verdicts import Outcome, Verdict
from evaluator.scoring import judge_samples
from evaluator.scoring.results import Attempt, Result

# Beside a file of first tries, it holds the second ones. No folder's reader takes it for samples.
SECOND_TRY_SUFFIX = ".second-try"


def results_of(
    rows: Iterable[Mapping[str, Any]],
    benchmark: Benchmark,
    pool: Pool,
    journal: Journal | None = None,
    advance: Callable[[], object] = lambda: None,
) -> dict[str, Result]:
    """Return the results by task_id. An outcome that the journal has is not worked out again."""
    results, unknown = {}, {}
    for row in rows:
        task_id = row["task_id"]
        if task_id not in benchmark.problems:
            continue
        sample = Sample(task_id, row["completion"], row)
        attempt = Attempt(0, benchmark.problems[task_id], sample, cleaned=True)
        if journal and (known := journal.get(_key_of(attempt))):
            outcome = Outcome(**known | {"verdict": Verdict(known["verdict"])})
            results[task_id] = attempt.result(outcome)
            advance()
        else:
            unknown[task_id] = attempt
    for result in judge_samples((attempt.sample for attempt in unknown.values()), benchmark, pool):
        results[result.task_id] = result
        if journal and result.code and result.outcome.reusable:
            journal.put(_key_of(unknown[result.task_id]), asdict(result.outcome))
        advance()
    return {task_id: results[task_id] for task_id in benchmark.problems if task_id in results}


def _key_of(attempt: Attempt) -> str:
    return f"outcome {attempt.key}"


def to_ask_again(results: Mapping[str, Result], asked: Benchmark) -> list[Problem]:
    return [
        asked_again(asked.problems[task_id], result.sample.text, result.verdict, result.detail)
        for task_id, result in results.items()
        if not result.passed
    ]


def first_replies(results: Mapping[str, Result], asked: Benchmark) -> dict[str, str]:
    """Return what each second try answers, so that one is asked anew if that has changed."""
    return {task: asked.problems[task].shown + found.sample.text for task, found in results.items()}
