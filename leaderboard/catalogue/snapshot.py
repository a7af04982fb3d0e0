"""The catalogue's tallies, shipped so that a new site is full before it has judged anything."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from evaluator.benchmarks import BENCHMARKS
from evaluator.metrics.pass_at_k import Tally
from evaluator.verdicts import SCORED_VERDICTS
from leaderboard.catalogue.entries import DATA, entries
from leaderboard.catalogue.models import Seed
from leaderboard.judging.models import Evaluation
from leaderboard.measures.models import Measure
from leaderboard.submissions.models import Submission

PATH, MEASURES_PATH = DATA / "snapshot.json", DATA / "measures.jsonl"
_VERDICTS = {verdict.value[0]: verdict.value for verdict in SCORED_VERDICTS}
_KEPT = ("benchmark", "benchmark_version", "cleaner_version", "judge_version", "total", "cleanup")


def pack(tallies: Mapping[str, Tally], benchmark: str) -> str:
    """A word for each problem, in order: `p17w3` is 17 passed and 3 wrong, and `p` is 1 passed."""
    return " ".join(
        "".join(
            f"{letter}{count if count > 1 else ''}"
            for letter, verdict in _VERDICTS.items()
            if (count := tallies[task_id].get(verdict))
        )
        for task_id in BENCHMARKS[benchmark].outline
    )


def unpack(words: str, benchmark: str) -> dict[str, Tally]:
    return {
        task_id: {
            _VERDICTS[letter]: int(count or 1) for letter, count in re.findall(r"(\D)(\d*)", word)
        }
        for task_id, word in zip(BENCHMARKS[benchmark].outline, words.split(), strict=True)
    }


def read() -> dict[str, list[dict[str, Any]]]:
    rows: dict[str, list[dict[str, Any]]] = json.loads(PATH.read_text())
    return rows


def take() -> dict[str, list[dict[str, Any]]]:
    """From the evaluations that this site ran itself."""
    ran_here = Evaluation.objects.filter(published=True, complete=True, from_snapshot=False)
    return {
        key: [
            {name: getattr(each, name) for name in _KEPT}
            | {"tallies": pack(each.tallies, each.benchmark)}
            for each in ran_here.filter(submission__source=key).order_by("stage")
        ]
        for key in entries()
    }


def read_measures() -> list[dict[str, Any]]:
    return [json.loads(line) for line in MEASURES_PATH.read_text().splitlines()]


def take_measures() -> list[dict[str, Any]]:
    own = Measure.objects.filter(
        is_done=True, evaluation__published=True, submission__source__in=entries()
    )
    rows = own.values("kind", "result", "by_problem", key=F("submission__source"))
    return [dict(row) for row in rows]


def write(tallies: Mapping[str, object], measures: list[dict[str, Any]]) -> None:
    """A later measure replaces an earlier one of its entry and kind."""
    PATH.write_text(json.dumps(tallies, indent=1, sort_keys=True) + "\n")
    rows = {(row["key"], row["kind"]): row for row in measures}
    lines = (json.dumps(rows[at], sort_keys=True, separators=(",", ":")) for at in sorted(rows))
    MEASURES_PATH.write_text("".join(f"{line}\n" for line in lines))


@transaction.atomic
def load() -> None:
    """Adds the scores that the site lacks. An entry that staff deleted stays deleted."""
    edition = (
        f"snapshot {hashlib.sha256(PATH.read_bytes() + MEASURES_PATH.read_bytes()).hexdigest()}"
    )
    if Seed.objects.get_or_create(key=edition)[1]:
        Evaluation.objects.filter(from_snapshot=True).delete()  # Those of an earlier release.
        Measure.objects.filter(evaluation=None).delete()
    known = {each.source: each for each in Submission.objects.exclude(source=None)}
    seeded = set(Seed.objects.values_list("key", flat=True))
    shown = Evaluation.objects.filter(published=True).exclude(submission__source=None)
    has = {
        (key, name, version, cleaner > 0)
        for key, name, version, cleaner in shown.values_list(
            "submission__source", "benchmark", "benchmark_version", "cleaner_version"
        )
    }
    for key, rows in read().items():
        if key not in known and f"listed {key}" not in seeded:
            Seed.objects.create(key=f"listed {key}")
            entry = entries()[key]
            known[key] = Submission.objects.create(
                source=key, benchmark=entry.benchmark, **entry.submission_fields()
            )
        Evaluation.objects.bulk_create(
            _evaluation(known[key], row)
            for row in rows
            if key in known
            and (key, row["benchmark"], row["benchmark_version"], row["cleaner_version"] > 0)
            not in has
        )
    measured = set(Measure.objects.filter(is_done=True).values_list("submission__source", "kind"))
    Measure.objects.bulk_create(
        Measure(submission=known[row.pop("key")], is_done=True, **row)
        for row in read_measures()
        if row["key"] in known and (row["key"], row["kind"]) not in measured
    )


def _evaluation(submission: Submission, row: dict[str, Any]) -> Evaluation:
    return Evaluation(
        **{name: row[name] for name in _KEPT},
        submission=submission,
        tallies=unpack(row["tallies"], row["benchmark"]),
        status=Evaluation.Status.DONE,
        stage=0,
        finished_at=timezone.now(),
        complete=True,
        published=True,
        from_snapshot=True,
    )
