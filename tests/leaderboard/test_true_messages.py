"""What a page says has happened is what happened, and nothing is lost or shown without a word."""

import pytest
from bs4 import BeautifulSoup

from evaluator.benchmarks.sources import is_offline
from evaluator.errors import BadInput
from evaluator.providers.usage import Usage
from leaderboard.accounts.models import User
from leaderboard.benchmarks import checking, registry, versions
from leaderboard.judging import rejudging
from leaderboard.rankings.charts.by_problem import heat_map
from leaderboard.rankings.scores import Scores
from leaderboard.runs import caps, control, offers
from leaderboard.serving import processes
from leaderboard.submissions import deleting, intake, reviewing
from leaderboard.submissions.models import Submission
from leaderboard.submissions.reading import read_draft
from tests.leaderboard.conftest import (
    client_of,
    draft_of,
    model_of,
    scored,
    solving,
    started_run,
    submit,
    team_benchmark,
)
from tests.leaderboard.test_runs import Program
from tests.support.files import PROJECT, jsonl, own_answers, team_problems, team_samples
from tests.support.page_forms import OpenForm, notices, open_form, values_of


def form_on(response, client):
    form = BeautifulSoup(response.text, "html.parser").select_one("form.details")
    return OpenForm(client, response.request["PATH_INFO"], dict(values_of(form)), set())


def test_a_file_that_a_form_error_dropped_is_asked_for_again(owner, pool):
    team, browser = team_benchmark(owner, pool), client_of(owner)
    file = jsonl(team_problems()[:2])
    refused = open_form(browser, team.get_absolute_url(), "Save").send(members="nobody", file=file)
    again = form_on(refused, browser).send(members="")
    assert "Saved" not in again.text
    assert "Choose step-1.jsonl again" in again.text
    saved = form_on(again, browser).send(file=file)
    assert notices(saved, "success")[0] == "Saved, with version 2 of its problems."


def test_a_dropped_file_can_be_given_up(owner, pool):
    team, browser = team_benchmark(owner, pool), client_of(owner)
    refused = open_form(browser, team.get_absolute_url(), "Save").send(file=b"no problems")
    assert notices(form_on(refused, browser).send(without_file="on"), "success")[0] == "Saved."


def test_a_benchmark_cannot_be_handed_to_a_deactivated_account(owner, pool):
    team = team_benchmark(owner, pool)
    User.objects.create_user("gone", is_active=False)
    page = open_form(client_of(owner), team.get_absolute_url(), "Save").send(owner="gone")
    team.refresh_from_db()
    assert "is deactivated" in page.text
    assert team.owner == owner


def test_deleting_a_user_names_their_runs(staff):
    started_run(staff)
    admin = client_of(User.objects.create_superuser("root"))
    assert "and 1 run with" in admin.get(f"/admin/accounts/user/{staff.pk}/delete/").text


@pytest.mark.parametrize(
    ("page", "button", "typed"),
    [("edit", "Save", {"visibility": "private"}), ("delete", "Delete", {})],
)
def test_an_earlier_attempt_is_named_before_and_after_it_takes_the_row(owner, page, button, typed):
    earlier, newest = (scored("M", solving(count), owner=owner) for count in (10, 20))
    browser, address = client_of(owner), f"{newest.get_absolute_url()}{page}/"
    assert earlier.key in browser.get(address).text
    assert "earlier attempt" not in browser.get(f"{earlier.get_absolute_url()}{page}/").text
    done = open_form(browser, address, button).send(**typed)
    assert "now stands on the leaderboard" in notices(done, "warning")[0]


@pytest.mark.parametrize(("method", "body"), [("patch", {"visibility": "private"}), ("delete", {})])
def test_the_api_names_the_earlier_attempt_too(owner, method, body):
    earlier, newest = (scored("M", solving(count), owner=owner) for count in (10, 20))
    response = Program(owner).send(f"/submissions/{newest.key}", method, **body)
    assert response["Now-Ranked"] == earlier.key
    assert owner.notices.get().path == earlier.get_absolute_url()


