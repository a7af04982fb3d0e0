"""Several models on a team's benchmark, second tries, and the team's own board."""

import pytest
from django.utils import timezone

from leaderboard.benchmarks import registry
from leaderboard.judging.models import Evaluation, Verdict
from leaderboard.runs.models import Provider, Run, Trial
from leaderboard.submissions.models import Submission
from leaderboard.work.waking import Task
from tests.leaderboard.conftest import client_of, deliver, team_benchmark
from tests.leaderboard.test_runs import Program
from tests.support.files import team_problems
from tests.support.page_forms import open_form
from tests.support.provider import COST, reply
from tests.support.skilled_models import is_second_try

CHOICES = "benchmark=team&models=openai/gpt-4o%0D%0Aopenai/gpt-4o-mini"
HIDDEN_INPUT = "Hello, World"


def answer(request):
    """The larger model is always right, and the smaller only on team/slug, at its second try."""
    prompt = request.body["messages"][0]["content"]
    row = next(row for row in team_problems() if row["prompt"].strip() in prompt)
    is_right = request.body["model"] == "gpt-4o"
    is_right |= is_second_try(request) and row["task_id"] == "team/slug"
    return reply(row["canonical_solution"] if is_right else "    return 'wrong'\n")


@pytest.fixture
def finish(staff, stranger, pool, provider, work):
    team_benchmark(staff, pool, hides_tests=True, members=[stranger])
    provider.behave = answer

    def run():
        for _ in range(2):
            deliver(Task.ASK_MODEL)
            Run.objects.update(claimable_at=timezone.now())
            work(registry.everything().values())

    return run


def started(user, choices):
    client = client_of(user)
    open_form(client, f"/trials/new/estimate/?{choices}", "Start the trial").send()
    return client, Trial.objects.get().get_absolute_url()


def test_one_form_ends_at_the_report_and_fills_its_owners_board(staff, stranger, finish):
    client, address = started(staff, CHOICES)
    assert "The report will be here" in client.get(address).text
    finish()
    assert "cannot decide between openai/gpt-4o and openai/gpt-4o-mini" in client.get(address).text
    report = client.get(f"{address}report.html?download")
    assert report["Content-Disposition"] == 'attachment; filename="team-report.html"'
    assert f"${3 * COST:.4f}" in report.text
    board = client.get("/?benchmark=team").text
    assert board.count("only you see this row") == 2
    assert "No model is ranked yet" in client_of(stranger).get("/?benchmark=team").text


def test_a_second_try_stands_beside_pass_at_1_and_shows_nobody_else_a_test(staff, finish, provider):
    client, address = started(staff, f"{CHOICES}&second_try=on")
    finish()
    assert {run.status for run in Run.objects.all()} == {"done"}
    again = [str(request.body) for request in provider.requests if is_second_try(request)]
    assert len(again) == 3
    assert any(HIDDEN_INPUT in body for body in again)
    assert not Verdict.objects.filter(withheld_detail__isnull=False).exists()

    first = Submission.objects.get(model__name__icontains="mini", asked__has_key="has_second_try")
    api = Program(staff)
    score = api.get(f"/submissions/{first.key}")["scores"][0]
    assert (score["pass_at_k"], score["pass_after_retry"]) == ({"1": 0}, pytest.approx(1 / 3))
    assert "After a second try" in client.get(first.get_absolute_url()).text
    assert "After a second try" in client.get(f"{address}report.html").text
    assert "second try" not in client.get("/?benchmark=team").text
    second = Submission.objects.get(asked__second_try_of=first.key)
    assert api.send(f"/submissions/{second.key}", "patch", visibility="link").status_code == 409
    assert "See its first tries" in client.get(second.get_absolute_url()).text
    client.post(f"{first.get_absolute_url()}delete/")
    assert "See its first tries" not in client.get(second.get_absolute_url()).text


def test_a_run_whose_answers_get_no_score_pauses_and_keeps_its_second_try(staff, finish):
    started(staff, f"{CHOICES}&second_try=on")
    deliver(Task.ASK_MODEL)
    Evaluation.objects.update(status="failed")
    Run.objects.update(claimable_at=timezone.now())
    finish()
    assert all("have no score" in run.pause_reason for run in Run.objects.all())


def test_only_the_owner_of_hidden_tests_can_allow_a_second_try(stranger, finish):
    type(stranger).objects.update(is_staff=True)
    page = client_of(stranger).get(f"/trials/new/estimate/?{CHOICES}&second_try=on").text
    assert "Only its owner can start such a run" in page
    assert "Start the trial" not in page


def test_its_runs_share_one_cap(staff, finish, provider):
    costly = {"prompt_tokens": 100, "completion_tokens": 50, "cost": 0.02}
    provider.behave = lambda request: reply("pass", usage=costly)
    client, address = started(staff, f"{CHOICES}&cap_usd=0.061")
    Run.objects.update(concurrency=1)
    finish()
    assert len(provider.requests) == 3
    assert "for this trial is reached" in client.get(address).text
    # Half of the trial's replies took $0.06, and one of its runs has none.
    assert all(run.suggested_cap >= 0.15 for run in Run.objects.filter(status="paused"))


def test_the_estimate_warns_of_a_cap_that_only_the_runs_together_reach(staff, provider):
    address = "/trials/new/estimate/?benchmark=humaneval&models=openai/gpt-4o+openai/gpt-4o-mini"
    page = client_of(staff).get(address)
    assert "likely to reach a cap" not in page.text
    costs = [plan.likely.cost_usd for plan in page.context["plans"]]
    cap = (max(costs) + sum(costs)) / 2
    assert "likely to reach a cap" in client_of(staff).get(f"{address}&cap_usd={cap}").text


def test_the_estimate_names_a_model_that_its_provider_does_not_list(staff, provider):
    Provider.objects.update(model_names=["gpt-4o"])
    choices = {"benchmark": "humaneval", "models": "openai/gpt-4o openai/gpt-4p"}
    page = client_of(staff).get("/trials/new/estimate/", choices).text
    assert page.count("does not list") == 1
    assert "does not list gpt-4p" in page


@pytest.mark.parametrize(
    ("models", "fault"),
    [("openai/a", "Name from two to 5"), ("gpt-4o openai/a", "gpt-4o is not PROVIDER/NAME")],
)
def test_a_wrong_list_of_models_is_told_why(staff, provider, models, fault):
    choices = {"benchmark": "humaneval", "models": models}
    assert fault in client_of(staff).get("/trials/new/estimate/", choices).text
