"""Keeps runs within their caps, however many requests and runs are under way.

Before a request is sent, the most that it could take is written down, under a lock on its owner.
Afterwards that is lowered to what it took. If nobody learns that, the most stands.
"""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet, Sum
from django.utils import timezone

from evaluator.errors import CannotJudge
from evaluator.providers.usage import Usage
from evaluator.providers.wording import cost
from leaderboard.accounts.models import User
from leaderboard.runs.models import USD_DECIMALS, Run, Spending
from leaderboard.work.leases import Lease

# A streamed reply may take longer. It then counts as spent, at its worst, until it ends.
LONGEST_SILENCE = timedelta(minutes=10)
_MARGIN = 1.25
# The task_id of a row that is a total, and no longer one request.
_TOTAL = ""
_MONTH = "a user’s month"
NOT_ALLOWED = "Its owner is no longer allowed to run models."


class OwnCapReached(CannotJudge):
    """The run's own cap stops it, and its owner may raise that. `needed` would let it go on."""

    def __init__(self, message: str, needed: float) -> None:
        super().__init__(message)
        self.needed = needed


@dataclass(frozen=True)
class Cap:
    # The column that it adds up: "usd" or "tokens".
    unit: str
    limit: float
    rows: QuerySet[Spending]
    subject: str = "this run"

    @property
    def is_monthly(self) -> bool:
        return self.subject == _MONTH

    def spent_and_in_flight(self) -> tuple[float, float]:
        is_in_flight = Q(in_flight_until__gt=timezone.now())
        sums = self.rows.aggregate(
            spent=Sum(self.unit, filter=~is_in_flight, default=0),
            in_flight=Sum(self.unit, filter=is_in_flight, default=0),
        )
        return round(sums["spent"], USD_DECIMALS), sums["in_flight"]

    @property
    def left(self) -> float:
        return max(0, self.limit - self.spent_and_in_flight()[0])


def format_amount(amount: float, *, has_price: bool) -> str:
    return cost(amount) if has_price else f"{amount:,.0f} tokens"


def highest_run_cap(*, has_price: bool) -> int:
    return int(settings.CAPS.run_usd if has_price else settings.CAPS.run_tokens)


def monthly_cap(owner_id: int, *, has_price: bool) -> Cap:
    rows = Spending.objects.filter(owner=owner_id, created_at__gte=_start_of_month())
    if has_price:
        return Cap("usd", settings.CAPS.monthly_usd, rows, _MONTH)
    unpriced = rows.filter(has_price=False)
    return Cap("tokens", settings.CAPS.monthly_tokens, unpriced, _MONTH)


def _start_of_month() -> datetime:
    return timezone.now().replace(day=1, hour=0, minute=0, second=0, microsecond=0)


def _caps_of(run: Run) -> list[Cap]:
    has_price = run.has_price
    own_limit = min(run.cap, highest_run_cap(has_price=has_price))
    own = Cap(
        "usd" if has_price else "tokens",
        own_limit,
        run.spending_under_its_cap,
        "this trial" if run.trial_id else "this run",
    )
    caps = [own, monthly_cap(run.owner_id, has_price=has_price)]
    if not has_price:  # A provider may still state what each request cost.
        caps.append(Cap("usd", settings.CAPS.run_usd, run.spending.all()))
        caps.append(monthly_cap(run.owner_id, has_price=True))
    return caps


@transaction.atomic
def reserve(lease: Lease[Run], most: Usage, task_id: str) -> int | None:
    """Write a request down and return its ticket, or None if it must wait for one in flight.

    Raises CannotJudge if there will never be room, and LeaseLost.
    """
    run = lease.row
    owner = User.objects.locked(run.owner_id)
    lease.write()
    if owner is None or not owner.is_allowed_to_run:
        raise CannotJudge(NOT_ALLOWED)
    amounts = {"usd": most.cost_usd or 0, "tokens": most.tokens or 0}
    must_wait = False
    for cap in _caps_of(run):
        spent, in_flight = cap.spent_and_in_flight()
        if spent + amounts[cap.unit] > cap.limit:
            raise _cap_reached(cap, spent, amounts[cap.unit])
        if spent + in_flight + amounts[cap.unit] > cap.limit:
            must_wait = True
    if must_wait:
        return None
    return Spending.objects.create(
        owner=owner,
        run=run,
        has_price=run.has_price,
        in_flight_until=timezone.now() + LONGEST_SILENCE,
        task_id=task_id,
        **amounts,
    ).pk


def _cap_reached(cap: Cap, spent: float, needed: float) -> CannotJudge:
    has_price = cap.unit == "usd"
    limit, used, most = (
        format_amount(amount, has_price=has_price) for amount in (cap.limit, spent, needed)
    )
    message = (
        f"The cap of {limit} for {cap.subject} is reached: the requests so far took {used}, and "
        f"one more could take {most}."
    )
    if not cap.is_monthly and cap.limit < highest_run_cap(has_price=has_price):
        return OwnCapReached(message, needed)
    return CannotJudge(f"{message} Only the site’s operator can raise it.")


def cap_to_finish(run: Run, largest_request: float) -> float:
    """Return a round cap that should be enough, at the rate so far, within the operator's."""
    of_its_trial = run.trial.runs.all() if run.trial else [run]
    runs = [one for one in of_its_trial if one.has_price == run.has_price]  # These share its cap.
    so_far = sum((one.spent.usd or 0) if run.has_price else one.spent.tokens for one in runs)
    share_done = sum(one.reply_count for one in runs) / sum(one.request_count for one in runs)
    likely = _MARGIN * so_far / share_done if share_done else so_far
    wanted = max(likely + largest_request, 2 * run.cap)
    step = 10.0 ** (math.floor(math.log10(wanted)) - 1)
    rounded = round(math.ceil(wanted / step) * step, 6)
    return min(rounded, highest_run_cap(has_price=run.has_price))


@transaction.atomic
def settle(ticket: int, used: Usage) -> None:
    """Add what the request took to its run's total. A second call changes nothing."""
    request = Spending.objects.select_for_update().filter(pk=ticket).exclude(task_id=_TOTAL).first()
    if request is None:
        return
    usd = request.usd if used.cost_usd is None else used.cost_usd
    tokens = request.tokens if used.tokens is None else used.tokens
    is_worst_case = used.tokens is None
    totals = Spending.objects.filter(
        owner=request.owner_id,
        run=request.run_id,
        task_id=_TOTAL,
        has_price=request.has_price,
        is_worst_case=is_worst_case,
        created_at__gte=_start_of_month(),
    )
    request_row = Spending.objects.filter(pk=ticket)
    if Spending.objects.filter(pk__in=totals.order_by("pk").values("pk")[:1]).update(
        usd=F("usd") + usd, tokens=F("tokens") + tokens, request_count=F("request_count") + 1
    ):
        request_row.delete()
    else:
        request_row.update(
            usd=usd,
            tokens=tokens,
            is_worst_case=is_worst_case,
            task_id=_TOTAL,
            in_flight_until=timezone.now(),
        )


def write_off_requests_in_flight(run: Run) -> None:
    """Count a dead worker's requests as spent. The provider may well have billed them."""
    run.requests_in_flight().update(in_flight_until=timezone.now())
