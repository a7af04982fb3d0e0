import json

import pytest
from bs4 import BeautifulSoup

from leaderboard.judging.models import Evaluation
from tests.leaderboard.conftest import scored, solving, submit
from tests.support.files import answers

MARKUP = "<script>alert(1)</script><b>"


def test_progress_is_shown_until_the_state_changes(client, owner, work):
    submission = submit(answers({0}, [0, 1]), owner)
    page = client.get(submission.get_absolute_url())
    assert "In the queue" in page.text
    progress = f"{submission.get_absolute_url()}progress/?state={page.context['state']}"
    assert client.get(progress).status_code == 200
    work()
    assert client.get(progress).status_code == 205


def test_a_partial_file_is_scored_and_labelled(client, owner, work):
    submission = submit(answers({0}, [0, 1]), owner)
    work()
    page = client.get(submission.get_absolute_url()).text
    assert "<strong>50.0</strong>" in page
    assert "answers 2 of 164 problems" in page


def test_each_sample_has_a_page_with_its_code_and_verdict(client, owner, work):
    submission = submit(answers({53}, [53]) + answers({}, [53]), owner)
    work()
    url = f"{submission.get_absolute_url()}answers/HumanEval/53"
    assert "return x + y" in client.get(url, {"sample": 1}).text
    second = client.get(url, {"sample": 2}).text
    assert "add(0, 1)" in second
    assert client.get(url, {"sample": 3}).status_code == 404


def test_users_text_stays_text(client, owner, work):
    rows = [{"task_id": "HumanEval/53", "completion": f"    raise Exception({MARKUP!r})\n"}]
    rows.append({"task_id": "HumanEval/0", "completion": "\0\ud800" + MARKUP})
    first, second = (submit(rows, owner, MARKUP, notes=MARKUP, prompt_style=MARKUP) for _ in "ab")
    work()
    base, both = first.get_absolute_url(), f"/compare/?s={first.key}&s={second.key}"
    for url in ("/", base, f"{base}answers/HumanEval/53", f"{base}answers/HumanEval/0", both):
        page = client.get(url)
        assert page.status_code == 200
        assert "<script>alert" not in page.text
    assert "<b>" not in str(client.get(both).context["chart"])


@pytest.mark.parametrize("tail", ["", "progress/", "answers/HumanEval/0"])
def test_a_private_submission_is_not_found_by_others(client, owner, stranger, work, tail):
    url = submit(answers({0}, [0]), owner, visibility="private").get_absolute_url() + tail
    work()
    assert client.get(url).status_code == 404
    client.force_login(stranger)
    assert client.get(url).status_code == 404
    client.force_login(owner)
    assert client.get(url).status_code in (200, 205)


def test_only_the_owner_can_retry_a_failed_evaluation(client, owner, stranger):
    url = submit(answers({0}, [0]), owner).get_absolute_url()
    Evaluation.objects.update(status="failed", error="It broke.")
    client.force_login(stranger)
    assert "a fault of ours" in client.get(url).text
    assert client.post(url + "retry/").status_code == 403
    client.force_login(owner)
    client.post(url + "retry/")
    assert not Evaluation.objects.filter(status="failed").exists()


@pytest.mark.parametrize(
    "query", ["k=0", "k=x", "k=" + "9" * 5000, "k=²", "verdict=x", "mode=", "k=7"]
)
def test_odd_parameters_are_harmless(client, owner, work, query):
    submission = submit(answers({0}, [0]), owner)
    work()
    for url in ("/", submission.get_absolute_url(), "/compare/"):
        assert client.get(f"{url}?{query}").status_code == 200


def test_patterns_are_warned_of_and_each_sample_shows_its_clean_up(client, owner, work):
    replies = [
        "",
        None,
        "```python\ndef add(x, y):\n    return (x +",
        "Sure.\n```\nreturn x + y\n```",
    ]
    url = submit(
        [{"task_id": 53, "completion": each} for each in replies], owner
    ).get_absolute_url()
    work()
    page = client.get(url).text
    assert "2 replies are empty or have no code." in page
    assert "1 reply was cut off." in page
    answer = client.get(f"{url}answers/HumanEval/53?sample=4").text
    assert ("Restored the indentation" in answer, "Sure." in answer) == (True, True)


@pytest.mark.parametrize(("solved", "rank"), [(101, 1), (100, 1), (99, 2), (10, 3)])
def test_an_unlisted_submission_shows_the_rank_that_it_would_have(client, solved, rank):
    scored("First", solving(100))
    scored("Second", solving(50))
    own = scored("Mine", solving(solved), visibility="link")
    card = client.get(own.get_absolute_url()).text.partition("if it were listed")[2]
    assert card.split()[1] == f"<strong>{rank}</strong>"


def test_a_mode_is_spelt_as_in_the_api_and_never_guessed(client, owner, work):
    own = submit([{"task_id": 53, "completion": "```\ndef add(x, y): return x + y\n```"}], owner)
    work()
    url = f"{own.get_absolute_url()}results.jsonl?mode="
    verdicts = [b"".join(client.get(url + mode)) for mode in ("cleaned", "as_submitted")]
    assert [json.loads(each)["verdict"] for each in verdicts] == ["passed", "syntax_error"]
    assert client.get(url + "raw").status_code == 404


def test_the_links_of_its_causes_keep_k(client):
    page = client.get(scored("M", [1] * 164, n=2).get_absolute_url(), {"k": 2}).text
    links = BeautifulSoup(page, "html.parser").select(".causes a")
    assert links
    assert all("k=2" in link["href"] for link in links)


def test_a_small_score_is_written_as_on_the_board(client):
    address = scored("M", solving(1)).get_absolute_url()
    for page in ("/", address, f"{address}badge.svg"):
        assert ">0.6<" in client.get(page).text
