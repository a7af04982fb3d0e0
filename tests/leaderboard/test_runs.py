"""A run from its start to its row, with the worker's part done in this process."""

import json
import re
from dataclasses import replace
from datetime import timedelta
from urllib.parse import quote

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.urls import reverse
from django.utils import timezone

from evaluator.benchmarks import HUMANEVAL
from evaluator.providers.meter import most_tokens
from evaluator.providers.prompts import TOKEN_LIMITS
from evaluator.providers.usage import NOTHING
from leaderboard.accounts import tokens
from leaderboard.catalogue import snapshot
from leaderboard.rankings.board import build_board
from leaderboard.runs import offers, providers
from leaderboard.runs.models import Reply, Run, Spending
from leaderboard.submissions import intake, reviewing
from leaderboard.submissions.models import Model, Submission
from leaderboard.submissions.reading import read_draft
from leaderboard.work.waking import Task
from tests.leaderboard.conftest import (
    client_of,
    deliver,
    draft_of,
    scored,
    solving,
    started_run,
    team_benchmark,
)
from tests.leaderboard.test_every_form import everything_stored
from tests.support.files import answers, jsonl, team_problems
from tests.support.page_forms import open_form
from tests.support.provider import COST, KEY, MODELS, USAGE, error, reply

pytestmark = pytest.mark.slow


class Program:
    """A user of the API."""

    def __init__(self, user):
        self._client = client_of(user)
        self._headers = {"Authorization": f"Bearer {tokens.issue(user, 'tests')}"}

    def get(self, path):
        return json.loads(b"".join(self._client.get(f"/api/v1{path}", headers=self._headers)))

    def send(self, path, method="post", **body):
        send = getattr(self._client, method)
        return send(f"/api/v1{path}", body, "application/json", headers=self._headers)

    def run(self, **wanted):
        """As it stands once the worker has done what it can."""
        response = self.send("/runs", **{"provider": "openai", "model": MODELS[0], **wanted})
        assert response.status_code == 202, response.json()
        return self.after_work(response.json())

    def resume(self, run, **limits):
        assert self.send(f"/runs/{run['id']}/resume", **limits).status_code == 200
        return self.after_work(run)

    def after_work(self, run):
        deliver(Task.ASK_MODEL)
        return self.get(f"/runs/{run['id']}")


@pytest.fixture
def api(staff, provider):
    return Program(staff)


@pytest.fixture
def team(staff, pool):
    """Three problems, for a test that needs no more."""
    team_benchmark(staff, pool, hides_tests=True)
    return {"benchmark": "team"}


def only_on(number, answer):
    return lambda request: answer if request.number == number else None


def test_a_run_becomes_a_ranked_row_with_its_origin_tokens_and_cost(api, provider, work, client):
    run = api.run(visibility="listed")
    assert (run["status"], provider.numbers_asked) == ("done", list(range(164)))
    assert (run["spent_tokens"], run["spent_usd"]) == (164 * 150, pytest.approx(164 * COST))
    work()
    scored("A file", solving(3))
    [row] = api.get("/leaderboard?origin=generated_here")["rows"]
    assert (row["rank"], row["model"], row["organisation"]) == (1, MODELS[0], "OpenAI")
    assert (row["pass_at_k"], row["submission"]) == ({"1": 0.5}, run["submission"])
    assert row["usage"] | {"latency_seconds": None} == {
        "input_tokens": 16400,
        "output_tokens": 8200,
        "cached_tokens": 6560,
        "reasoning_tokens": 3280,
        "cost_usd": pytest.approx(164 * COST),
        "latency_seconds": None,
    }
    assert row["usd_per_solved_problem"] == pytest.approx(2 * COST)
    first = api.get(f"/submissions/{run['submission']}/results")["rows"][0]
    assert (first["task_id"], first["usage"]["cost_usd"]) == ("HumanEval/0", COST)
    assert isinstance(first["usage"]["latency_seconds"], float)
    profile = client.get(f"/models/{row['model_slug']}/").text
    assert "$0.11" in profile
    assert "$0.0014 for each solved" in profile
    assert "This site asked OpenAI" in profile
    assert "file states" not in profile
    assert "generated here" in client.get("/?origin=generated_here").text
    others = client.get("/?origin=public_file&format=json").json()["rows"]
    assert [other["model"] for other in others] == ["A file"]
    assert not Reply.objects.exists()


