"""What the run worker writes down for each request: its cost under the caps, and its reply."""

from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec, TypeVar

import tenacity
from asgiref.sync import sync_to_async
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import F

from evaluator.providers import prompts, replies
from evaluator.providers.meter import Meter
from evaluator.providers.model_names import is_same_model
from evaluator.providers.usage import Usage
from leaderboard.runs import caps
from leaderboard.runs.models import Part, Reply, Run
from leaderboard.work.leases import Lease, LeaseLost

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")
_LONGEST_OUTAGE_SECONDS = 30 * 60


async def _despite_outage(
    write: Callable[Arguments, Value], *args: Arguments.args, **options: Arguments.kwargs
) -> Value:
    """Make a write, and wait for the database if it is down. Replies in flight are paid for."""
    patiently = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type((OperationalError, InterfaceError)),
        before_sleep=lambda _: connection.close(),
        stop=tenacity.stop_after_delay(_LONGEST_OUTAGE_SECONDS),
        wait=tenacity.wait_fixed(0.5),
        reraise=True,
    )
    return await sync_to_async(lambda: patiently(write, *args, **options))()


class Records(Meter):
    """Holds one part's requests to the caps, and keeps its replies."""

    def __init__(self, lease: Lease[Run], part: Part) -> None:
        self._lease, self._part = lease, part
        self._run_row = Run.objects.filter(pk=lease.row.pk)

    async def reserve(self, most: Usage, task_id: str) -> int | None:
        return await _despite_outage(caps.reserve, self._lease, most, task_id)

    async def settle(self, ticket: int, used: Usage, fault: str) -> None:
        await _despite_outage(caps.settle, ticket, used)
        if fault:
            count = F("error_count") + 1
            await _despite_outage(self._run_row.update, error_count=count, latest_error=fault)

    def check(self) -> None:
        self._lease.check()

    async def keep(self, task_id: str, reply: replies.Reply, settings: prompts.Settings) -> None:
        await _despite_outage(self._store, task_id, reply, settings)

    @transaction.atomic
    def _store(self, task_id: str, reply: replies.Reply, settings: prompts.Settings) -> None:
        """Store it even after the run was cancelled, since it is paid for."""
        with suppress(LeaseLost):
            self._lease.record_progress()
        if settings.temperature is None:
            self._run_row.update(temperature=None)
        if reply.served_as:
            self._note_model(reply.served_as)
        open_part = Part.objects.filter(pk=self._part.pk, submitted_count=None)
        if open_part.select_for_update().first() is None:
            return
        taken = set(self._part.replies.filter(task_id=task_id).values_list("number", flat=True))
        if free := set(range(self._lease.row.n)) - taken:
            Reply.objects.create(
                part=self._part,
                task_id=task_id,
                number=min(free),
                text=reply.text,
                max_tokens=settings.max_tokens,
                usage=reply.usage.as_record(),
                ending=reply.ending or "",
            )

    def _note_model(self, served_as: str) -> None:
        """Drop a fallback model's replies, if the model that was asked for answers after all."""
        before = self._run_row.values_list("served_as", flat=True).first()
        if before and is_same_model(before, served_as):
            return
        if before:
            self._part.replies.all().delete()
        self._run_row.update(served_as=served_as)
