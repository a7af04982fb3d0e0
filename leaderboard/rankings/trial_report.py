"""The report that `humaneval trial` writes, made from a site's results."""

from collections.abc import Mapping

from evaluator.benchmarks import Benchmark
from evaluator.providers.usage import Usage
from evaluator.reports.trial import Entrant, Report, Try, settings_in_words
from leaderboard.rankings.results import Result


def report_on(benchmark: Benchmark, results: Mapping[str, Result], warnings: list[str]) -> Report:
    """Return the report that compares the results, which are keyed by their models' names."""
    topics = {task_id: problem.topic for task_id, problem in benchmark.outline.items()}
    entrants = [_entrant(name, result) for name, result in results.items()]
    made_on = max(result.submission.created_at for result in results.values()).date()
    return Report([benchmark], topics, entrants, made_on, warnings=warnings)


def _entrant(name: str, result: Result) -> Entrant:
    submission, second = result.submission, None
    asked = submission.asked or {}
    if submission.has_second_try:
        second = _tries(result.second_try) if result.second_try else {}
    settings = settings_in_words(
        asked["model"], asked["served_as"], submission.temperature, asked["max_tokens"]
    )
    return Entrant(name, settings, _tries(result), second)


def _tries(result: Result) -> dict[str, Try]:
    rows = result.evaluation.verdicts.values_list("sample__task_id", "cause", "sample__usage")
    return {task_id: Try(cause, Usage.from_record(usage)) for task_id, cause, usage in rows}
