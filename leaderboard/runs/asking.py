"""The run worker's part: asks for the replies that a run lacks, and stores each as it comes."""

import logging
import time
from collections import Counter
from contextlib import suppress

import tenacity
from asgiref.sync import async_to_sync, sync_to_async
from django.db import OperationalError, transaction
from django.db.models import F

from evaluator.benchmarks import Benchmark
from evaluator.endings import Ending
from evaluator.errors import CannotJudge, EvaluatorError
from evaluator.generation import prompts, replies
from evaluator.generation.meter import Meter
from evaluator.generation.run import Run as Generation
from evaluator.text import counted
from evaluator.usage import Usage
from leaderboard.accounts.rate_limits import LimitReached
from leaderboard.benchmarks import files, registry
from leaderboard.configuration.logs import event
from leaderboard.runs import caps, control, offers, planning, providers, submitting
from leaderboard.runs.models import Part, Provider, Reply, Run
from leaderboard.work.leases import Lease, LeaseLost

logger = logging.getLogger(__name__)
_FAILURES_KEPT, _MOST_MODELS, _LISTING_SECONDS = 20, 2000, 20
_LOOK_SECONDS, _STORING_SECONDS = 0.2, 0.5
# A reply is paid for, so it is not given up for a database that is busy for a moment.
_patiently = tenacity.retry(
    retry=tenacity.retry_if_exception_type(OperationalError),
    stop=tenacity.stop_after_attempt(4),
    wait=tenacity.wait_fixed(1),
    reraise=True,
)


class _Records(Meter):
    """Holds one part's requests to the caps, and keeps its replies."""

    def __init__(self, lease: Lease[Run], part: Part) -> None:
        self._lease, self._part = lease, part
        self._run_row = Run.objects.filter(pk=lease.row.pk)

    async def reserve(self, most: Usage) -> int | None:
        return await sync_to_async(caps.reserve)(self._lease, most)

    async def settle(self, ticket: int, used: Usage, fault: str) -> None:
        await sync_to_async(_patiently(caps.settle))(ticket, used)
        if fault:
            await self._run_row.aupdate(error_count=F("error_count") + 1, latest_error=fault)

    def check(self) -> None:
        self._lease.check()

    async def keep(self, task_id: str, reply: replies.Reply, settings: prompts.Settings) -> None:
        await sync_to_async(_patiently(self._store))(task_id, reply, settings)

    @transaction.atomic
    def _store(self, task_id: str, reply: replies.Reply, settings: prompts.Settings) -> None:
        """Even after the run was cancelled, since the reply is paid for."""
        with suppress(LeaseLost):
            self._lease.record_progress()
        if settings.temperature is None:
            self._run_row.update(temperature=None)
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


def work_on(run_id: int) -> None:
    if (lease := control.RUNNING.claim(run_id, status=Run.Status.RUNNING)) is None:
        return
    run = lease.row
    with lease:
        _take_over(lease)
        try:
            missing = sum(_finish(lease, part) for part in run.parts.filter(submitted_count=None))
            reason = _why_incomplete(missing)
        except (EvaluatorError, LimitReached) as error:
            reason = str(error)
        status = Run.Status.PAUSED if reason else Run.Status.DONE
        lease.release(status=status, pause_reason=reason)
        fields = event(f"run_{status}", run=run.pk)
        logger.info("The run of %s is %s. %s", run, status, reason, extra=fields)


def _take_over(lease: Lease[Run]) -> None:
    """A cancelled run's last worker is alive, and will store its replies. A dead one's are lost."""
    run = lease.row
    if run.was_resumed_in_flight:
        while caps.in_flight(run).exists():
            lease.check()
            time.sleep(_LOOK_SECONDS)
        time.sleep(_STORING_SECONDS)
        lease.write(was_resumed_in_flight=False)
    caps.write_off_requests_in_flight(run)
    cut_off = Reply.objects.filter(part__run=run, ending=Ending.CUT_OFF)
    cut_off.filter(max_tokens__lt=run.max_tokens).delete()


def _why_incomplete(missing: int) -> str:
    if not missing:
        return ""
    return (
        f"The provider gave no reply to {counted(missing, 'request')}. That does not count "
        "against the model."
    )


def _finish(lease: Lease[Run], part: Part) -> int:
    """Submits the part if it is whole. Returns how many replies it still lacks."""
    _ask(lease, part)
    with transaction.atomic():
        control.locked(lease.row)
        lease.write()
        if not Part.objects.filter(pk=part.pk).exists():  # Its benchmark was deleted.
            return 0
        if (missing := part.total - part.replies.count()) == 0:
            submitting.submit(part)
    return missing


def _ask(lease: Lease[Run], part: Part) -> None:
    run = lease.row
    if (access := providers.from_environment().get(run.provider)) is None:
        raise CannotJudge(offers.PROVIDER_GONE)
    benchmark = _benchmark_of(part)
    stored = Counter(part.replies.values_list("task_id", flat=True))
    # A round at a time, so that a run that is cut short has a reply to every problem.
    wanted = [
        problem
        for number in range(run.n)
        for problem in benchmark.problems.values()
        if stored[problem.task_id] <= number
    ]
    records = _Records(lease, part)
    endpoint = access.endpoint(caps.LONGEST_REQUEST.total_seconds(), records)
    endpoint.price, endpoint.may_drop_temperature = run.price, not run.is_temperature_chosen
    generation = Generation(
        benchmark,
        planning.settings_for(run, benchmark),
        endpoint,
        endpoint,
        records,
        keep_empty=True,
        advance=lambda: None,
        stops_if_mostly_reasoning=True,
    )
    try:
        async_to_sync(generation.answer)(wanted, run.concurrency)
    finally:
        failures = dict(generation.failures[:_FAILURES_KEPT])
        Part.objects.filter(pk=part.pk).update(failures=failures)
    if not endpoint.dialect.takes_temperature:
        run.temperature = None


def _benchmark_of(part: Part) -> Benchmark:
    run = part.run
    if run.prompt_version != prompts.PROMPT_VERSION:
        raise CannotJudge("The site’s prompt has changed since it began. Start a new run.")
    benchmark = registry.at_version(part.benchmark_id, part.benchmark_version)
    if benchmark is None or registry.find(part.benchmark_id, run.owner) is None:
        raise CannotJudge("Its owner can no longer see one of its benchmarks.")
    return files.with_texts(benchmark)


def list_models(name: str) -> None:
    access = providers.from_environment().get(name)
    if access is None or not offers.claim_listing(name):
        return
    try:
        names = async_to_sync(_models_of)(access)
    except CannotJudge as error:
        Provider.objects.filter(name=name).update(listing_fault=str(error))
    else:
        typeable = [each for each in names if each.isprintable() and len(each) <= 100]
        offers.record_models(name, typeable[:_MOST_MODELS])


async def _models_of(access: providers.Access) -> list[str]:
    endpoint = access.endpoint(_LISTING_SECONDS)
    try:
        return await endpoint.list_models()
    finally:
        await endpoint.close()
