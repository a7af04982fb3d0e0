"""From a trial's entries to its report."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import Any

from evaluator.benchmarks import Problem
from evaluator.providers.second_try import without_teams_secrets
from evaluator.providers.stated_usage import usage_in
from evaluator.providers.wording import cost
from evaluator.reports.trial import Entrant, Example, Report, Try, settings_in_words
from evaluator.scoring.results import Result
from evaluator.trials.entries import Entry, Source, by_model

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
    entrants = [_entrant(own, second_try, with_code) for own in by_model(entries).values()]
    most = max(len(entrant.first_tries) for entrant in entrants)
    # One that has hardly answered would leave the others too few problems to be compared on.
    kept = [entrant for entrant in entrants if len(entrant.first_tries) >= most / 2]
    warnings = [
        f"{entrant.name} is left out, since it has answered only {len(entrant.first_tries):,} of "
        "the problems."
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
        first |= _tries(entry, entry.results)
        second |= _tries(entry, entry.second_results)
    results = [result for entry in entries for result in entry.results.values()]
    failing = [
        _example(result, entry.source.benchmark.problems[result.task_id])
        for entry in (entries if with_code else ())
        for result in entry.results.values()
        if not result.passed and result.code
    ]
    label = entries[0].model.label
    settings = _settings(entries[0], results[0].sample.fields) if results else ""
    return Entrant(label, settings, first, second if second_try else None, failing[:_EXAMPLES])


def _example(result: Result, problem: Problem) -> Example:
    message = result.detail.get("message", result.verdict.label)
    return Example(result.task_id, result.sample.text, without_teams_secrets(message, problem))


def _tries(entry: Entry, results: Mapping[str, Result]) -> dict[str, Try]:
    tries = {}
    for task_id, result in results.items():
        usage, price = usage_in(result.sample.fields), entry.model.price
        if price and usage.tokens and (entry.model.is_price_given or usage.cost_usd is None):
            usage = replace(usage, cost_usd=price.cost_of(usage))
        tries[_key(entry.source, task_id)] = Try(result.cause, usage)
    return tries


def _settings(entry: Entry, row: Mapping[str, Any]) -> str:
    served_as = row.get("served_as", "")
    words = settings_in_words(entry.model.name, served_as, row["temperature"], row["max_tokens"])
    if price := entry.model.price:
        words += f", at {cost(float(price.input))} in and {cost(float(price.output))} out a million"
    return words
