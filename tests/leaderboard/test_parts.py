"""A file for a whole set of problems also counts for a part of it, such as BigCodeBench-Hard."""

import json
from dataclasses import replace

import pytest

from evaluator.benchmarks import BENCHMARKS, HUMANEVAL
from leaderboard.benchmarks import registry
from leaderboard.catalogue import fetching
from leaderboard.catalogue.entries import entries
from leaderboard.judging import rejudging
from leaderboard.rankings.results import result_of
from leaderboard.submissions.models import Submission
from tests.leaderboard.conftest import submit
from tests.support.files import answers, own_answers

PROBLEMS = list(HUMANEVAL.problems.values())[:6]
WHOLE = replace(HUMANEVAL, name="whole", title="Whole", family="whole").with_problems(PROBLEMS)
PART = replace(
    WHOLE.with_problems(PROBLEMS[1::2]),
    name="part",
    title="Part",
    part_of=WHOLE,
    task_ids=tuple(problem.task_id for problem in PROBLEMS[1::2]),
    samples_per_batch=2,
)


@pytest.fixture
def judged(monkeypatch, owner, work):
    for benchmark in (PART, WHOLE):
        monkeypatch.setitem(BENCHMARKS, benchmark.name, benchmark)

    def judge(solved, answered):
        submission = submit(answers(solved, answered), owner, benchmark="whole", visibility="link")
        work(registry.built_in().values())
        return submission

    return judge


def test_it_gets_both_scores_and_nothing_runs_twice(client, judged, pool, monkeypatch):
    jobs, start = [], pool.submit
    monkeypatch.setattr(pool, "submit", lambda job: (jobs.append(job), start(job)))
    submission = judged({0, 1, 2, 3}, range(6))
    scores = client.get(f"/api/v1/submissions/{submission.key}").json()["scores"]
    cleaned = [score for score in scores if score["mode"] == "cleaned"]
    assert [
        (score["benchmark"], score["verdicts"]["passed"], score["samples"]) for score in cleaned
    ] == [
        ("whole", 4, 6),
        ("part", 2, 3),
    ]
    assert len(jobs) == 6
    path = f"/api/v1/submissions/{submission.key}/results?benchmark=part"
    rows = json.loads(client.get(path).getvalue())["rows"]
    assert [row["task_id"] for row in rows] == list(PART.task_ids)


def test_the_cost_of_the_whole_is_not_given_as_the_parts(judged):
    submission = judged({0, 1}, range(6))
    Submission.objects.update(usage={"cost_usd": 6})
    whole, part = (result_of(submission, registry.find(name)) for name in ("whole", "part"))
    assert whole.cost_per_solved == 3
    assert part.cost is None
    assert part.cost_per_solved is None


def test_judging_again_keeps_the_part_to_its_own_samples(judged, work):
    submission = judged({1}, range(6))
    rejudging.rejudge(submission)
    work(registry.built_in().values())
    published = submission.evaluations.filter(published=True, is_rejudge=True)
    assert sorted(published.values_list("total", flat=True)) == [3, 3, 6, 6]


def test_a_file_with_none_of_the_parts_problems_has_no_score_there(judged):
    assert set(judged({0}, [0, 2]).evaluations.values_list("benchmark", flat=True)) == {"whole"}


def test_a_site_fetches_no_file_by_itself_that_would_need_packages():
    left = {
        entry.benchmark for entry in entries().values() if entry not in fetching.fetched_unasked()
    }
    assert left == {name for name in BENCHMARKS if name.startswith("bigcodebench")}


@pytest.mark.slow
@pytest.mark.parametrize("order", [("whole", "part"), ("part", "whole")])
def test_a_copy_is_found_between_a_part_and_its_whole(monkeypatch, owner, stranger, work, order):
    problems = list(HUMANEVAL.problems.values())[:60]
    whole = WHOLE.with_problems(problems)
    ids = tuple(problem.task_id for problem in problems[:20])
    part = replace(PART.with_problems(problems[:20]), part_of=whole, task_ids=ids)
    for benchmark in (part, whole):
        monkeypatch.setitem(BENCHMARKS, benchmark.name, benchmark)
    rows = own_answers(range(60), "first")[:60]
    for user, name in zip((owner, stranger), order, strict=True):
        last = submit(rows if name == "whole" else rows[:20], user, user.username, name)
        work(registry.built_in().values())
    last.refresh_from_db()
    assert last.flag.kind == "copy"
