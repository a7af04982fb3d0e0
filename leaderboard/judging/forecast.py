"""Where a submission stands in the queue, and about how long it has to go."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Q
from django.utils import timezone

from leaderboard.benchmarks import registry
from leaderboard.judging import batches, heartbeats
from leaderboard.judging.models import Evaluation

# Before these, an evaluation's own pace says less than its benchmark's usual one.
_ENOUGH_SAMPLES, _ENOUGH_SECONDS = 20, 3


@dataclass(frozen=True)
class Forecast:
    # 1 is next. Submissions take turns, so it does not wait for those ahead to finish.
    position: int
    queued: int
    # None while no worker can judge.
    seconds: float | None


def forecasts() -> dict[int, Forecast]:
    """Return a forecast for each submission that a worker could judge, in the order of turns."""
    judgeable = ~Q(benchmark__in=heartbeats.lacking_everywhere())
    order = batches.in_turn(judgeable)
    rows = Evaluation.objects.select_related("submission").defer(*Evaluation.LARGE).in_bulk(order)
    work: dict[int, float] = defaultdict(float)
    owners: dict[int, int | None] = {}
    observed: dict[int, float] = {}
    for evaluation in (rows[pk] for pk in order if pk in rows):
        key = evaluation.submission_id
        work[key] += _core_seconds_left(evaluation)
        owners[key] = None if evaluation.is_rejudge else evaluation.submission.owner_id
        observed[key] = max(observed.get(key, 0), _seconds_at_own_pace(evaluation))

    by_owner: dict[int | None, list[float]] = defaultdict(list)
    for key, seconds in work.items():
        by_owner[owners[key]].append(seconds)
    totals = [sum(own) for owner, own in by_owner.items() if owner is not None]
    processes = heartbeats.heard_lately().filter(problem="").count()
    found = {}
    for position, (key, seconds) in enumerate(work.items(), start=1):
        # With equal turns, everyone else gets as much done meanwhile, unless they finish first.
        owners_share = sum(min(other, seconds) for other in by_owner[owners[key]])
        if owners[key] is None:
            meanwhile = sum(totals) + owners_share
        else:
            meanwhile = sum(min(total, owners_share) for total in totals)
        remaining = max(meanwhile / processes, observed[key]) if processes else None
        found[key] = Forecast(position, len(work), remaining)
    return found


def _core_seconds_left(evaluation: Evaluation) -> float:
    known = registry.built_in().get(evaluation.benchmark_id)
    per_sample = 1 / known.samples_per_batch if known else 0
    if evaluation.judged >= _ENOUGH_SAMPLES:
        per_sample = max(per_sample / 4, evaluation.spent_seconds / evaluation.judged)
    return per_sample * (evaluation.total - evaluation.judged)


def _seconds_at_own_pace(evaluation: Evaluation) -> float:
    taken = (timezone.now() - (evaluation.started_at or timezone.now())).total_seconds()
    if not evaluation.judged or taken < _ENOUGH_SECONDS:
        return 0
    return taken * (evaluation.total - evaluation.judged) / evaluation.judged
