import pytest
from django.utils import timezone

from evaluator.benchmarks import HUMANEVAL
from evaluator.sandbox.verdicts import Outcome, judge_error
from evaluator.sandbox.verdicts import Verdict as Kind
from leaderboard.judging import batches, stopping
from leaderboard.judging.models import Batch, Evaluation, Program, Verdict
from leaderboard.judging.worker import claimed_batch
from leaderboard.judging.worker.claimed_batch import ClaimedBatch
from leaderboard.judging.worker.loop import WorkerLoop
from leaderboard.maintenance import sweeper
from leaderboard.work.leases import MAX_ATTEMPTS
from tests.leaderboard.conftest import ranked_evaluation, submit
from tests.support.files import answers


def claim():
    return batches.claim([HUMANEVAL])


def expire_leases():
    Batch.objects.update(claimable_at=timezone.now())


def only_ranked(submission):
    submission.evaluations.exclude(is_main=True).delete()
    return ranked_evaluation(submission)


def test_a_submission_is_judged_cleaned_and_as_submitted(owner, work):
    rows = answers(range(100))
    rows[0]["completion"] = f"```python\n{rows[0]['completion']}```"
    submission = submit(rows, owner)
    work()
    passes = {
        each.mode: sum(tally.get("passed", 0) for tally in each.tallies.values())
        for each in submission.evaluations.filter(published=True, complete=True)
    }
    assert passes == {"cleaned": 100, "as_submitted": 99}
    assert not Batch.objects.exists()


def test_identical_code_is_run_once_and_stored_once(owner, stranger, work):
    rows = [{"task_id": "HumanEval/53", "completion": "    import time\n    return time.time()\n"}]
    for user in (owner, stranger):
        submit(rows, user)
        work()
    assert Verdict.objects.count() == 4
    assert len({each.detail["returned"] for each in Verdict.objects.all()}) == 1
    assert Program.objects.count() == 1


def test_a_verdict_of_the_wall_clock_is_not_reused(owner, work):
    submit(answers({0}, [0]), owner)
    held = ClaimedBatch(claim())
    held.finish(held.next_attempt(lambda attempt: False), Outcome(Kind.TIMEOUT, reusable=False))
    held.write()
    work()
    assert sorted(Verdict.objects.values_list("kind", flat=True)) == ["passed", "timeout"]


def test_claims_cover_every_sample_once(owner):
    only_ranked(submit(answers({}) * 2, owner))
    claimed = [lease.row for lease in iter(claim, None)]
    assert [at for each in claimed for at in range(each.start, each.stop)] == list(range(328))


def test_a_dead_workers_batch_is_taken_over_and_its_late_write_refused(owner, work):
    evaluation = only_ranked(submit(answers({0, 1}, [0, 1]), owner))
    stalled = ClaimedBatch(claim())
    stalled.finish(stalled.next_attempt(lambda attempt: False), Outcome(Kind.WRONG_ANSWER))
    assert claim() is None
    expire_leases()
    successor = claim()
    assert not stalled.write()
    assert (ranked_evaluation(evaluation.submission).judged, successor.row.start) == (0, 0)
    expire_leases()
    work()
    evaluation.refresh_from_db()
    assert evaluation.tallies == {"HumanEval/0": {"passed": 1}, "HumanEval/1": {"passed": 1}}


def test_no_score_is_published_while_a_verdict_is_missing(owner, work):
    evaluation = only_ranked(submit(answers(range(164)), owner))
    claim()
    work()
    sweeper.sweep()
    evaluation.refresh_from_db()
    assert (evaluation.judged, evaluation.published, evaluation.tallies) == (64, False, {})


def test_our_faults_are_retried_then_reported_and_never_scored(owner, work):
    evaluation = only_ranked(submit(answers({0}, [0]), owner))
    for _ in range(MAX_ATTEMPTS):
        held = ClaimedBatch(claim())
        held.finish(held.next_attempt(lambda attempt: False), judge_error("The disk is on fire."))
        held.write()
        expire_leases()
    assert claim() is None
    sweeper.sweep()
    evaluation.refresh_from_db()
    assert (evaluation.status, evaluation.verdicts.count()) == ("failed", 0)
    assert "The disk is on fire." in evaluation.error

    stopping.resume(evaluation.submission, owner)
    work()
    evaluation.refresh_from_db()
    assert evaluation.tallies == {"HumanEval/0": {"passed": 1}}


def test_a_batch_that_overstays_its_turn_is_handed_back_unharmed(owner, work, monkeypatch):
    monkeypatch.setattr(claimed_batch, "_TURN_CHARACTERS", 1)
    evaluation = only_ranked(submit(answers(range(20), range(20)), owner))
    work()
    evaluation.refresh_from_db()
    assert (evaluation.status, evaluation.judged, evaluation.verdicts.count()) == ("done", 20, 20)


def test_uploaders_take_turns_and_the_sites_own_files_wait(owner, stranger):
    for user in (None, owner, owner, stranger):
        submit(answers({}) * 3, user)
    turns = [claim().row.evaluation.submission.owner for _ in range(6)]
    assert turns == [owner, stranger] * 3


@pytest.mark.parametrize(
    "change", [{"benchmark": "humaneval-next"}, {"benchmark_version": "other"}]
)
def test_a_worker_leaves_what_it_does_not_know(owner, change):
    submit(answers({}, [0]), owner)
    Evaluation.objects.update(**change)
    assert claim() is None


@pytest.mark.parametrize("change", [{"judge_version": 0}, {"benchmark_version": "earlier"}])
def test_an_unfinished_evaluation_starts_again_after_an_upgrade(owner, work, change):
    submission = submit(answers({0}, [0]), owner)
    old = only_ranked(submission)
    Evaluation.objects.update(**change)
    assert claim() is None
    sweeper.sweep()
    work()
    new = ranked_evaluation(submission)
    assert (new.published, new.pk != old.pk) == (True, True)


def test_copies_of_a_sleeping_sample_do_not_keep_a_worker_from_others(
    owner, stranger, pool, monkeypatch
):
    monkeypatch.setattr(claimed_batch, "_TURN_SECONDS", 0.2)
    submit(
        [{"task_id": "HumanEval/53", "completion": "    import time; time.sleep(99)"}] * 1000, owner
    )
    late, collect = [], pool.collect

    def watch():
        assert Batch.objects.count() <= 4
        late[:] = late or [submit(answers({0}, [0]), stranger)]
        if ranked_evaluation(late[0]).published:
            raise InterruptedError
        return collect()

    monkeypatch.setattr(pool, "collect", watch)
    with pytest.raises(InterruptedError):
        WorkerLoop(pool, lambda: [HUMANEVAL], lambda: None).work()
    pool.close()
    assert not Verdict.objects.filter(kind="timeout").exists()
