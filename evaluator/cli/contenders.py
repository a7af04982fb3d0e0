"""What `compare` compares: files that it judges, files of results, or a site's submissions."""

import argparse
import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from evaluator.benchmarks import Benchmark
from evaluator.benchmarks.preparing import made_ready
from evaluator.cli.client import Client
from evaluator.cli.judging import open_samples, pool_for
from evaluator.cli.options import selection_for
from evaluator.cli.terminal import say, with_progress
from evaluator.errors import BadInput, as_bad_input
from evaluator.providers.stated_usage import usage_in
from evaluator.providers.usage import NOTHING
from evaluator.samples.source import Source
from evaluator.sandbox.inside import kernel
from evaluator.scoring import Scorecard, judge_samples
from evaluator.scoring.sources import without_left_out
from evaluator.statistics.comparison import Contender
from evaluator.text import printable

_SUBMISSION = re.compile(r"(https?://[^?#]+?)/submissions/([\w-]+)/?(?:[?#].*)?")
_LONGEST_ROW_BYTES = 2**22


@dataclass
class Gathered:
    contenders: list[Contender] = field(default_factory=list)
    # None unless some file was judged here.
    benchmark: Benchmark | None = None
    warnings: list[str] = field(default_factory=list)


def gather(options: argparse.Namespace) -> Gathered:
    places: list[str] = options.files
    selections = selection_for(options, file_count=len(places))
    names, found = _names(places, selections), Gathered()
    to_judge = [at for at, place in enumerate(places) if _needs_judging(place, options)]
    with ExitStack() as stack:
        sources: dict[int, Source] = {}
        for at in to_judge:
            opening = open_samples(places[at], options, selections[at], found.benchmark)
            source = stack.enter_context(opening)
            sources[at], found.benchmark = source, source.benchmark
            say(f"note: {names[at]} is read as {source.findings.how_read}.")
        stored = {
            at: _rows_at(place, options, found.benchmark)
            for at, place in enumerate(places)
            if at not in sources
        }
        contenders = {at: _from_results(names[at], rows) for at, rows in stored.items()}
        judged_on = {
            str(row["judged_on"])[:60]
            for rows in stored.values()
            for row in rows
            if row["judged_on"]
        }
        # A site has its own name for a team's benchmark.
        if found.benchmark and not any(map(_SUBMISSION.fullmatch, places)):
            judged_on.add(found.benchmark.name)
        _require_one_benchmark(judged_on)
        if sources:
            contenders |= _judged(options, sources, names, found)
    found.contenders = [contenders[at] for at in range(len(places))]
    models = [
        _model_of(stored[at]) if at in stored else sources[at].findings.model
        for at in range(len(places))
    ]
    if len(set(selections)) == 1:
        found.contenders = _named_by_model(found.contenders, models)
    return found


def _needs_judging(place: str, options: argparse.Namespace) -> bool:
    if options.results or not kernel.IS_LINUX:
        return False
    return not _SUBMISSION.fullmatch(place) and not _has_verdicts(place, options)


def _has_verdicts(path: str, options: argparse.Namespace) -> bool:
    """Whether `score --out` or a trial wrote it, and no option asks for other verdicts."""
    changes = (options.as_submitted, options.timeout, options.select, options.problem_file)
    if any(changes) or not Path(path).is_file():
        return False
    with suppress(OSError, ValueError, RecursionError), open(path, "rb") as file:
        match json.loads(file.readline(_LONGEST_ROW_BYTES)):
            case {"passed": bool(), "verdict": str(), "judged_on": str(judged_on)}:
                return options.benchmark in (None, judged_on)
    return False


def _model_of(rows: list[Any]) -> str:
    names = {row["model"] for row in rows if isinstance(row.get("model"), str)}
    return names.pop() if len(names) == 1 else ""


def _named_by_model(contenders: list[Contender], models: list[str]) -> list[Contender]:
    """Give each the name of its model. Where two share one, the file's name follows it."""
    named = []
    for contender, model in zip(contenders, models, strict=True):
        name = model if models.count(model) == 1 else f"{model} ({contender.name})"
        named.append(replace(contender, name=printable(name[:200])) if model else contender)
    return named


