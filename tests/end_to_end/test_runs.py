"""Runs on a real site, against a mock provider."""

import json
import subprocess
import sys
import time
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from playwright.sync_api import expect

from tests.end_to_end.conftest import JUDGED
from tests.support.api import Api
from tests.support.files import PROJECT
from tests.support.machine import wait_until
from tests.support.provider import COST, KEY, MODELS, error, mock_provider, variables_for
from tests.support.site import ThisStack

pytestmark = pytest.mark.slow
MONTHLY_TOKENS = 30_000


@pytest.fixture(scope="module")
def shared_provider():
    with mock_provider() as running:
        yield running


@pytest.fixture
def provider(shared_provider):
    shared_provider.requests, shared_provider.behave = [], lambda request: None
    shared_provider.answering.set()
    return shared_provider


@pytest.fixture(scope="module")
def site(tmp_path_factory, shared_provider):
    variables = variables_for(shared_provider) | {
        "LEADERBOARD_LEASE_SECONDS": "10",
        "LEADERBOARD_MONTHLY_TOKENS": str(MONTHLY_TOKENS),
    }
    with ThisStack(tmp_path_factory.mktemp("site"), **variables) as running:
        yield running
    assert "Traceback" not in running.output


@pytest.fixture(scope="module")
def api(site):
    made = site.manage("create_token", "admin")
    assert (made.stderr, made.stdout.count("\n")) == ("", 1)
    return Api(site.url, made.stdout.strip())


def start(api, **wanted):
    response = api.http.post("/runs", json={"provider": "openai", "model": MODELS[0], **wanted})
    assert response.status_code == 202, response.text
    return response.json()["id"]


def stopped(api, key):
    def status():
        run = api.http.get(f"/runs/{key}").json()
        return run["status"] not in ("waiting", "running") and run

    return wait_until(status, 90, every=0.1)


def hold_after(provider, count):
    provider.behave = lambda _: (
        provider.answering.clear() if len(provider.requests) > count else None
    )


def test_a_run_goes_from_the_form_to_a_ranked_row(site, api, provider, page):
    page.goto(site.manage("login_link", "admin").stdout.strip())
    page.locator("main button").click()
    page.get_by_role("link", name="Add a model").click()
    page.get_by_role("link", name="Run a model").click()
    page.get_by_label("Provider").select_option("openai")
    page.get_by_label("Model", exact=True).fill(MODELS[0])
    page.get_by_label("Listed on the leaderboard").check()
    page.get_by_role("button", name="See the cost").click()
    expect(page.locator(".lead")).to_contain_text("164 requests to OpenAI, for about $0.7")
    assert provider.requests == []

    hold_after(provider, 50)
    page.get_by_role("button", name="Start the run").click()
    expect(page.locator(".card").first).not_to_contain_text("Replies 0 of")
    wait_until(lambda: not provider.answering.is_set())
    page.get_by_role("button", name="Cancel the run").click()
    expect(page.get_by_text("The run is cancelled.")).to_be_visible()
    page.get_by_role("button", name="Resume").click()  # While four requests are in flight.
    expect(page.get_by_text("Under way")).to_be_visible()
    provider.behave = lambda request: None
    provider.answering.set()
    page.get_by_role("link", name="See its score").click(timeout=JUDGED)
    expect(page.locator("[data-score='humaneval@1'] strong")).to_have_text("50.0", timeout=JUDGED)

    page = page.context.new_page()  # That one reloads itself as further scores come.
    page.goto(site.url + "/?origin=generated_here&columns=cost")
    row = page.locator("tr.entry")
    expect(row).to_contain_text("generated here")
    expect(row).to_contain_text("$0.11")
    [ranked] = api.rows("/leaderboard", origin="generated_here")
    usage = ranked["usage"]
    assert (usage["input_tokens"], usage["output_tokens"]) == (16400, 8200)
    assert usage["cost_usd"] == pytest.approx(164 * COST)
    ahead = [other for other in api.rows("/leaderboard") if other["pass_at_k"]["1"] > 0.5 + 1e-9]
    assert ranked["rank"] == 1 + len(ahead)
    assert provider.numbers_asked == list(range(164))


def test_after_a_kill_only_the_requests_in_flight_are_asked_again(site, api, provider):
    hold_after(provider, 40)
    key = start(api, notes="killed")
    wait_until(
        lambda: (
            len(provider.requests) - api.http.get(f"/runs/{key}").json()["replies"] == 4
            and not provider.answering.is_set()
        )
    )
    time.sleep(0.3)
    stored = api.http.get(f"/runs/{key}").json()["replies"]
    site.kill("--queues=runs")
    provider.behave = lambda request: None
    provider.answering.set()
    run = stopped(api, key)
    assert (run["status"], run["uncertain_requests"]) == ("done", 4)
    answered = {request.number for request in provider.requests[:stored]}
    assert answered.isdisjoint(request.number for request in provider.requests[stored + 4 :])
    assert Counter(Counter(provider.numbers_asked).values()) == {1: 160, 2: 4}