def test_a_run_of_several_benchmarks_sends_no_test_or_reference(api, provider, team):
    run = api.run(benchmark=["team", "humaneval-plus"], model="small", provider="local")
    assert [(each["benchmark"], each["replies"]) for each in run["benchmarks"]] == [
        ("team", 3),
        ("humaneval", 164),
    ]
    assert (run["spent_usd"], Model.objects.count(), Submission.objects.count()) == (None, 1, 2)
    sent = "".join(each.body["messages"][0]["content"] for each in provider.requests[:3])
    for problem in team_problems():
        assert problem["prompt"].strip() in sent
        assert problem["canonical_solution"] not in sent
    assert "def check" not in sent


def test_an_estimate_says_that_a_teams_code_goes_to_the_provider(api, team):
    estimate = api.send("/runs/estimate", provider="openai", model=MODELS[0], **team).json()
    assert "any of the team’s code in them, go to OpenAI" in estimate["warnings"][0]


def test_the_estimate_asks_nothing_and_prices_the_likely_and_the_most_tokens(api, provider):
    found = api.send("/runs/estimate", provider="openai", model=MODELS[0], n=2).json()
    assert (found["requests"], found["cap_usd"], provider.requests) == (328, 20, [])
    likely, most = found["likely"], found["most"]
    assert (likely["output_tokens"], most["output_tokens"]) == (328 * 400, 328 * sum(TOKEN_LIMITS))
    for usage in (likely, most):
        cost = (2.5 * usage["input_tokens"] + 10 * usage["output_tokens"]) / 10**6
        assert usage["cost_usd"] == pytest.approx(cost)
    characters = sum(len(problem.prompt) for problem in HUMANEVAL.problems.values())
    assert likely["input_tokens"] == round(2 * characters / 3.3)
    unpriced = api.send("/runs/estimate", provider="local", model=MODELS[0]).json()
    assert (unpriced["likely"]["cost_usd"], unpriced["cap_tokens"]) == (None, 2_000_000)


@pytest.mark.parametrize(
    ("wanted", "field", "said"),
    [
        ({"base_url": "http://127.0.0.1:1"}, "base_url", "not permitted"),
        ({"provider": "http://127.0.0.1:1"}, "provider", "Choose from local, openai"),
        ({"model": " "}, "model", "required"),
        ({"benchmark": "apps"}, "benchmark", "no such benchmark"),
        ({"n": 0}, "n", "greater than or equal to 1"),
        ({"cap_usd": 21}, "cap_usd", "$20.00 at most"),
        ({"cap_usd": 0.01}, "cap_usd", "One request could take"),
        ({"cap_tokens": 9}, "cap_tokens", "give the cap in dollars"),
        ({"provider": "local", "cap_usd": 1}, "cap_usd", "give the cap in tokens"),
    ],
)
def test_a_bad_request_names_its_cause_and_starts_nothing(api, wanted, field, said):
    refused = api.send("/runs", **{"provider": "openai", "model": MODELS[0], **wanted})
    assert said in " ".join(refused.json()["error"]["fields"][field])
    assert (refused.status_code, Run.objects.count()) == (422, 0)


def test_only_staff_and_those_whom_they_allow_may_run(owner, provider):
    program, wanted = Program(owner), {"provider": "local", "model": "small"}
    assert program.send("/runs", **wanted).status_code == 403
    owner.may_run_models = True
    owner.save()
    first, second = (program.send("/runs", **wanted).json() for _ in range(2))
    assert first["id"] == second["id"]
    owner.may_run_models = False
    owner.save()
    assert "no longer allowed" in program.after_work(first)["pause_reason"]
    assert provider.requests == []


