"""The overall ranking, and the pages that lead with it."""

import csv
import io

import pytest
from bs4 import BeautifulSoup

from leaderboard.benchmarks import registry
from leaderboard.rankings.results import Result
from leaderboard.submissions.reading import read_draft
from leaderboard.submissions.storage import store_draft
from tests.leaderboard.conftest import scored, started_run
from tests.support.files import jsonl

pytestmark = pytest.mark.slow
POOLED = ("humaneval-plus", "mbpp-plus", "bigcodebench-hard")


def on(benchmark, name, owner, solved, submission=None):
    size = len(registry.find(benchmark).outline)
    passes = [1] * solved + [0] * (size - solved)
    return scored(name, passes, benchmark=benchmark, owner=owner, submission=submission)


@pytest.fixture
def models(owner):
    """Each model's submissions, by benchmark. The last lacks one."""
    solved = {"Strong": (160, 300, 60), "Close": (161, 298, 58), "Weak": (160, 200, 20)}
    solved["Lacking"] = (164, 378)
    found = {}
    for name, counts in solved.items():
        found[name] = {}
        for benchmark, count in zip(POOLED, counts, strict=False):
            first = on(registry.find(benchmark).answered.name, name, owner, count)
            is_further = benchmark != first.benchmark_id
            found[name][benchmark] = (
                on(benchmark, name, owner, count, first) if is_further else first
            )
    return found


def test_only_a_model_with_all_three_is_ranked_by_their_plain_mean(client, models):
    rows = client.get("/api/v1/leaderboard/overall").json()["rows"]
    assert [(row["rank"], row["model"], row["band"]) for row in rows] == [
        (1, "Strong", "leaders"),
        (2, "Close", "leaders"),
        (3, "Weak", "behind"),
    ]
    own = dict(zip(POOLED, (160 / 164, 300 / 378, 60 / 126), strict=True))
    assert rows[0]["benchmarks"] == pytest.approx(own)
    assert rows[0]["pass_at_k"]["1"] == pytest.approx(sum(own.values()) / 3)
    assert rows[0]["submissions"]["mbpp-plus"] == models["Strong"]["mbpp-plus"].key


def test_the_page_its_download_and_the_api_agree(client, models):
    api = client.get("/api/v1/leaderboard/overall").json()["rows"]
    download = list(csv.DictReader(client.get("/overall/?format=csv").text.splitlines()))
    page = BeautifulSoup(client.get("/?benchmark=overall", follow=True).text, "html.parser")
    scores = [row["pass_at_k"]["1"] for row in api]
    assert [float(row["score"]) for row in download] == scores
    assert [cell.text for cell in page.select(".score")] == [f"{100 * one:.1f}" for one in scores]
    [lacking] = page.select("table.stacks tbody tr")
    assert lacking.th.text.split()[0] == "Lacking"
    assert lacking.select("td")[-1].text == "BigCodeBench-Hard"
    assert "Its tests share the answer’s process" in page.text


def test_the_first_page_says_who_leads_on_harder_problems(client, models):
    page = client.get("/").text
    assert "The top of HumanEval is level. Of the 3 models tested on harder problems too" in page
    assert "Strong (from owner) is first, level with 1 other." in page


def test_an_empty_overall_ranking_is_not_offered(client):
    assert "Overall</option>" not in client.get("/").text
    assert "No model is ranked yet" in client.get("/overall/").text


@pytest.mark.parametrize("page", ["/", "/overall/", "/humaneval-x/"])
@pytest.mark.parametrize(
    ("choice", "ranking"),
    [("(overall)", "/overall/"), ("humaneval-x", "/humaneval-x/"), ("mbpp", "/")],
)
def test_the_menu_leads_from_any_ranking_to_any_other(client, page, choice, ranking):
    response = client.get(page, {"benchmark": choice}, follow=True)
    assert response.status_code == 200
    assert response.request["PATH_INFO"] == ranking


@pytest.mark.parametrize("page", ["/", "/overall/", "/humaneval-x/"])
def test_a_ranking_says_when_it_falls_back_to_pass_at_1(client, page):
    assert "Nothing here has a pass@10, so this is pass@1." in client.get(f"{page}?k=10").text
    assert "Nothing here has" not in client.get(page).text


def headings(client):
    page = BeautifulSoup(client.get("/overall/").text, "html.parser")
    return [heading.text.split()[0] for heading in page.select(".band th")]


def on_all_three(name, owner, solved):
    """Its scores on HumanEval+ and MBPP+ are of the answers to HumanEval and MBPP."""
    for benchmark in POOLED:
        first = on(registry.find(benchmark).answered.name, name, owner, solved)
        if benchmark != first.benchmark_id:
            on(benchmark, name, owner, solved, first)
    return first


