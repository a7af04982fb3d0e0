"""A run never wrongs its model, and its row names what was really asked."""

import importlib
from datetime import timedelta

import pytest
from bs4 import BeautifulSoup
from django.apps import apps
from django.utils import timezone

from evaluator.benchmarks import HUMANEVAL
from evaluator.providers.usage import Usage
from evaluator.providers.wording import cost
from leaderboard.accounts.models import User
from leaderboard.benchmarks import registry
from leaderboard.catalogue import snapshot
from leaderboard.rankings.board import build_board
from leaderboard.runs import asking, caps, offers
from leaderboard.runs.models import Run, Spending
from leaderboard.submissions.models import Model, Submission
from leaderboard.submissions.reading import read_draft
from leaderboard.work.waking import Task
from tests.leaderboard.conftest import client_of, deliver, draft_of, scored, solving, started_run
from tests.leaderboard.test_runs import Program, api, only_on, team  # noqa: F401
from tests.support.files import answers, jsonl
from tests.support.page_forms import open_form
from tests.support.provider import COST, error, reply, thinker


def served_by(name):
    status, document = reply("pass")
    return status, document | {"model": name}


def generated(api, benchmark="team"):
    return api.get(f"/leaderboard?origin=generated_here&benchmark={benchmark}")["rows"]


@pytest.mark.slow
def test_a_model_that_thinks_at_length_scores_100_from_the_form(api, staff, provider, work):
    provider.behave = thinker
    browser = client_of(staff)
    assert open_form(browser, "/runs/new/", "See the cost").fields["max_tokens"] == ""
    assert api.run(provider="local", visibility="listed")["status"] == "done"
    work()
    assert generated(api, "humaneval")[0]["pass_at_k"] == {"1": 1}


def test_more_room_is_asked_for_only_within_the_cap(api, provider):
    provider.behave = thinker
    run = api.run(cap_usd=0.1, concurrency=1)
    assert run["status"] == "paused"
    assert run["replies"] == 0
    assert [request.body["max_tokens"] for request in provider.requests] == [4096]
    assert run["suggested_cap"] > 0.2


@pytest.mark.slow
def test_other_settings_make_another_row_of_the_one_model(api, team, work, staff):
    snapshot.load()
    settings = [{}, {"reasoning_effort": "low"}, {"reasoning_effort": "high"}, {"temperature": 0.5}]
    for chosen in [*settings, settings[1]]:
        api.run(**team, model="o3", visibility="listed", **chosen)
    work([registry.find("team")])
    rows = generated(api)
    assert sorted((row["model"], row["settings"], row["attempts"]) for row in rows) == [
        ("o3", [], 1),
        ("o3", ["temperature 0.5"], 1),
        ("o3 (high)", ["high"], 1),
        ("o3 (low)", ["low"], 2),
    ]
    assert len({row["model_slug"] for row in rows}) == 1
    browser = client_of(staff)
    for link in BeautifulSoup(browser.get("/?benchmark=team").text, "html.parser").select(
        ".model a"
    ):
        assert browser.get(link["href"]).context["shown"].submission.title == link.text


def test_a_private_runs_model_is_offered_to_no_uploader(api, team, owner):
    api.run(**team, model="unreleased")
    draft = read_draft(draft_of(jsonl(answers({1})), owner).pk)
    assert "unreleased" not in client_of(owner).get(draft.get_absolute_url()).text


def test_a_fallbacks_replies_are_dropped_once_the_right_model_answers(api, provider, team):
    provider.behave = lambda _: served_by("small" if len(provider.requests) > 3 else "cheap")
    run = api.run(**team, model="small", concurrency=1)
    assert run["replies"] == 2
    assert api.resume(run)["served_as"] == "small"
    assert Submission.objects.get().title == "small"


def test_a_row_has_the_name_of_the_model_that_answered(api, provider, team, work, staff):
    provider.behave = lambda request: served_by("granite.gguf")
    run = api.run(**team, provider="local", visibility="listed")
    work([registry.find("team")])
    assert run["served_as"] == "granite.gguf"
    assert [row["model"] for row in generated(api)] == ["granite.gguf"]


@pytest.mark.slow
def test_a_reply_from_another_model_is_missing_and_not_ranked(api, provider):
    provider.behave = lambda request: served_by("o1" if request.number == 9 else "small")
    run = api.run(model="small")
    assert run["replies"] == 163
    assert "answered by o1" in run["benchmarks"][0]["failures"]["HumanEval/9"]