def test_a_key_goes_only_to_its_own_provider(api, provider, team):
    api.run(**team)
    api.run(**team, provider="local")
    sent = [each.headers["Authorization"] for each in provider.requests]
    assert sent == [f"Bearer {KEY}"] * 3 + [None] * 3


@pytest.mark.parametrize(
    "echo",
    [
        error(401, f"Incorrect key {KEY[:12]}***"),
        error(500, f"You sent {KEY}"),
        (404, {"detail": KEY}),
        error(500, f"GET /?key={quote(KEY, safe='')}"),
        reply(f"# {KEY}"),
        reply("", f"recitation {KEY}"),
    ],
)
def test_a_key_that_a_provider_echoes_is_stored_nowhere(api, provider, team, caplog, echo):
    provider.behave = lambda request: echo
    run = api.run(**team)
    everything = f"{everything_stored()} {run} {caplog.text}"
    assert [text for text in (KEY[:12], KEY[-12:], provider.url) if text in everything] == []


def test_the_providers_models_are_offered_in_the_form(staff, provider):
    deliver(Task.LIST_MODELS)
    assert '<option value="small" data-provider="local">' in client_of(staff).get("/runs/new/").text
    offers.wake_for_old_lists()
    deliver(Task.LIST_MODELS)
    assert len(provider.listings) == 2


def test_with_no_provider_staff_are_told_how_to_set_one(staff, owner):
    pages = (client_of(user).get("/runs/new/").text for user in (staff, owner))
    assert ["LEADERBOARD_PROVIDER_" in page for page in pages] == [True, False]


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("MINE_KEY", "secret", "needs LEADERBOARD_PROVIDER_MINE_URL, such as"),
        ("MINE_URL", "https://me:secret@example.org", "with no password"),
        ("MINE_TOKEN", "secret", "is not a setting"),
        ("OPENAI_KEY", "secret\N{EM DASH}", "characters that no key has"),
    ],
)
def test_a_bad_provider_is_named_without_its_value(monkeypatch, name, value, said):
    monkeypatch.setenv(f"LEADERBOARD_PROVIDER_{name}", value)
    with pytest.raises(ImproperlyConfigured, match=said) as raised:
        providers.from_environment()
    assert "secret" not in str(raised.value)


def test_a_well_known_provider_needs_only_its_key(monkeypatch):
    monkeypatch.setenv("LEADERBOARD_PROVIDER_MOONSHOT_KEY", "secret")
    [server] = providers.from_environment().values()
    assert server.url == "https://api.moonshot.ai/v1"
    assert "secret" not in repr(server)


@pytest.mark.parametrize(
    "fault",
    [
        error(500, "Overloaded"),
        error(403, "Your input was flagged", metadata={"reasons": ["violence"]}),
        reply(None, "content_filter"),
        reply("", None),
        reply("", usage={"prompt_tokens": 0, "completion_tokens": 0}),
    ],
)
def test_a_providers_fault_never_counts_against_the_model(api, provider, fault):
    provider.behave = only_on(4, fault)
    run = api.run()
    assert (run["status"], run["replies"], run["submission"]) == ("paused", 163, None)
    assert list(run["benchmarks"][0]["failures"]) == ["HumanEval/4"]
    provider.behave, provider.requests = lambda request: None, []
    assert (api.resume(run)["status"], provider.numbers_asked) == ("done", [4])


def test_a_filters_stop_is_named_in_words(api, provider, team):
    provider.behave = lambda request: reply("def", "content_filter")
    reasons = api.run(**team)["benchmarks"][0]["failures"].values()
    assert {each.endswith("the provider's filter ended.") for each in reasons} == {True}


def test_a_run_that_cannot_be_whole_is_judged_in_part_and_not_ranked(api, provider, work):
    provider.behave = only_on(4, error(403, "Your input was flagged"))
    run = api.run(visibility="listed")
    assert api.send(f"/runs/{run['id']}/judge").json()["status"] == "done"
    work()
    board = build_board(HUMANEVAL, 1)
    assert (board.rows, len(board.partial[0].scores.tallies)) == ([], 163)


