"""From a trial's entries to its report."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from evaluator.providers.stated_usage import usage_in
from evaluator.reports.trial import Entrant, Example, Report, Try, settings_in_words
from evaluator.scoring.results import Result
from evaluator.trials.entries import Entry, Source

_EXAMPLES = 3


def report_of(
    entries: list[Entry], sources: list[Source], margin: float, *, second_try: bool, with_code: bool
) -> Report | None:
    """Return None if there is no problem that the models have all answered."""
    topics = {
        _key(source, task_id): _topic(source, problem.topic, is_alone=len(sources) == 1)
        for source in sources
        for task_id, problem in source.benchmark.problems.items()
    }
    labels = dict.fromkeys(entry.model.label for entry in entries)
    entrants = [
        _entrant([entry for entry in entries if entry.model.label == label], second_try, with_code)
        for label in labels
    ]
    most = max(len(entrant.first_tries) for entrant in entrants)
    # One that has hardly answered would leave the others too few problems to be compared on.
    kept = [entrant for entrant in entrants if len(entrant.first_tries) >= most / 2]
    warnings = [
        f"{entrant.name} is left out, since it has answered only {len(entrant.first_tries):,} of "
        f"the problems."
        for entrant in entrants
        if entrant not in kept
    ]
    benchmarks = [source.benchmark for source in sources]
    report = Report(benchmarks, topics, kept, date.today(), margin, warnings)
    return report if report.problems else None


def _key(source: Source, task_id: str) -> str:
    return f"{source.name} {task_id}"


def _topic(source: Source, topic: str, *, is_alone: bool) -> str:
    is_module = source.benchmark.is_teams_own and topic
    return topic if is_alone or is_module else source.benchmark.title


def _entrant(entries: list[Entry], second_try: bool, with_code: bool) -> Entrant:
    first: dict[str, Try] = {}
    second: dict[str, Try] = {}
    for entry in entries:
        first |= _tries(entry.source, entry.results)
        second |= _tries(entry.source, entry.second_results)
    results = [result for entry in entries for result in entry.results.values()]
    failing = [result for result in results if not result.passed and result.code]
    examples = [
        Example(found.task_id, found.sample.text, found.detail.get("message", found.verdict.label))
        for found in (failing[:_EXAMPLES] if with_code else ())
    ]
    label = entries[0].model.label
    settings = _settings(entries[0], results[0].sample.fields) if results else ""
    return Entrant(label, settings, first, second if second_try else None, examples)


def _tries(source: Source, results: Mapping[str, Result]) -> dict[str, Try]:
    return {
        _key(source, task_id): Try(result.cause, usage_in(result.sample.fields))
        for task_id, result in results.items()
    }


def _settings(entry: Entry, row: Mapping[str, Any]) -> str:
    served_as = row.get("served_as", "")
    return settings_in_words(entry.model.name, served_as, row["temperature"], row["max_tokens"])