@pytest.mark.production
def test_replies_in_flight_outlive_a_restart_of_postgresql(site, api, provider):
    hold_after(provider, 40)
    key = start(api, notes="restarted", concurrency=16)
    wait_until(
        lambda: len(provider.requests) - api.http.get(f"/runs/{key}").json()["replies"] == 16
    )
    wait_until(lambda: not provider.answering.is_set())
    site.postgresql.crash()
    provider.behave = lambda request: None
    provider.answering.set()
    time.sleep(5)
    site.postgresql.start()
    wait_until(lambda: api.http.get(f"/runs/{key}").is_success)
    assert stopped(api, key)["status"] == "done"
    assert provider.numbers_asked == list(range(164))


@pytest.mark.sweep
def test_the_months_cap_holds_across_concurrent_runs(api, provider):
    unpriced = {"provider": "local", "max_tokens": 50, "concurrency": 16}
    provider.answering.clear()
    with ThreadPoolExecutor() as threads:
        keys = list(threads.map(lambda name: start(api, model=name, **unpriced), "abc"))
    provider.answering.set()

    def with_every_reply_stored():
        """Should a lease run out on a crowded machine, its first holder stores its replies late."""
        found = [stopped(api, key) for key in keys]
        asked = {(request.body["model"], request.number) for request in provider.requests}
        is_settled = not any(run["uncertain_requests"] for run in found)
        return is_settled and sum(run["replies"] for run in found) == len(asked) and found

    runs = wait_until(with_every_reply_stored, 120)
    assert 150 * len(provider.requests) <= MONTHLY_TOKENS
    # Until late replies come they count at their worst, so the runs may have paused early.
    least_done = min(runs, key=lambda run: run["replies"])
    api.http.post(f"/runs/{least_done['id']}/resume").raise_for_status()
    runs = wait_until(with_every_reply_stored, 120)
    spent = 150 * len(provider.requests)
    assert spent == sum(run["spent_tokens"] for run in runs)
    assert MONTHLY_TOKENS - 2000 < spent <= MONTHLY_TOKENS
    assert sum("for a user’s month" in (run["pause_reason"] or "") for run in runs) >= 2


@pytest.mark.sweep
def test_the_command_line_estimates_starts_and_resumes(site, api, provider):
    def humaneval_run(*arguments):
        return subprocess.run(
            [sys.executable, "-m", "evaluator", "run", "--server", site.url, *arguments],
            env=site.environment | {"LEADERBOARD_TOKEN": api.token},
            cwd=PROJECT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )

    wanted = ["--provider", "openai", "--model", MODELS[0], "--max-tokens", "50"]
    assert "164 requests: about $0.1" in humaneval_run(*wanted, "--estimate").stdout
    refused = humaneval_run(*wanted, "--cap-usd", "5000")
    assert refused.returncode == 2
    assert "--cap-usd: The site’s operator allows a run" in refused.stderr
    paused = humaneval_run(*wanted, "--cap-usd", "0.01", "--wait", "--json")
    key = json.loads(paused.stdout)["id"]
    assert (paused.returncode, f"--resume {key}" in paused.stderr) == (3, True)
    done = humaneval_run("--resume", key, "--cap-usd", "1", "--wait")
    assert (done.returncode, "50.0%" in done.stdout, len(provider.requests)) == (0, True, 164)


def test_the_key_is_in_no_file_log_backup_or_other_process(site, api, provider, tmp_path):
    provider.behave = lambda request: error(400, f"Bad: {request.headers['Authorization']}")
    run = stopped(api, start(api, notes="echoed"))
    assert "Bad: Bearer [the key]" in run["pause_reason"]
    assert site.manage("backup", tmp_path / "backup.zip").returncode == 0
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        contents = [backup.read(name) for name in backup.namelist()]
    for path in site.folder.rglob("*"):
        with suppress(OSError):
            contents.append(path.read_bytes())
    assert not any(KEY.encode() in content for content in contents)
    holders = []
    for process in site.processes():
        with suppress(psutil.Error):
            holders += [process.cmdline()] * (KEY in process.environ().values())
    assert holders
    assert all({"--queues=runs", "run_worker"} & set(command) for command in holders)
