"""`humaneval trial`, and `generate --second-try`, against mock models."""

import io
import json
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import pytest

from evaluator.benchmarks import HUMANEVAL
from evaluator.cli.main import main
from evaluator.journal import Journal
from evaluator.providers.named import own_server_named
from evaluator.sandbox.jobs import Limits
from evaluator.trials.judging import results_of
from tests.support.files import PROJECT, jsonl
from tests.support.machine import wait_until
from tests.support.marks import NEEDS_FULL_SANDBOX
from tests.support.provider import error, mock_provider, reply, variables_for
from tests.support.skilled_models import COSTS, FAILS, by_skill, is_second_try
from tests.support.team_project import write_project

pytestmark = pytest.mark.slow
MODELS = [f"--model=openai/{name}" for name in FAILS]


@pytest.fixture
def provider(monkeypatch):
    with mock_provider() as running:
        for name, value in variables_for(running).items():
            monkeypatch.setenv(name, value)
        running.behave = by_skill
        yield running


@pytest.fixture
def trial(tmp_path, capsys, provider):
    def run(*arguments):
        status = main(["trial", *map(str, arguments), "--out", str(tmp_path / "trial"), "--json"])
        printed = capsys.readouterr()
        return status, json.loads(printed.out or "null"), printed.err

    return run


def test_a_killed_trial_resumes_to_the_right_recommendation_and_cost(tmp_path, provider, trial):
    def stall_midway(request):
        if len(provider.requests) == 200:
            provider.answering.clear()
        return by_skill(request)

    def stored():
        return sum(path.read_text().count("\n") for path in tmp_path.glob("*/answers/*/*.jsonl"))

    provider.behave = stall_midway
    command = [sys.executable, "-m", "evaluator", "trial", "humaneval", *MODELS, "--yes"]
    with subprocess.Popen([*command, "--out", tmp_path / "trial"], cwd=PROJECT) as first:
        wait_until(lambda: not provider.answering.is_set() and stored() > 180)
        first.kill()
    provider.answering.set()
    before, provider.behave = stored(), by_skill
    provider.requests = resumed = []

    status, found, _ = trial("humaneval", *MODELS, "--yes")
    assert status == 0
    assert 0 <= len(resumed) - (3 * 164 - before) <= 12  # Some may have been on their way.
    assert (found["problems"], found["recommended"]) == (164, "openai/gpt-4o-mini")
    for row, name in zip(found["models"], FAILS, strict=True):
        assert row["model"] == f"openai/{name}"
        assert row["pass_at_1"] == pytest.approx(1 - sum(map(FAILS[name], range(164))) / 164)
        assert row["cost_usd"] == pytest.approx(164 * COSTS[name])
        assert row["pass_after_retry"] is None
    assert "<h1>Choose openai/gpt-4o-mini" in (tmp_path / "trial/report.html").read_text()


def test_adding_a_model_problems_or_second_tries_pays_for_nothing_twice(provider, trial):
    trial("humaneval", MODELS[0], "--limit=4", "--yes")
    trial("humaneval", MODELS[0], MODELS[2], "--limit=8", "--yes")
    found = trial("humaneval", MODELS[0], MODELS[2], "--limit=8", "--second-try", "--yes")[1]
    scores = [(row["pass_at_1"], row["pass_after_retry"]) for row in found["models"]]
    assert scores == [(7 / 8, 1), (4 / 8, 6 / 8)]
    assert trial("humaneval", MODELS[0], MODELS[2], "--limit=8", "--second-try")[1] == found
    asked = Counter(
        (one.body["model"], one.number, is_second_try(one)) for one in provider.requests
    )
    assert (len(asked), max(asked.values())) == (8 + 8 + 1 + 4, 1)


