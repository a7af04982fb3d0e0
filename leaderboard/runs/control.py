"""Starting, pausing, cancelling and resuming a run."""

import logging

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from leaderboard.accounts.models import User
from leaderboard.accounts.rate_limits import LimitReached
from leaderboard.configuration.logs import event
from leaderboard.forms.seen import Conflict
from leaderboard.quotas import allowance
from leaderboard.runs import caps, offers, submitting
from leaderboard.runs.models import Part, Provider, Reply, Run, Trial
from leaderboard.runs.planning import Plan, prices_for
from leaderboard.work.leases import WorkKind, unclaimed
from leaderboard.work.waking import Task, wake

logger = logging.getLogger(__name__)
Status = Run.Status
# The run worker has few threads, and one user must not hold them all.
MAX_UNFINISHED = 5
_CHOSEN = (
    "provider",
    "model_name",
    "visibility",
    "notes",
    "mode",
    "n",
    "is_temperature_chosen",
    "max_tokens",
    "is_token_limit_chosen",
    "reasoning_effort",
    "cap",
    "has_second_try",
    "trial_id",
)


def _unfinished() -> QuerySet[Run]:
    return Run.objects.filter(status__in=Run.UNFINISHED)


def _give_up(run: Run, reason: str) -> None:
    _unfinished().filter(pk=run.pk).update(status=Status.PAUSED, pause_reason=reason)


def _wake() -> None:
    for pk in RUNNING.due().order_by("pk").values_list("pk", flat=True):
        wake(Task.ASK_MODEL, pk)


RUNNING: WorkKind[Run] = WorkKind("run", _unfinished, _give_up, _wake)


@transaction.atomic
def start(plan: Plan) -> Run:
    """Start the run, or return the same one if that is under way. Raises LimitReached."""
    run = plan.run
    User.objects.locked(run.owner_id)
    if twin := _twin_of(plan):
        return twin
    _require_room(run)
    if plan.left_this_month < plan.largest_request:
        left = caps.format_amount(plan.left_this_month, has_price=run.has_price)
        raise LimitReached(f"Only {left} is left of your cap for this month, which is too little.")
    allowance.check_samples(run.owner, plan.requests)
    run.save()
    Part.objects.bulk_create(
        Part(
            run=run,
            benchmark_id=benchmark.name,
            benchmark_version=benchmark.version,
            total=run.n * len(benchmark.outline),
        )
        for benchmark in plan.benchmarks
    )
    wake(Task.ASK_MODEL, run.pk)
    logger.info("Started a run of %s", run, extra=event("run_started", run=run.pk))
    return run


@transaction.atomic
def start_trial(plans: list[Plan]) -> Trial:
    """Start all of the runs, or none. Raises LimitReached."""
    trial = Trial.objects.create(owner=plans[0].run.owner, benchmark_id=plans[0].benchmarks[0].name)
    for plan in plans:
        plan.run.trial = trial
        start(plan)
    return trial


def _twin_of(plan: Plan) -> Run | None:
    chosen = {name: getattr(plan.run, name) for name in _CHOSEN}
    if plan.run.is_temperature_chosen:
        chosen["temperature"] = plan.run.temperature
    names = {benchmark.name for benchmark in plan.benchmarks}
    alike = _unfinished().filter(owner=plan.run.owner_id, **chosen)
    for run in alike:
        if {part.benchmark_id for part in run.parts.all()} == names:
            return run
    return None


def stopped_twin_of(plan: Plan) -> Run | None:
    """Return a stopped run of that model. Resuming it would save paying for its replies again."""
    run = plan.run
    alike = Run.objects.filter(
        status__in=Run.STOPPED,
        owner=run.owner_id,
        provider=run.provider,
        model_name=run.model_name,
        parts__benchmark__in=[benchmark.name for benchmark in plan.benchmarks],
        parts__replies__isnull=False,
    )
    return alike.last()


def _require_room(run: Run) -> None:
    if _unfinished().filter(owner=run.owner_id).count() >= MAX_UNFINISHED:
        raise LimitReached(f"A user may have {MAX_UNFINISHED} runs under way. Wait, or cancel one.")


def cancel(run: Run) -> None:
    """Send no further request. Those in flight are paid for, and their replies are kept."""
    if not _unfinished().filter(pk=run.pk).update(status=Status.CANCELLED, pause_reason=""):
        raise Conflict("It is not running, so there is nothing to cancel.")


def locked(run: Run) -> Run | None:
    """Return the run as it now stands, locked until the transaction ends."""
    User.objects.locked(run.owner_id)
    return Run.objects.select_for_update(no_key=True).filter(pk=run.pk).first()


def resume(run: Run, *, cap: float, max_tokens: int, chooses_limit: bool = False) -> None:
    """Queue a `locked` run again. Raises Conflict and LimitReached."""
    if run.status not in Run.STOPPED:
        raise Conflict(f"It is {run.status}, so there is nothing to resume.")
    if not run.owner.is_allowed_to_run:
        raise Conflict(caps.NOT_ALLOWED)
    if not Provider.objects.filter(name=run.provider).exists():
        raise Conflict(offers.PROVIDER_GONE)
    _require_room(run)
    run.parts.filter(submitted_count=None).update(failures={})
    Run.objects.filter(pk=run.pk).update(
        **unclaimed(),
        status=Status.WAITING,
        was_resumed_in_flight=run.requests_in_flight().exists(),
        pause_reason="",
        suggested_cap=None,
        max_tokens=max_tokens,
        is_token_limit_chosen=run.is_token_limit_chosen or chooses_limit,
        **_at_todays_prices(run, cap),
    )
    wake(Task.ASK_MODEL, run.pk)


def _at_todays_prices(run: Run, cap: float) -> dict[str, object]:
    """Return the run's prices and cap. A cap in tokens becomes dollars once a price is known."""
    if (prices := prices_for(run)) is None:
        return {"cap": cap}
    if run.prices is None:
        dearest = max(map(float, prices.values()))
        cap = min(cap * dearest / 10**6, caps.highest_run_cap(has_price=True))
    return {"cap": cap, "prices": prices, "priced_on": timezone.localdate()}


def judge_as_it_stands(run: Run) -> None:
    """End a `locked` run, and submit what it has. A part that lacks problems is partial."""
    if run.status not in Run.STOPPED:
        raise Conflict(f"It is {run.status}. Only a run that has stopped can be judged in part.")
    if run.requests_in_flight().exists():
        raise Conflict("Some of its requests are still in flight. Wait for their replies.")
    with_replies = run.parts.filter(pk__in=Reply.objects.filter(part__run=run).values("part"))
    if not with_replies:
        raise Conflict("It has no reply to judge.")
    for part in with_replies:
        submitting.submit(part)
    Run.objects.filter(pk=run.pk).update(status=Status.DONE, pause_reason="")