def test_the_models_own_refusal_or_silence_counts_and_is_shown(api, provider, work, client):
    unusual = {
        0: reply(None, refusal="I cannot help with that."),
        2: reply(""),
        4: (200, {"choices": [{"finish_reason": "content_filter: RECITATION"}], "usage": USAGE}),
        6: reply("", "length"),
    }
    provider.behave = lambda request: unusual.get(request.number)
    run = api.run(visibility="listed")
    assert run["endings"] == {"refused": 1, "empty": 1, "recited": 1, "cut_off": 1}
    work()
    [row] = api.get("/leaderboard")["rows"]
    assert row["pass_at_k"] == {"1": pytest.approx(78 / 164)}
    # The recitation and the cut-off reply were asked for three times, and each was paid for.
    assert row["usage"]["cost_usd"] == pytest.approx(168 * COST) == run["spent_usd"]
    page = f"/submissions/{run['submission']}/"
    for address in (page, f"{page}answers/HumanEval/0"):
        assert "The model refused to answer" in client.get(address).text


def test_a_model_that_only_reasons_is_stopped_early_and_can_get_more_room(api, provider):
    cut_off = reply("", "length")
    provider.behave = lambda request: cut_off if request.body["max_tokens"] < 9000 else None
    run = api.run(max_tokens=4096, concurrency=1)
    assert "Raise the token limit" in run["pause_reason"]
    assert (run["replies"], len(provider.requests)) == (3, 3)
    assert api.send(f"/runs/{run['id']}/resume", max_tokens=10).status_code == 422
    done = api.resume(run, max_tokens=9000)
    assert (done["status"], done["endings"]) == ("done", {})


def test_a_refused_temperature_is_dropped_unless_the_user_chose_it(api, provider, team):
    refusal = error(400, "`temperature` is deprecated for this model.")
    provider.behave = lambda request: refusal if "temperature" in request.body else None
    run = api.run(**team)
    assert (run["status"], Submission.objects.get().temperature) == ("done", None)
    assert "temperature left empty" in api.run(**team, temperature=0.2)["pause_reason"]


def test_no_credit_pauses_at_once(api, provider):
    provider.behave = lambda _: error(429, "Suspended", type="exceeded_current_quota_error")
    run = api.run(concurrency=1)
    assert "no credit" in run["pause_reason"]
    assert len(provider.requests) == 1
    assert run["spent_usd"] == 0


def test_a_cap_pauses_the_run_and_a_higher_one_asks_only_for_the_rest(api, provider, staff):
    run = api.run(cap_usd=0.02, max_tokens=50, concurrency=16)
    assert "The cap of $0.020 for this run is reached" in run["pause_reason"]
    assert run["pause_reason"].endswith("Raise the cap to about $0.15, and resume.")
    assert open_form(client_of(staff), run["url"], "Resume").fields["cap_usd"] == "0.15"
    again = {"provider": "openai", "model": MODELS[0], "benchmarks": "humaneval"}
    estimate = client_of(staff).get(reverse("run-estimate"), again | {"visibility": "link"})
    assert "An earlier run of this model</a> is paused" in estimate.text
    # Which of 16 requests gets the last of the cap is left to chance. None may go over it.
    assert run["replies"] == len(provider.requests)
    assert run["spent_usd"] == pytest.approx(run["replies"] * COST)
    room = 0.02 - run["spent_usd"]
    needed = float(re.search(r"one more could take \$([\d.]+)\. ", run["pause_reason"])[1])
    assert 0 <= room < needed
    again = api.resume(run)
    assert again["status"] == "paused"
    assert again["spent_usd"] <= 0.02
    assert (api.resume(run, cap_usd=1)["status"], provider.numbers_asked) == (
        "done",
        list(range(164)),
    )


