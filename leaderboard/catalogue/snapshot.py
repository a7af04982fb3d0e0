"""The catalogue's tallies, shipped so that a new site is full before it has judged anything."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.utils import timezone

from evaluator.benchmarks import BENCHMARKS
from evaluator.metrics.pass_at_k import Tally
from evaluator.verdicts import SCORED_VERDICTS
from leaderboard.catalogue.entries import DATA, entries
from leaderboard.catalogue.models import Seed
from leaderboard.judging.models import Evaluation
from leaderboard.submissions.models import Submission

PATH = DATA / "snapshot.json"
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


@transaction.atomic
def load() -> None:
    """Adds the scores that the site lacks. An entry that staff deleted stays deleted."""
    edition = f"snapshot {hashlib.sha256(PATH.read_bytes()).hexdigest()}"
    if Seed.objects.get_or_create(key=edition)[1]:
        Evaluation.objects.filter(from_snapshot=True).delete()  # Those of an earlier release.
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