def _require_one_benchmark(judged_on: set[str]) -> None:
    """Refuse results of two benchmarks, which their shared ids would not show."""
    if len(names := sorted(judged_on)) > 1:
        listed = printable(" and ".join(names[:2]))
        raise BadInput(f"The results are of different benchmarks, {listed}. Score all on one.")


def _names(places: list[str], selections: list[str]) -> list[str]:
    names = [Path(place).name for place in places]
    names = names if len(set(names)) == len(names) else places
    if len(set(selections)) > 1:
        names = [select or name for select, name in zip(selections, names, strict=True)]
    return list(map(printable, names))


def _judged(
    options: argparse.Namespace, sources: dict[int, Source], names: list[str], found: Gathered
) -> dict[int, Contender]:
    assert found.benchmark
    contenders = {}
    with pool_for(options, sources.values()) as pool:
        found.benchmark = benchmark = made_ready(found.benchmark, pool, options.timeout, say)
        for at, whole in sources.items():
            source = without_left_out(whole, benchmark, say)
            card, cleaned = Scorecard(benchmark), not options.as_submitted
            results = judge_samples(source.samples(), benchmark, pool, cleaned=cleaned)
            usage = NOTHING
            for result in with_progress(
                results, source.samples_per_problem.total(), f"File {at + 1}"
            ):
                card.add(result)
                usage += usage_in(result.sample.fields)
            tallies = {
                task: card.tallies[task] for task in benchmark.outline if task in card.tallies
            }
            contenders[at] = Contender(names[at], tallies, card.failures.totals).with_totals(
                usage.cost_usd, usage.latency_seconds
            )
            if cause := card.cause_of_near_zero:
                found.warnings.append(f"{names[at]}: {cause}")
    if len({source.findings.temperature for source in sources.values()} - {None}) > 1:
        found.warnings.append("The temperature differs.")
    return contenders


def _rows_at(place: str, options: argparse.Namespace, benchmark: Benchmark | None) -> list[Any]:
    if address := _SUBMISSION.fullmatch(place):
        # A token goes only to the site that it is for.
        is_own_site = os.environ.get("LEADERBOARD_SERVER", "").strip().rstrip("/") == address[1]
        token = os.environ.get("LEADERBOARD_TOKEN", "").strip() if is_own_site else ""
        name = benchmark.name if benchmark and not benchmark.is_teams_own else options.benchmark
        query = {"mode": "as_submitted" if options.as_submitted else "cleaned"}
        with closing(Client(address[1], token)) as client:
            rows = client.results(address[2], query | ({"benchmark": name} if name else {}))
            status = client.get(f"/submissions/{address[2]}")
        is_understated = any(score.get("is_understated") for score in status["scores"])
        shared = {"is_understated": is_understated, "judged_on": name or status["benchmark"]}
        return [_only_verdict(row | {"model": status["model"]}) | shared for row in rows]
    try:
        with as_bad_input(f"{place} cannot be read"), open(place, encoding="utf-8-sig") as file:
            return [_only_verdict(json.loads(line)) for line in file if line.strip()]
    except (ValueError, RecursionError, AttributeError):
        return [{}]


def _only_verdict(row: dict[str, Any]) -> dict[str, Any]:
    names = ("task_id", "passed", "cause", "judged_on", "model")
    return {name: row.get(name) for name in names} | {"usage": usage_in(row)}


def _from_results(name: str, rows: Iterable[Any]) -> Contender:
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    causes: Counter[str] = Counter()
    is_understated, usage = False, NOTHING
    for row in rows:
        match row:
            case {"task_id": str(task_id), "passed": bool(passed)}:
                tallies[task_id]["passed" if passed else "failed"] += 1
                is_understated, usage = row.get("is_understated", False), usage + row["usage"]
                if isinstance(cause := row.get("cause"), str):
                    causes[cause] += 1
            case _:
                raise BadInput(
                    f'{name} is not a file of results, with "task_id" and "passed" on every line. '
                    "`score --out` writes one on Linux, and a submission's page offers one."
                )
    signs = ("Understated",) if is_understated else ()
    contender = Contender(name, dict(tallies), causes, signs, is_understated)
    return contender.with_totals(usage.cost_usd, usage.latency_seconds)