def with_new_version(team, rows, pool, work):
    checking.check(versions.add(team, rows, hides_tests=False).pk, pool)
    rejudging.rejudge_outdated()
    work([registry.find("team")])


def test_a_dropped_problem_is_named_as_a_change(owner, pool, work):
    team = team_benchmark(owner, pool)
    submission = submit(team_samples(), owner, benchmark="team")
    work([registry.find("team")])
    with_new_version(team, team_problems()[:2], pool, work)
    text = client_of(owner).get(submission.get_absolute_url()).text
    assert "No longer in the benchmark" in text
    assert "no verdict count changed" not in text


def test_a_board_does_not_promise_a_score_that_cannot_come(owner, pool, work):
    team = team_benchmark(owner, pool)
    submit(team_samples(), owner, benchmark="team")
    work([registry.find("team")])
    renamed = [row | {"task_id": f"new/{at}"} for at, row in enumerate(team_problems())]
    with_new_version(team, renamed, pool, work)
    text = client_of(owner).get("/?benchmark=team").text
    assert "Scored on an earlier version" in text
    assert "being judged" not in text


def test_staff_cannot_list_a_file_before_its_forgery_check(owner, staff, work):
    submission = submit(own_answers({1}, "a"), owner)
    Submission.objects.update(visibility="review")
    decline = open_form(client_of(staff), submission.get_absolute_url(), "Decline")
    assert "checked for forgery" in notices(decline.send(decision="list"), "warning")[0]
    assert not owner.notices.exists()
    work()
    assert reviewing.review(submission, approve=True)


@pytest.mark.sweep
@pytest.mark.parametrize("is_own", [True, False])
def test_a_copy_flag_falls_only_with_the_users_own_original(owner, stranger, work, is_own):
    rows = own_answers(range(164), "a")
    original = submit(rows, owner if is_own else stranger, "First")
    work()
    copy = intake.accept(
        read_draft(draft_of(jsonl(rows[::-1]), owner).pk), {"model_name": "Second"}
    )
    work()
    copy.refresh_from_db()
    assert copy.flag.kind == "copy"
    deleting.delete(original, original.owner)
    copy.refresh_from_db()
    assert (copy.flag is None) == is_own


def test_a_causes_examples_open_a_sample_with_that_cause(owner, work):
    texts = ["    return x + y", "    return y + x", "    return x[0]", "    return 1 / 0"]
    submission = submit([{"task_id": "HumanEval/53", "completions": texts}], owner)
    work()
    browser, own = client_of(owner), submission.get_absolute_url()

    def opened(address, selector):
        links = BeautifulSoup(browser.get(address).text, "html.parser").select(selector)
        return [browser.get(link["href"]).context["answer"].number for link in links]

    assert sorted(opened(own, ".examples a")) == [3, 4]
    assert opened(f"{own}?cause=exception:ZeroDivisionError", ".problem-grid a") == [4]
    assert opened(f"{own}?verdict=runtime_error", ".problem-grid a") == [3]


def test_offline_mode_is_read_as_any_other_switch(monkeypatch):
    for value, wanted in {"off": False, " No": False, "": False, "ON": True, "1": True}.items():
        monkeypatch.setenv("LEADERBOARD_OFFLINE", value)
        assert is_offline() == wanted
    monkeypatch.setenv("LEADERBOARD_OFFLINE", "disabled")
    with pytest.raises(BadInput, match="Set it to 1 or 0"):
        is_offline()


def test_no_worker_is_given_the_sites_secret_key(monkeypatch):
    monkeypatch.setenv("LEADERBOARD_SECRET_KEY", "secret")
    for worker in [*processes.celery_workers(1), processes.run_worker()]:
        assert "LEADERBOARD_SECRET_KEY" not in worker._environment()
    assert "SECRET_KEY" not in (PROJECT / "deploy/leaderboard.env").read_text()
    for name in ("worker", "run-worker"):
        unit = (PROJECT / f"deploy/systemd/leaderboard-{name}.service").read_text()
        assert "\nUnsetEnvironment=LEADERBOARD_SECRET_KEY" in unit
        assert "EnvironmentFile=-/etc/leaderboard-web.env" not in unit


