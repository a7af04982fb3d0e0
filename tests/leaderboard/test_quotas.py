import gzip
import io
from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from evaluator.sandbox.verdicts import Outcome, Verdict
from leaderboard.accounts.rate_limits import LimitReached
from leaderboard.configuration.allowances import quotas
from leaderboard.judging import budget, stopping
from leaderboard.judging.forecast import forecasts
from leaderboard.judging.models import Batch, Evaluation, Worker
from leaderboard.maintenance import sweeper
from leaderboard.quotas import allowance
from leaderboard.quotas.models import Charge
from leaderboard.submissions import deleting, drafts, intake, reading
from leaderboard.submissions.models import Submission, Upload
from leaderboard.submissions.reading import read_draft
from leaderboard.work.leases import MAX_ATTEMPTS
from tests.leaderboard.conftest import draft_of, ranked_evaluation, submit
from tests.leaderboard.test_judging import claim
from tests.leaderboard.test_upload_page import confirm, send
from tests.support.files import answers, jsonl

ONE = answers({0}, [0])


@pytest.fixture
def limit(settings):
    def set_quotas(**chosen):
        settings.QUOTAS = replace(quotas(by_default=True), **chosen)

    return set_quotas


def test_the_daily_quota_is_each_users_own_and_runs_out(limit, owner, stranger, staff):
    limit(daily_submissions=2)
    for user in (owner, owner, stranger, staff, staff, staff):
        submit(ONE, user)
    with pytest.raises(LimitReached, match=r"2 submissions that 24 hours.* Try again in 24 hours"):
        submit(ONE, owner)
    assert owner.submissions.count() == 2
    Charge.objects.update(created_at=timezone.now() - timedelta(days=1))
    assert submit(ONE, owner)


def test_a_file_over_the_samples_quota_is_kept_for_later(limit, client, owner):
    limit(daily_samples=5)
    submit(ONE * 3, owner)
    client.force_login(owner)
    url = send(client, jsonl(answers({}, range(3)))).url
    assert "past 5 samples in 24 hours" in confirm(client, url).text
    Charge.objects.all().delete()
    assert confirm(client, url).status_code == 302


def test_rejected_files_cost_no_quota_but_count_as_attempts(limit, client, owner):
    limit(hourly_uploads=2, daily_submissions=1)
    client.force_login(owner)
    responses = [send(client, b"bad") for _ in range(3)]
    assert [each.status_code for each in responses] == [302, 302, 429]
    assert (int(responses[-1]["Retry-After"]) > 3000, Upload.objects.count()) == (True, 2)
    assert not Charge.objects.exists()


def test_our_failure_is_refunded_and_its_retry_is_free(limit, owner):
    limit(daily_submissions=1)
    failed = submit(ONE, owner)
    claim()
    Batch.objects.update(attempts=MAX_ATTEMPTS, claimable_at=timezone.now())
    sweeper.sweep()
    submit(ONE, owner)
    assert stopping.resume(failed, owner)


def test_cancelling_is_free_only_before_the_work_and_deleting_never_is(limit, owner, work):
    limit(daily_submissions=1)
    cancelled = submit(ONE, owner)
    stopping.cancel(cancelled, owner)
    judged = submit(ONE, owner)
    work()
    stopping.cancel(judged, owner)
    deleting.delete(judged, judged.owner)
    sweeper.sweep()
    with pytest.raises(LimitReached):
        stopping.resume(cancelled, owner)


def test_storage_is_counted_unpacked_and_freed_by_deleting(limit, owner):
    limit(stored_mb=1)
    rows = [{"task_id": 0, "completion": "x" * 600_000}]
    first = submit(rows, owner)
    assert reading.read_draft(draft_of(gzip.compress(jsonl(rows)), owner).pk) is None
    assert "past the 1 MB" in Upload.objects.last().faults[0]
    deleting.delete(first, first.owner)
    assert submit(rows, owner)


def test_one_users_large_files_are_read_in_turn(owner, stranger):
    large = jsonl(ONE * 2000)
    being_read, second = draft_of(large, owner), draft_of(large, owner)
    drafts.READING.claim(being_read.pk)
    others = {draft_of(jsonl(ONE), owner), draft_of(large, stranger)}
    assert (set(drafts.next_to_read()), reading.read_draft(second.pk)) == (others, None)


@pytest.mark.slow
def test_endless_loops_stop_at_the_budget_and_only_staff_extend_it(client, owner, staff, work):
    loop = "    while True: {}\n"
    submission = submit([{"task_id": 0, "completion": loop.format(n)} for n in range(99)], owner)
    Submission.objects.update(cpu_budget=1)
    work()
    evaluation = ranked_evaluation(submission)
    assert (evaluation.status, evaluation.published) == ("over_budget", False)
    assert evaluation.judged < 12
    assert "used up its budget" in client.get(submission.get_absolute_url()).text
    assert (stopping.resume(submission, owner), stopping.resume(submission, staff)) == (False, True)
    assert Submission.objects.get().cpu_budget == 2


def test_the_budget_grows_with_the_file_and_sleep_is_not_free(limit, owner, staff):
    limit(cpu_minutes=60)
    assert [allowance.cpu_budget(owner, count) for count in (164, 10**5)] == [1228, 3600]
    assert allowance.cpu_budget(staff, 164) is None
    asleep = Outcome(Verdict.TIMEOUT, cpu_seconds=0.001, wall_seconds=15)
    assert (budget.cost(asleep), budget.cost(Outcome(Verdict.TIMEOUT, cpu_seconds=3))) == (3, 0)


def test_the_forecast_shares_the_workers_between_uploaders(client, owner, stranger):
    huge, small = submit(ONE * 3000, owner), submit(ONE * 100, stranger)
    Evaluation.objects.exclude(is_main=True).delete()
    assert "No worker is running" in client.get(small.get_absolute_url()).text
    for number in (1, 2):
        Worker.objects.create(host="h", number=number, judge_version=1, seen_at=timezone.now())
    claim()
    found = forecasts()
    assert [(found[each.pk].position, found[each.pk].seconds) for each in (small, huge)] == [
        (1, 1),
        (2, 15.5),
    ]
    assert "2nd of 2 in the queue" in client.get(huge.get_absolute_url()).text


def test_a_file_sent_again_before_it_is_read_is_one_draft(owner):
    def send():
        file = io.BytesIO(jsonl(answers({}, [1])))
        file.name = "s.jsonl"
        return intake.receive(file, owner, "", {}, {"model_name": "m"})

    assert (send().pk, Upload.objects.count()) == (send().pk, 1)


def test_what_is_not_counted_is_not_kept(owner, settings):
    settings.QUOTAS = replace(settings.QUOTAS, daily_samples=1)
    draft = read_draft(draft_of(jsonl(answers({}, [1, 2])), owner).pk)
    assert not draft.chunks.exists()
    draft.submit_as = {"model_name": "m", "temperature": 0, "prompt_style": "x"}
    draft.save()
    intake.submit_unattended(draft)
    draft.refresh_from_db()
    assert (draft.state, draft.stored_bytes, draft.samples.count()) == ("over_quota", 0, 0)