def test_two_staff_share_one_model_and_its_price(api, team):
    colleague = Program(User.objects.create_user("colleague", is_staff=True))
    wanted = {**team, "provider": "local", "model": "small"}
    for program in (api, colleague):
        program.run(**wanted)
    assert Model.objects.count() == 1
    Model.objects.update(input_price=1, output_price=2, is_price_from_staff=True)
    assert [program.run(**wanted)["cap_usd"] for program in (api, colleague)] == [20, 20]


@pytest.mark.slow
def test_a_resumed_run_takes_todays_price(api, provider, team):
    api.run(**team, provider="local")
    provider.behave = only_on(163, error(400, "No"))
    run = api.run(provider="local")
    Model.objects.update(input_price=1, output_price=2, is_price_from_staff=True)
    provider.behave = lambda request: None
    done = api.resume(run)
    assert done["cap_usd"] == 4  # What its 2,000,000 tokens can cost.
    assert done["spent_usd"] == pytest.approx(200 / 10**6)


def test_an_effort_that_would_be_ignored_is_refused(api):
    offers.offer(["anthropic"])
    refused = api.send("/runs", provider="anthropic", model="claude", reasoning_effort="high")
    assert "would ignore" in refused.json()["error"]["fields"]["reasoning_effort"][0]


@pytest.mark.slow
def test_the_caps_add_up_one_row_however_many_requests_have_ended(api):
    run = api.run()
    [total] = Spending.objects.all()
    assert total.request_count == 164
    caps.settle(total.pk, Usage(1, 1, cost_usd=1))
    assert api.get(f"/runs/{run['id']}")["spent_usd"] == pytest.approx(164 * COST)


@pytest.mark.slow
def test_a_request_that_hangs_holds_up_no_other_after_a_resume(api, staff, provider, monkeypatch):
    monkeypatch.setattr(asking, "_STRAGGLER_SECONDS", 0.1)
    run = started_run(staff, concurrency=1)
    until = timezone.now() + timedelta(minutes=10)
    hanging = {"usd": 0, "tokens": 9, "has_price": True, "in_flight_until": until}
    run.spending.create(owner=staff, task_id="HumanEval/0", **hanging)
    api.send(f"/runs/{run.key}/cancel")
    assert api.resume({"id": run.key})["status"] == "done"
    assert [request.number for request in provider.requests] == [*range(1, 164), 0]


def test_runs_that_were_stored_before_get_their_true_names_and_signs(staff, owner):
    snapshot.load()

    def earlier_run(user, model, provider, name, effort="", **fields):
        submission = scored(name, solving(50), owner=user)
        asked = {
            "provider": provider,
            "model": name,
            "max_tokens": 4096,
            "reasoning_effort": effort,
        }
        Submission.objects.filter(pk=submission.pk).update(model=model, asked=asked, **fields)

    high = Model.objects.get(slug="o3-high")
    earlier_run(staff, high, "openai", "o3", "low", endings={"cut_off": 40})
    for user, price in ((staff, None), (owner, 7)):
        facts = {"output_price": price, "is_price_from_staff": bool(price)}
        own = Model.objects.create(slug=user.username, name="small", owner=user, **facts)
        earlier_run(user, own, "local", "small")
    Run.objects.filter(pk=started_run(staff).pk).update(max_tokens=4096, is_token_limit_chosen=True)

    migration = importlib.import_module("leaderboard.runs.migrations.0003_one_model_for_each_id")
    for operation in migration.Migration.operations:
        operation.code(apps, None)
    rows = {row.title: row for row in build_board(HUMANEVAL, 1).rows if row.result.submission.asked}
    assert rows.keys() == {"o3 (low)", "small"}
    assert rows["o3 (low)"].band == "understated"
    assert rows["small"].model.output_price == 7
    assert rows["small"].attempts == 2
    assert not Run.objects.get().is_token_limit_chosen


def test_a_paused_run_writes_what_it_spent_in_one_way(staff, provider):
    run = started_run(staff)
    Run.objects.update(cap=0.018)
    spent = {"usd": sum([0.0007] * 25), "tokens": 1, "has_price": True}
    run.spending.create(owner=staff, in_flight_until=timezone.now(), **spent)
    deliver(Task.ASK_MODEL)
    run.refresh_from_db()
    assert f"so far took {cost(run.spent.usd)}," in run.pause_reason
