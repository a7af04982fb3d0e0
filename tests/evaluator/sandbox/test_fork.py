"""A pool that is used after `fork`."""

import multiprocessing

import pytest

from evaluator.benchmarks import HUMANEVAL
from evaluator.errors import CannotJudge
from evaluator.samples.sample import Sample
from evaluator.sandbox.jobs import Job
from evaluator.sandbox.selftest import open_pool
from evaluator.sandbox.slot import Slot
from evaluator.scoring.in_order import OrderedQueue
from evaluator.scoring.judge import Judge
from evaluator.scoring.results import Attempt
from tests.evaluator.test_verdicts import outcomes

ADD = HUMANEVAL.problems["HumanEval/53"]


def passes(pool, body):
    samples = [Sample(ADD.task_id, f"    return {body}  # {number}\n") for number in range(30)]
    return sum(each.passed for each in outcomes(pool, samples))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_each_forked_child_gets_its_own_verdicts():
    forking = multiprocessing.get_context("fork")
    counts = forking.Queue()

    def judge_in_child(body):
        with pool:
            counts.put((body, passes(pool, body)))

    with open_pool(workers=2, numpy=False) as pool:
        bodies = ["None", "x + y", "None", "x + y"]
        children = [forking.Process(target=judge_in_child, args=[body]) for body in bodies]
        for child in children:
            child.start()
        assert passes(pool, "x + y") == 30
        found = sorted(counts.get(timeout=60) for _ in children)
        for child in children:
            child.join()
        assert found == [("None", 0), ("None", 0), ("x + y", 30), ("x + y", 30)]
        assert passes(pool, "None") == 0


def test_the_result_of_another_job_is_never_taken():
    with open_pool(workers=1, numpy=False) as pool:
        slot = Slot(pool.confinement)
    while not slot.ready:
        slot.read()
    slot.start(Job(ADD.prompt + ADD.reference, ADD.suite, ADD.limits))
    slot.start(Job(ADD.prompt + "    return None\n", ADD.suite, ADD.limits))
    while (outcome := slot.read()) is None:
        pass
    assert (outcome.verdict, slot.closed) == ("judge_error", True)


def test_samples_that_the_pool_has_lost_are_not_awaited_for_ever():
    with open_pool(workers=1, numpy=False) as pool:
        judge = Judge(pool)
        attempt = Attempt(0, ADD, Sample(ADD.task_id, ADD.reference), cleaned=False)
        judge.queues.append(OrderedQueue([attempt]))
        assert judge.start_one()
    with pytest.raises(CannotJudge, match="closed, or the process forked"):
        judge.collect()
