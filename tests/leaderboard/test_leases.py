"""One set of tests for every kind of work. end_to_end/test_kills.py has those with real kills."""

from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from evaluator.errors import CannotJudge
from leaderboard.benchmarks import versions
from leaderboard.benchmarks.checking import CHECKING
from leaderboard.benchmarks.models import StoredBenchmark
from leaderboard.catalogue.fetching import FETCHING, ask_to_fetch
from leaderboard.judging.batches import JUDGING
from leaderboard.maintenance import sweeper
from leaderboard.measures.planning import MEASURING
from leaderboard.runs import control
from leaderboard.submissions import deleting, drafts
from leaderboard.submissions.drafts import READING
from leaderboard.work.leases import MAX_ATTEMPTS, LeaseLost
from leaderboard.work.waking import Task
from tests.leaderboard.conftest import (
    MESSAGES,
    draft_of,
    scored,
    sent_messages,
    started_run,
    submit,
)
from tests.leaderboard.test_judging import claim
from tests.support.files import answers, jsonl, team_problems


def an_upload(owner):
    draft = draft_of(jsonl(answers({0}, [0])), owner)
    return Task.READ_UPLOAD, lambda: drafts.discard(draft)


def a_batch(owner):
    submission = submit(answers({0}, [0]), owner)
    claim().release()
    return Task.JUDGE_BATCHES, lambda: deleting.delete(submission, submission.owner)


def a_version(owner):
    benchmark = StoredBenchmark.objects.create(name="team", title="Team", owner=owner)
    versions.add(benchmark, team_problems(), hides_tests=False)
    return Task.CHECK_VERSION, benchmark.delete


def a_measure(owner):
    submission = scored("Mine", [1], owner=owner)
    return Task.READ_CODE, lambda: deleting.delete(submission, submission.owner)


def a_fetch(owner):
    ask_to_fetch("gpt-4o")
    return Task.FETCH_CATALOGUE, FETCHING.unfinished().delete


def a_run(owner):
    run = started_run(owner)
    return Task.ASK_MODEL, lambda: control.cancel(run)


# Each makes work, and gives the task that does it and a way to delete its subject.
MAKERS = {
    READING: an_upload,
    JUDGING: a_batch,
    CHECKING: a_version,
    MEASURING: a_measure,
    FETCHING: a_fetch,
    control.RUNNING: a_run,
}


class Work:
    def __init__(self, kind, owner):
        self.kind = kind
        self.task, self.delete_subject = MAKERS[kind](owner)
        self.pk = kind.due().first().pk

    def claim(self):
        return self.kind.claim(self.pk)

    def row(self):
        return self.kind.unfinished().filter(pk=self.pk).first()

    def let_time_pass(self):
        past = timezone.now() - timedelta(seconds=1)
        self.kind.unfinished().filter(pk=self.pk).update(claimable_at=past)

    def was_called_for(self):
        return self.task in [task for task, _ in sent_messages()]


@pytest.fixture(params=sweeper.KINDS_OF_WORK, ids=lambda kind: kind.name)
def piece(request, owner):
    return Work(request.param, owner)


def test_making_work_wakes_a_worker_but_only_on_commit(piece):
    assert MESSAGES == []
    assert piece.was_called_for()


def test_work_that_is_rolled_back_wakes_nobody(owner):
    with transaction.atomic():
        a_version(owner)
        transaction.set_rollback(True)
    assert sent_messages() == []


def test_a_lost_message_is_sent_again(piece):
    sent_messages().clear()
    sweeper.sweep()
    assert piece.was_called_for()


def test_only_one_worker_holds_it(piece):
    assert piece.claim()
    assert piece.claim() is None


def test_renewing_keeps_it_from_others(piece):
    lease = piece.claim()
    piece.let_time_pass()
    lease.write()
    assert piece.claim() is None


def test_an_expired_lease_passes_on_and_its_old_holder_changes_nothing(piece):
    old = piece.claim()
    piece.let_time_pass()
    new = piece.claim()
    for write in (old.write, old.record_progress, old.release):
        with pytest.raises(LeaseLost):
            write()
    old.retry("Too late.")
    assert (piece.row().lease, piece.row().last_fault) == (new.row.lease, "")


def test_released_work_is_taken_at_once_and_costs_no_attempt(piece):
    for _ in range(MAX_ATTEMPTS + 1):
        piece.claim().release()
    assert piece.claim().row.attempts == 1


def test_a_restart_frees_every_lease(piece):
    piece.claim()
    sweeper.release_all_leases()
    assert piece.claim()


def test_a_fault_is_tried_again_after_a_pause_and_given_up_in_the_end(piece):
    for _ in range(MAX_ATTEMPTS):
        with pytest.raises(CannotJudge), piece.claim():
            raise CannotJudge("No sandbox.")
        assert (piece.claim(), piece.row().last_fault) == (None, "No sandbox.")
        piece.let_time_pass()
    assert piece.claim() is None
    sweeper.sweep()
    assert piece.row() is None


def test_an_unexpected_errors_text_is_not_kept(piece):
    with pytest.raises(KeyError), piece.claim():
        raise KeyError("a hidden test")
    assert piece.row().last_fault == "KeyError in a worker."


def test_deleting_its_subject_stops_it(piece):
    lease = piece.claim()
    piece.delete_subject()
    with pytest.raises(LeaseLost):
        lease.write()
    assert not piece.kind.unfinished().exists()
