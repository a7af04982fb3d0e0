"""The run worker's part: asks for the replies that a run lacks, and stores each as it comes."""

import logging
import time
from collections import Counter
from datetime import timedelta

from asgiref.sync import async_to_sync
from django.db import transaction

from evaluator.benchmarks import Benchmark
from evaluator.errors import CannotJudge, EvaluatorError
from evaluator.providers import prompts
from evaluator.providers.finish_reasons import FinishReason
from evaluator.providers.run import Run as Generation
from evaluator.providers.run import still_wanted
from evaluator.providers.server import Server
from evaluator.text import counted
from leaderboard.accounts.rate_limits import LimitReached
from leaderboard.benchmarks import files, registry
from leaderboard.configuration.logs import event
from leaderboard.runs import caps, control, offers, planning, providers, second_tries, submitting
from leaderboard.runs.models import Part, Provider, Reply, Run
from leaderboard.runs.records import Records
from leaderboard.work.leases import Lease

logger = logging.getLogger(__name__)
_FAILURES_KEPT, _MOST_MODELS, _LISTING_SECONDS = 20, 2000, 20
_LOOK_SECONDS, _STORING_SECONDS = 0.2, 0.5
# How long a resumed run waits for requests from before it was cancelled, once it has all the rest.
_STRAGGLER_SECONDS = 20
_WAIT_FOR_VERDICTS = timedelta(seconds=2)


def work_on(run_id: int) -> None:
    if (lease := control.RUNNING.claim(run_id, status=Run.Status.RUNNING)) is None:
        return
    run = lease.row
    with lease:
        _take_over(lease)
        suggested_cap = None
        try:
            missing = _finish_parts(lease)
            if run.has_second_try and not missing:
                if not second_tries.add_parts(run):
                    lease.postpone(_WAIT_FOR_VERDICTS)
                    return
                missing = _finish_parts(lease)
            reason = _why_incomplete(missing)
        except caps.OwnCapReached as error:
            suggested_cap = caps.cap_to_finish(run, error.needed)
            higher = caps.format_amount(suggested_cap, has_price=run.has_price)
            reason = f"{error} Raise the cap to about {higher}, and resume."
        except (EvaluatorError, LimitReached) as error:
            reason = str(error)
        status = Run.Status.PAUSED if reason else Run.Status.DONE
        lease.release(status=status, pause_reason=reason, suggested_cap=suggested_cap)
        fields = event(f"run_{status}", run=run.pk)
        logger.info("The run of %s is %s. %s", run, status, reason, extra=fields)


def _take_over(lease: Lease[Run]) -> None:
    """Prepare to go on with a run: write off lost requests, and drop replies to ask for again."""
    run = lease.row
    if not run.was_resumed_in_flight:  # Otherwise its last worker lives, and stores its replies.
        caps.write_off_requests_in_flight(run)
    if not run.is_token_limit_chosen:  # It may have begun under a lower default.
        run.max_tokens = prompts.TOKEN_LIMITS[-1]
    lease.write(was_resumed_in_flight=False, max_tokens=run.max_tokens)
    cut_off = Reply.objects.filter(part__run=run, ending=FinishReason.CUT_OFF)
    cut_off.filter(max_tokens__lt=run.max_tokens).delete()


def _why_incomplete(missing: int) -> str:
    if not missing:
        return ""
    return (
        f"The provider gave no reply to {counted(missing, 'request')}. That does not count "
        "against the model."
    )


def _finish_parts(lease: Lease[Run]) -> int:
    return sum(_finish(lease, part) for part in lease.row.parts.filter(submitted_count=None))


def _finish(lease: Lease[Run], part: Part) -> int:
    """Ask for a part's replies, and submit it if it is whole. Return how many it lacks."""
    if under_way := Counter(lease.row.requests_in_flight().values_list("task_id", flat=True)):
        _ask(lease, part, under_way)
        _wait_for_stragglers(lease)
    _ask(lease, part, Counter())
    with transaction.atomic():
        control.locked(lease.row)
        lease.write()
        if not Part.objects.filter(pk=part.pk).exists():  # Its benchmark was deleted.
            return 0
        if (missing := part.total - part.replies.count()) == 0:
            submitting.submit(part)
    return missing


def _wait_for_stragglers(lease: Lease[Run]) -> None:
    deadline = time.monotonic() + _STRAGGLER_SECONDS
    while lease.row.requests_in_flight().exists() and time.monotonic() < deadline:
        lease.check()
        time.sleep(_LOOK_SECONDS)
    time.sleep(_STORING_SECONDS)
    caps.write_off_requests_in_flight(lease.row)


def _ask(lease: Lease[Run], part: Part, under_way: Counter[str]) -> None:
    """Ask for the replies that are neither stored nor, from before a resume, `under_way`."""
    run = lease.row
    run.refresh_from_db(fields=["served_as"])
    if (server := providers.from_environment().get(run.provider)) is None:
        raise CannotJudge(offers.PROVIDER_GONE)
    benchmark = _benchmark_of(part)
    stored = Counter(part.replies.values_list("task_id", flat=True)) + under_way
    problems = list(benchmark.problems.values())
    if part.is_second_try:
        problems = second_tries.to_ask_again(part, benchmark)
    wanted = still_wanted(problems, run.n, stored)
    records = Records(lease, part)
    endpoint = providers.endpoint_of(server, caps.LONGEST_SILENCE.total_seconds(), records)
    endpoint.price, endpoint.may_drop_temperature = run.price, not run.is_temperature_chosen
    endpoint.is_token_limit_chosen = run.is_token_limit_chosen
    if run.served_as:
        endpoint.served_as[run.model_name] = run.served_as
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
    if not endpoint.takes_temperature:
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
    server = providers.from_environment().get(name)
    if server is None or not offers.claim_listing(name):
        return
    try:
        names = async_to_sync(_models_of)(server)
    except CannotJudge as error:
        Provider.objects.filter(name=name).update(listing_fault=str(error))
    else:
        typeable = [name for name in names if name.isprintable() and len(name) <= 100]
        offers.record_models(name, typeable[:_MOST_MODELS])


async def _models_of(server: Server) -> list[str]:
    endpoint = providers.endpoint_of(server, _LISTING_SECONDS)
    try:
        return await endpoint.list_models()
    finally:
        await endpoint.close()
