import json

import pytest

from leaderboard.benchmarks import registry
from leaderboard.catalogue import snapshot
from tests.leaderboard.conftest import client_of, submit, team_benchmark
from tests.support.files import team_problems

ROWS = [
    {"task_id": 53, "completion": "    return x + y"},
    {"task_id": 53, "completion": "    return (x +", "finish_reason": "length"},
    {"task_id": 53, "completion": "    return str(x + y)"},
    {"task_id": 23, "completion": "    return string[99]"},
]
CAUSES = {"cut_off": 1, "exception:IndexError": 1, "wrong_type": 1}


@pytest.fixture
def judged(owner, work):
    submission = submit(ROWS, owner, visibility="link")
    work()
    return submission


def failures(client, submission):
    score = client.get(f"/api/v1/submissions/{submission.key}").json()["scores"][0]
    return {group["cause"]: group["count"] for group in score["failures"]}


def test_the_api_gives_each_failure_its_cause(client, judged):
    assert failures(client, judged) == CAUSES
    rows = json.loads(b"".join(client.get(f"/api/v1/submissions/{judged.key}/results")))["rows"]
    assert [row["cause"] for row in rows] == [None, "cut_off", "wrong_type", "exception:IndexError"]


def test_the_page_keeps_form_apart_from_code_and_leads_to_the_problems(client, judged):
    text = client.get(judged.get_absolute_url()).text
    places = [text.index(each) for each in ("reply’s form", "Cut off<", "code is wrong", "IndexE")]
    assert places == sorted(places)
    chosen = client.get(f"{judged.get_absolute_url()}?cause=exception:IndexError")
    assert [each["task_id"] for each in chosen.context["problems"]] == ["HumanEval/23"]


def test_hidden_tests_show_through_no_cause(owner, pool, work):
    team_benchmark(owner, pool, hides_tests=True)
    task_id = team_problems()[0]["task_id"]
    bodies = ("    raise KeyError", "    raise ValueError", "    return None")
    submission = submit([{"task_id": task_id, "completions": bodies}], owner, benchmark="team")
    work([registry.find("team")])
    assert failures(client_of(owner), submission) == {"error": 2, "wrong_value": 1}


def test_the_snapshot_has_a_cause_for_every_failing_sample():
    for row in (row for rows in snapshot.read().values() for row in rows):
        causes = snapshot.unpack_causes(row["causes"], row["benchmark"])
        for task_id, tally in snapshot.unpack(row["tallies"], row["benchmark"]).items():
            failing = sum(tally.values()) - tally.get("passed", 0)
            assert sum(counts.get(task_id, 0) for counts in causes.values()) == failing