def test_a_large_drop_is_shown_wherever_the_score_is(client, owner):
    fragile = scored("Fragile", solving(160), owner=owner)
    scored("Fragile", solving(100), benchmark="humaneval-plus", submission=fragile)
    other = scored("Other", solving(90), owner=owner)
    for path in ("/", f"/compare/?s={fragile.key}&s={other.key}", fragile.get_absolute_url()):
        assert "Falls far under more tests" in client.get(path).text, path
    [score, _] = client.get(f"/api/v1/submissions/{fragile.key}").json()["scores"]
    assert score["signs"] == ["It loses 36.6 points when its answers get more tests."]


def test_a_heat_map_keeps_apart_problems_whose_ids_end_alike():
    task_ids = ["shop.a/parse", "shop.b/parse"]
    scores = Scores({task_id: {"passed": 1} for task_id in task_ids})
    assert list(heat_map([("Model", scores)], task_ids, str)["data"][0]["x"]) == task_ids


def test_a_teams_upload_is_offered_its_own_prompts_and_not_the_example(owner, pool):
    team_benchmark(owner, pool)
    refused = draft_of(b'{"task_id": "team/slugs", "completion": "x"}', owner, "team")
    read_draft(refused.pk)
    for address in ("/upload/?benchmark=team", refused.get_absolute_url()):
        text = client_of(owner).get(address).text
        assert "/upload/prompts.jsonl?benchmark=team" in text
        assert "/upload/example" not in text
        assert "HumanEval/" not in text
    assert "Use one of team/slug, team/" in text


def test_partial_scores_are_in_order(client):
    for name, passes in (("Middle", [1, 0]), ("Best", [1, 1]), ("Worst", [0, 0])):
        scored(name, passes)
    names = [row.model.name for row in client.get("/").context["partial"]]
    assert names == ["Best", "Middle", "Worst"]


def test_the_only_priced_leader_is_not_given_as_the_cheapest(client):
    scored("Unpriced", solving(100))
    priced = scored("Priced", solving(99)).model
    priced.output_price = 15
    priced.save()
    assert "Of these, only Priced has a list price: $15.00" in client.get("/").text


def test_nobody_leads_with_nothing_solved(client):
    for name in ("One", "Other"):
        scored(name, solving(0))
    assert "No model here has solved a problem yet." in client.get("/").text


@pytest.mark.parametrize("is_staff", [False, True])
def test_an_estimate_says_whether_listing_waits_for_review(owner, settings, is_staff):
    settings.REVIEW, owner.may_run_models, owner.is_staff = True, True, is_staff
    owner.save()
    offers.offer(["openai"])
    address = "/runs/new/estimate/?provider=openai&model=m&benchmarks=humaneval&visibility=listed"
    assert ("once staff have reviewed" in client_of(owner).get(address).text) is not is_staff


def test_a_cancelled_runs_page_stays_live_until_its_last_reply_lands(staff):
    run = started_run(staff)
    ticket = caps.reserve(
        control.RUNNING.claim(run.pk), Usage(10, 10, cost_usd=0.001), "HumanEval/0"
    )
    control.cancel(run)
    browser, address = client_of(staff), run.get_absolute_url()
    assert f'data-live="{address}progress/?stopped"' in browser.get(address).text
    assert "replies are still coming" in browser.get(f"{address}progress/?stopped").text
    caps.settle(ticket, Usage(5, 5, cost_usd=0.0005))
    assert browser.get(f"{address}progress/?stopped").status_code == 205


@pytest.mark.parametrize("size", [-5, 0, 7e9])
def test_the_admin_refuses_an_impossible_size(staff, size):
    address = f"/admin/submissions/model/{model_of('Small').pk}/change/"
    page = open_form(client_of(staff), address, "Save").send(parameters_b=size)
    assert "Ensure this value is" in page.text