def test_a_month_has_a_cap_that_no_deletion_resets(api, staff, settings, team):
    settings.CAPS = replace(settings.CAPS, monthly_tokens=3000)
    unpriced = {"provider": "local", "max_tokens": 50, "concurrency": 1}
    assert api.run(**team, **unpriced)["status"] == "done"
    staff.benchmarks.get().delete()
    run = api.run(**unpriced)
    assert "3,000 tokens for a user’s month" in run["pause_reason"]
    assert Run.objects.count() == 1
    # The deleted run's 450 tokens count too, and one more request could take 771.
    assert run["spent_tokens"] == 1800
    assert api.send("/runs", model="small", **unpriced).status_code == 429
    Spending.objects.update(created_at=timezone.now() - timedelta(days=32))
    assert api.resume(run)["replies"] == 28


@pytest.mark.parametrize("usage", [None, {"prompt_tokens": 0, "completion_tokens": 0, "cost": 0}])
def test_an_unknown_cost_counts_at_its_worst_and_shows_as_unknown(api, provider, team, usage):
    provider.behave = lambda request: reply("pass", usage=usage)
    run = api.run(**team)
    assert run["uncertain_requests"] == 3
    worst = sum((most_tokens(request.body) for request in provider.requests), NOTHING)
    assert run["spent_tokens"] == worst.tokens
    assert run["spent_usd"] == pytest.approx(Run.objects.get().price.cost_of(worst))
    assert api.get(f"/submissions/{run['submission']}")["usage"]["cost_usd"] is None


def test_a_cost_that_the_provider_states_is_the_one_that_counts(api, provider, team):
    provider.behave = lambda request: reply("pass", usage=USAGE | {"cost": 0.25})
    assert api.run(**team, provider="local")["spent_usd"] == 0.75


def test_a_price_that_staff_entered_is_used(api, provider, team):
    api.run(**team, provider="local")
    Model.objects.update(input_price=1000, output_price=2000, is_price_from_staff=True)
    assert api.run(**team, provider="local", max_tokens=50)["spent_usd"] == pytest.approx(0.6)


def test_an_upload_cannot_pose_as_a_run_or_replace_it(api, staff, work, client):
    snapshot.load()
    run = api.run(model="gpt-4o-2024-08-06", visibility="listed")
    forged = {"origin": "generated_here", "asked": {"provider": "openai", "model": "gpt-4o"}}
    draft = read_draft(draft_of(jsonl(row | forged for row in answers({1})), staff).pk)
    upload = intake.accept(draft, {"model_name": "GPT-4o (2024-08-06)"})
    work()
    reviewing.review(upload, approve=True)
    assert api.send(f"/submissions/{upload.key}", "patch", **forged).status_code == 422
    rows = api.get("/leaderboard?q=gpt-4o&page_size=500")["rows"]
    origins = {
        each["origin"]: each["submission"]
        for each in rows
        if each["model"] == "GPT-4o (2024-08-06)"
    }
    assert (origins["generated_here"], origins["uploaded"]) == (run["submission"], upload.key)
    assert "This site asked OpenAI" in client.get("/models/gpt-4o/").text


def test_a_runs_name_and_settings_cannot_be_edited(api, staff, team):
    address = f"/submissions/{api.run(**team)['submission']}"
    assert api.send(address, "patch", model="GPT-9").status_code == 422
    assert api.send(address, "patch", notes="Ours").json()["notes"] == "Ours"
    form = open_form(client_of(staff), f"{address}/edit/", "Save")
    form.send(model_name="GPT-9", temperature="1", visibility="link")
    status = api.get(address)
    assert (status["model"], status["temperature"], status["visibility"]) == (MODELS[0], 0, "link")


def test_an_upload_under_a_runs_name_takes_neither_its_page_nor_its_price(api, staff, team):
    api.run(**team)
    draft = read_draft(draft_of(jsonl(answers({1})), staff).pk)
    upload = intake.accept(draft, {"model_name": MODELS[0], "organisation": "OpenAI"})
    assert (Model.objects.count(), upload.model.output_price) == (2, None)


def test_a_run_whose_provider_is_removed_pauses(staff, provider):
    run = started_run(staff)
    offers.offer(["local"])
    assert "has removed this provider" in client_of(staff).get(run.get_absolute_url()).text
