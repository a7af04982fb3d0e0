"""The pages that visitors browse, over the shipped snapshot or over small made-up boards."""

import csv
import io
import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from leaderboard.catalogue import reported, snapshot
from leaderboard.submissions.models import Model, Submission
from tests.leaderboard.conftest import scored, solving, submit
from tests.support.files import answers


@pytest.fixture
def full():
    snapshot.load()
    reported.load()


def names(client, **query):
    rows = client.get("/", {"format": "json", **query}).json()["rows"]
    return [row["model"] for row in rows if row["rank"]]


def addresses(first, second):
    own, both = first.get_absolute_url(), f"/compare/?s={first.key}&s={second.key}"
    pages = ["/", "/?reported=1", "/charts/", "/reported/", "/problems/", "/problems/HumanEval/47"]
    return [*pages, "/compare/", both, own, first.model.get_absolute_url()]


@pytest.mark.parametrize(
    "extra",
    [
        "",
        "benchmark=humaneval-plus",
        "k=10",
        "format=csv",
        "format=json",
        "page=99&sort=-drop&size=x&topic=x&q=%25",
    ],
)
def test_every_page_opens(client, full, extra):
    pair = Submission.objects.filter(source__endswith="n20")
    for address in addresses(*pair):
        assert client.get(f"{address}{'&' if '?' in address else '?'}{extra}").status_code == 200


def test_filters_and_sorting(client, full):
    assert names(client, q="gemini 1.5") == ["Gemini 1.5 Pro"]
    assert names(client, organisation="Google", weights="open") == [
        "Gemma 4 31B IT",
        "Gemma 2 9B IT",
    ]
    assert names(client, size="large") == [
        "DeepSeek V3 (0324)",
        "Qwen2.5 72B Instruct",
        "Llama 3.3 70B",
    ]
    assert names(client, provenance="run_here") == []
    assert names(client, sort="-model") == sorted(names(client), key=str.casefold, reverse=True)
    assert names(client, sort="-temperature")[0] == "GPT-Neo 125M"


def test_ranges_of_ranks_follow_the_paired_tests(client):
    for name, count in (("A", 100), ("B", 97), ("C", 92), ("D", 20)):
        scored(name, solving(count))
    rows = client.get("/?format=json").json()["rows"]
    assert [(row["best_rank"], row["worst_rank"]) for row in rows] == [
        (1, 2),
        (1, 3),
        (2, 3),
        (4, 4),
    ]


def test_the_drop_is_from_humaneval_to_humaneval_plus(client):
    scored("A", solving(41), benchmark="humaneval-plus", submission=scored("A", solving(82)))
    [row] = client.get("/?format=json&benchmark=humaneval-plus").json()["rows"]
    assert (row["score"], row["humaneval"], row["humaneval_plus"]) == (0.25, 0.5, 0.25)


def test_reported_scores_are_shown_but_never_ranked(client, full):
    assert "Kimi K2" not in client.get("/").text
    assert "Kimi K2" in client.get("/?reported=1").text
    assert "Kimi K2 0905" not in names(client, reported=1)
    assert "UNCONFIRMED" in client.get("/reported/?q=GPT-5").text
    page = client.get("/models/granite-4-0-350m/").text
    assert page.index("32.9") < page.index("Reported by others") < page.index("39.0")


def test_an_edit_or_an_unlisting_shows_at_once(client):
    submission = scored("Before", solving(9))
    assert "Before" in client.get("/").text
    submission.model.name = "After"
    submission.model.save()
    assert "After" in client.get("/").text
    submission.visibility = "private"
    submission.save()
    assert "After" not in client.get("/").text


def test_unlisted_work_appears_on_no_public_page(client):
    pair = scored("A", solving(9)), scored("B", solving(9))
    hidden = scored("Hidden", solving(164), visibility="link")
    for address in addresses(*pair):
        assert "Hidden" not in client.get(address).text
    assert client.get(hidden.model.get_absolute_url()).status_code == 404
    assert client.get("/problems/?format=json").json()["rows"][0]["solvers"] == 0


def test_problems_that_nobody_or_only_a_weak_model_solves(client):
    for name, passes in (("A", solving(162)), ("B", solving(100)), ("C", [0] * 163 + [1])):
        scored(name, passes)
    context = client.get("/problems/").context
    groups = [
        [each.problem.task_id for each in context[name]] for name in ("unsolved", "only_weak")
    ]
    assert groups == [["HumanEval/162"], ["HumanEval/163"]]


def test_users_text_stays_text_in_charts_cells_and_file_names(client):
    name = '=1+1<b>"x"\r\n'
    pair = scored(name, solving(9)), scored("B", solving(9))
    Model.objects.update(organisation=name, parameters_b=1)
    for address in addresses(*pair):
        page = client.get(address).text
        assert "<b>" not in page
        assert "\\u003Cb\\u003E" not in page
    cells = list(csv.DictReader(io.StringIO(client.get("/?format=csv").text, newline="")))
    assert cells[0]["model"] == "'" + name
    download = client.get(pair[0].get_absolute_url() + "?format=csv")
    assert download["Content-Disposition"] == 'attachment; filename="11bx-humaneval.csv"'


def test_results_and_badge(client, owner, work):
    url = submit(answers({1}, [1, 0]), owner).get_absolute_url()
    work()
    rows = [json.loads(line) for line in client.get(url + "results.jsonl").streaming_content]
    assert [(row["task_id"], row["passed"]) for row in rows] == [
        ("HumanEval/1", True),
        ("HumanEval/0", False),
    ]
    assert "HumanEval pass@1, partial: 50.0" in client.get(url + "badge.svg").text
    Submission.objects.update(visibility="private")
    assert [client.get(url + tail).status_code for tail in ("results.jsonl", "badge.svg")] == [
        404,
        404,
    ]


@pytest.mark.slow
def test_query_counts_do_not_grow_with_the_board(client):
    def counts():
        pair = [scored(f"Model {Model.objects.count()}", solving(9)) for _ in "ab"]
        found = []
        for address in addresses(*pair) * 2:
            with CaptureQueriesContext(connection) as queries:
                client.get(address)
            found.append(len(queries))
        return found

    counts()
    few = counts()
    for number in range(60):
        scored(f"Filler {number}", solving(number))
    assert counts() == few
    assert max(few) <= 16


def test_a_problems_page_names_the_ticked_models(client):
    ticked = scored("Ticked", solving(9))
    assert "<span>Ticked</span>" in client.get(f"/problems/HumanEval/0?s={ticked.key}").text


def test_code_that_the_site_will_not_fetch_by_itself_is_not_promised(client, full):
    hard = Submission.objects.filter(benchmark__name__startswith="bigcodebench").first()
    address = f"{hard.get_absolute_url()}answers/BigCodeBench/13?benchmark={hard.benchmark_id}"
    assert "only if the site’s staff fetch the file" in client.get(address).text
