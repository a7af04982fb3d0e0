"""Judges the rows of a file that `generate` or a trial wrote, and finds what to ask again."""

from collections.abc import Callable, Iterable, Mapping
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
    """Return the results by task_id. A verdict that the journal has is not worked out again."""
    results, unknown = {}, {}
    for row in (row for row in rows if row["task_id"] in benchmark.problems):
        sample = Sample(row["task_id"], row["completion"], row)
        attempt = Attempt(0, benchmark.problems[sample.task_id], sample, cleaned=True)
        if known := journal and attempt.key and journal.get(attempt.key):
            results[sample.task_id] = attempt.result(Outcome(Verdict(known[0]), known[1]))
            advance()
        else:
            unknown[sample.task_id] = attempt
    for result in judge_samples((attempt.sample for attempt in unknown.values()), benchmark, pool):
        results[result.task_id] = result
        if journal and (key := unknown[result.task_id].key):
            journal.put(key, [result.verdict.value, result.detail])
        advance()
    return {task_id: results[task_id] for task_id in benchmark.problems if task_id in results}


def to_ask_again(results: Mapping[str, Result], asked: Benchmark) -> list[Problem]:
    return [
        asked_again(asked.problems[task_id], result.sample.text, result.verdict, result.detail)
        for task_id, result in results.items()
        if not result.passed
    ]


def first_replies(results: Mapping[str, Result], asked: Benchmark) -> dict[str, str]:
    """Return what each second try answers, so that one is asked anew if that has changed."""
    return {task: asked.problems[task].shown + found.sample.text for task, found in results.items()}
