"""Judging again, after an upgrade or on request. A score stands until its new one is whole."""

from collections import defaultdict
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from evaluator.cleanup import CLEANER_VERSION
from evaluator.scoring.results import JUDGE_VERSION
from evaluator.statistics.intervals import score_with_interval
from evaluator.statistics.pass_at_k import Tally, per_problem
from leaderboard.benchmarks import registry
from leaderboard.judging.models import Evaluation
from leaderboard.judging.planning import evaluations_for, queue
from leaderboard.submissions import managing
from leaderboard.submissions.models import Submission

_PER_SWEEP = 50


def _outdated() -> Q:
    outdated = Q(judge_version__lt=JUDGE_VERSION)
    outdated |= Q(cleaner_version__lt=CLEANER_VERSION)
    known = registry.everything()
    in_use = Evaluation.objects.values_list("benchmark", "benchmark_version").distinct()
    for name, version in in_use:
        if name in known and known[name].version != version:
            outdated |= Q(benchmark=name, benchmark_version=version)
    return outdated & Q(benchmark__in=known, submission__is_deleted=False)


def _successor(old: Evaluation, **fields: bool) -> None:
    for new in evaluations_for(old.submission, old.total):
        if (new.benchmark_id, new.mode) == (old.benchmark_id, old.mode):
            vars(new).update(fields)
            queue([new])


def restart_outdated() -> None:
    """Start unfinished evaluations again after an upgrade, so that none mixes two versions."""
    statuses = (*Evaluation.UNFINISHED, Evaluation.Status.NO_PROBLEMS)
    stale = Evaluation.objects.filter(_outdated(), status__in=statuses)
    for old in stale.select_related("submission"):
        with transaction.atomic():
            if managing.locked(old.submission) and stale.filter(pk=old.pk).delete()[0]:
                _successor(old, is_rejudge=old.is_rejudge, reuses_verdicts=old.reuses_verdicts)


def rejudge_outdated() -> None:
    """Queue a successor for each published score that an upgrade has outdated."""
    newer = Evaluation.objects.filter(
        submission=OuterRef("submission"),
        benchmark=OuterRef("benchmark"),
        mode=OuterRef("mode"),
        pk__gt=OuterRef("pk"),
        from_snapshot=False,
    )
    outdated = _outdated()
    due = Evaluation.objects.filter(
        outdated,
        ~Exists(newer.exclude(outdated & Q(status__in=Evaluation.STOPPED))),
        published=True,
        from_snapshot=False,
    )
    in_order = due.select_related("submission").defer(*Evaluation.LARGE).order_by("queue_order")
    for old in in_order[:_PER_SWEEP]:
        with transaction.atomic():
            if managing.locked(old.submission) and due.filter(pk=old.pk).exists():
                _successor(old, is_rejudge=True)


@transaction.atomic
def rejudge(submission: Submission) -> bool:
    """Run every sample again, with no verdict reused. False if there was nothing to do."""
    if not managing.locked(submission):
        return False
    own = submission.evaluations.defer(*Evaluation.LARGE)
    own.filter(is_rejudge=True, status__in=Evaluation.STOPPED).delete()
    is_under_way = own.filter(
        status__in=(*Evaluation.UNFINISHED, Evaluation.Status.NO_PROBLEMS),
        benchmark=OuterRef("benchmark"),
        mode=OuterRef("mode"),
    )
    scores = list(own.filter(~Exists(is_under_way), published=True, from_snapshot=False))
    for old in scores:
        _successor(old, is_rejudge=True, reuses_verdicts=False)
    return bool(scores)


def changes(old: Evaluation, new: Evaluation, tallies: dict[str, Tally]) -> dict[str, Any]:
    """Return what a page needs to say what changed, since the old evaluation is then removed."""
    before: dict[str, Tally] = defaultdict(dict, old.tallies)
    after: dict[str, Tally] = defaultdict(dict, tallies)
    versions = []
    for part in ("benchmark", "judge", "cleaner"):
        was, now = (str(getattr(evaluation, f"{part}_version")) for evaluation in (old, new))
        if was != now:
            versions.append({"of": part, "before": was, "after": now})
    return {
        "before": score_with_interval(per_problem(old.tallies.values(), 1)).value,
        "after": score_with_interval(per_problem(tallies.values(), 1)).value,
        "versions": versions,
        "problems": [
            {"task_id": task_id, "before": before[task_id], "after": after[task_id]}
            for task_id in {**tallies, **old.tallies}
            if before[task_id] != after[task_id]
        ],
    }