def test_a_lone_model_has_no_heading_and_no_section_of_unranked_models(client, owner):
    on_all_three("Only", owner, 100)
    assert headings(client) == []
    assert "Not ranked" not in client.get("/overall/").text


def test_ties_and_understated_scores_are_told_as_on_one_benchmark(client, owner, monkeypatch):
    is_understated = property(lambda result: result.submission.model.name == "D")
    monkeypatch.setattr(Result, "is_understated", is_understated)
    solved = {"A": 120, "B": 120, "C": 80, "D": 60, "E": 40}
    chosen = [on_all_three(name, owner, count) for name, count in solved.items()]
    assert headings(client) == ["The", "Understated,", "Behind"]
    verdict = compared(client, "bigcodebench-hard", *chosen).h1.text.replace(" (from owner)", "")
    assert verdict == (
        "A and B share the lead with 66.7%, ahead of C and E by more than noise. "
        "The score of D is known to be understated."
    )
    page = client.get(chosen[3].model.get_absolute_url()).text
    assert page.count("That score is understated") == 2


def test_a_models_page_leads_with_its_overall_score(client, models):
    page = client.get(models["Weak"]["mbpp-plus"].model.get_absolute_url()).text
    assert page.index("Overall it scores 55.4%, and ranks 3rd of 3") < page.index("It solves 97.6%")


def compared(client, benchmark, *submissions):
    keys = [submission.key for submission in submissions]
    return BeautifulSoup(
        client.get("/compare/", {"benchmark": benchmark, "s": keys}).text, "html.parser"
    )


def test_compare_leads_with_all_that_the_models_share(client, models):
    strong, weak, lacking = (
        models[name]["humaneval-plus"] for name in ("Strong", "Weak", "Lacking")
    )
    page = compared(client, "humaneval", strong, weak)
    assert "by 19.4 points, which is more than noise" in page.h1.text
    assert "have the same score" in page.text
    assert "on HumanEval+ and MBPP+ together" in compared(client, "humaneval", weak, lacking).text


def test_compare_keeps_its_models_on_any_benchmark(client, models):
    chosen = [models[name]["humaneval-plus"] for name in ("Strong", "Weak", "Lacking")]
    page = compared(client, "bigcodebench-hard", *chosen)
    assert "with no score on BigCodeBench-Hard: Lacking" in page.text
    assert [field["value"] for field in page.select("input[name=s]")] == [
        models["Strong"]["bigcodebench-hard"].key,
        models["Weak"]["bigcodebench-hard"].key,
        chosen[2].key,
    ]
    offered = compared(client, "humaneval", *chosen[1:]).select("[name=benchmark] option")
    assert [option["value"] for option in offered] == [
        "humaneval",
        "humaneval-plus",
        "mbpp",
        "mbpp-plus",
    ]


def test_one_choice_runs_a_model_on_all_three(staff):
    run = started_run(staff, benchmarks=["humaneval", "(overall)"])
    assert {part.benchmark_id: part.total for part in run.parts.all()} == {
        "humaneval": 164,
        "mbpp": 378,
        "bigcodebench-hard": 126,
    }


def test_a_run_of_the_full_set_does_not_ask_for_hard_again(staff):
    run = started_run(staff, benchmarks=["(overall)", "bigcodebench"])
    assert {part.benchmark_id for part in run.parts.all()} == {"humaneval", "mbpp", "bigcodebench"}


@pytest.mark.parametrize(
    ("task_id", "file_name", "benchmark"),
    [("Mbpp/17", "a.jsonl", "mbpp"), ("BigCodeBench/13", "instruct.jsonl", "bigcodebench-hard")],
)
def test_an_upload_is_recognised_with_no_choice(owner, task_id, file_name, benchmark):
    content = jsonl([{"task_id": task_id, "solution": "def f(a):\n    return 4 * a\n"}])
    draft = store_draft(
        io.BytesIO(content), file_name, owner=owner, benchmark="humaneval", is_guess=True
    )
    assert read_draft(draft.pk).benchmark_id == benchmark


def test_a_problem_outside_hard_has_no_link_to_hard(client, owner):
    on("bigcodebench", "Model", owner, 500)
    link = "?benchmark=bigcodebench-hard"
    assert link in client.get("/problems/BigCodeBench/13?benchmark=bigcodebench").text
    assert link not in client.get("/problems/BigCodeBench/1?benchmark=bigcodebench").text