def test_it_says_what_goes_where_and_sends_nothing_without_a_yes(provider, trial, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n"))
    status, _, said = trial("humaneval", *MODELS, "--limit=4")
    assert "4 prompts to openai/gpt-4o at 127.0.0.1, for about $0.017" in said
    assert (status, provider.requests) == (2, [])


def test_one_cap_holds_all_the_models_over_all_the_runs(provider, trial):
    arguments = ["humaneval", MODELS[0], MODELS[1], "--limit=20", "--max-tokens=200", "--yes"]
    for _ in range(2):
        status, _, said = trial(*arguments, "--cap=0.03")
        assert (status, "The cap of $0.030 is reached" in said) == (3, True)
        assert sum(COSTS[request.body["model"]] for request in provider.requests) <= 0.03
    assert trial(*arguments, "--cap=1")[1]["problems"] == 20
    assert len(provider.requests) == 40


def test_a_model_that_cannot_be_asked_is_left_out_and_does_not_score_zero(provider, trial):
    provider.behave = lambda request: (
        by_skill(request) if request.body["model"] in FAILS else error(404, "No such model.")
    )
    status, found, said = trial("humaneval", MODELS[0], "--model=openai/typo", "--limit=4", "-y")
    assert status == 3
    assert [row["model"] for row in found["models"]] == ["openai/gpt-4o"]
    assert "No such model" in said
    assert "openai/typo is left out" in found["warnings"][0]


def test_a_verdict_from_the_journal_keeps_its_time_and_memory(tmp_path, pool):
    rows = [{"task_id": "HumanEval/53", "completion": "    return x - y\n"}]
    first, again = (
        results_of(rows, HUMANEVAL, pool, Journal(tmp_path / "journal")) for _ in range(2)
    )
    assert again["HumanEval/53"].row == first["HumanEval/53"].row


def test_a_time_out_by_the_wall_clock_is_not_kept_for_the_next_run(tmp_path, pool):
    hurried = replace(HUMANEVAL.problems["HumanEval/53"], limits=Limits(3, wall_seconds=0.1))
    rows = [{"task_id": hurried.task_id, "completion": "    import time; time.sleep(60)\n"}]
    journal = Journal(tmp_path / "journal")
    results = results_of(rows, HUMANEVAL.with_problems([hurried]), pool, journal)
    assert results[hurried.task_id].verdict == "timeout"
    assert journal.items() == []


def test_a_usual_key_goes_only_to_its_own_provider(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "own")
    server = own_server_named("anthropic")
    assert (server.url.host, server.key) == ("api.anthropic.com", "own")
    monkeypatch.setenv("LEADERBOARD_PROVIDER_ANTHROPIC_URL", "http://127.0.0.1:9/v1")
    assert own_server_named("anthropic").key == ""


@NEEDS_FULL_SANDBOX
def test_a_project_is_built_once_and_only_a_changed_prompt_is_asked_anew(tmp_path, provider, trial):
    provider.behave = lambda request: reply("    return _rounded(net * 1.2)\n")
    top = write_project(tmp_path)  # The trial's folder is inside it.
    found = trial(top, "--model=local/one", "--yes")[1]
    assert (found["problems"], found["models"][0]["pass_at_1"]) == (3, 1 / 3)
    assert "_rounded(net" not in (tmp_path / "trial/report.html").read_text()

    prices = top / "src/shop/prices.py"
    prices.write_text(prices.read_text().replace("The price of all of it", "The sum"))
    status, found, _ = trial(top, "--model=local/one", "--price=local/one=1,2")  # It asks nothing.
    assert (status, found["models"][0]["cost_usd"]) == (0, pytest.approx(3 * 0.0002))
    (tmp_path / "trial/problems.jsonl").unlink()
    assert "were asked before" in trial(top, "--model=local/one", "--yes")[2]
    assert all("The sum" in str(request.body) for request in provider.requests[3:])
    assert 3 < len(provider.requests) < 6


def test_compare_names_models_shows_cost_and_judges_no_result_again(tmp_path, trial, capsys):
    trial("humaneval", MODELS[0], MODELS[2], "--limit=4", "--yes")
    files = sorted(tmp_path.glob("trial/results/*/humaneval.jsonl"))
    # If it were judged again, this would fail.
    files[1].write_text(files[1].read_text().replace("return", "raise"))
    assert main(["compare", *map(str, files), "--table=markdown"]) == 0
    heading, _, _, row = capsys.readouterr().out.splitlines()[:4]
    assert heading.endswith("| Cost a reply | Seconds a reply |")
    assert row.startswith("| gpt-4o | 75.0 |")
    assert r"| \$0.0035 |" in row


def test_generate_keeps_its_second_tries_apart_from_pass_at_1(tmp_path, provider, capsys):
    out = tmp_path / "answers.jsonl"
    command = ["generate", f"--base-url={provider.url}", "--model=gpt-4.1-nano", f"--out={out}"]
    for _ in range(2):
        assert main([*command, "--limit=4", "--second-try"]) == 0
        assert "pass@1 50.0% after a second try 75.0%" in " ".join(capsys.readouterr().out.split())
    assert len(provider.requests) == 4 + 2
    assert "Returned: 'wrong'" in provider.requests[-1].body["messages"][0]["content"]
    assert main(["score", str(tmp_path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["samples"] == 4


def test_generate_says_so_if_no_reply_can_have_a_second_try(tmp_path, provider, capsys):
    provider.behave = lambda request: reply("    return 1\n")
    usual = {"prompt": "def f():\n", "entry_point": "f", "test": "def check(f): assert f() == 1"}
    faulty = usual | {"task_id": "faulty", "canonical_solution": "    return 2\n"}
    sound = usual | {"task_id": "sound", "canonical_solution": "    return 1\n"}
    (problems := tmp_path / "problems.jsonl").write_bytes(jsonl([faulty, sound]))
    command = ["generate", f"--base-url={provider.url}", "--model=m", f"--out={tmp_path / 'out'}"]
    assert main([*command, f"--problem-file={problems}", "--limit=1", "--second-try"]) == 2
    assert "only problems that were left out" in capsys.readouterr().err
