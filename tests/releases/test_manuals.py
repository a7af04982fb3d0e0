"""A program that follows a released manual still works. If this fails, mend the product."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from leaderboard.configuration.table import SETTINGS
from tests.releases import manual
from tests.support.api import Api
from tests.support.files import PROJECT, answers, jsonl
from tests.support.machine import wait_until
from tests.support.provider import KEY, mock_provider, variables_for
from tests.support.site import Site
from tests.support.team_project import write_project

MANUALS = [json.loads(path.read_text()) for path in Path(__file__).parent.glob("*/manual.json")]
# These run for ever, download, take minutes or need a new site. Other tests run them.
ONLY_PARSED = {"serve", "web", "worker", "sweeper", "import_humaneval_v", "fetch_catalogue"}
ONLY_PARSED |= {"--all-measures", "restore", "export_site"}
STARTS = {
    "humaneval": [sys.executable, "-m", "evaluator"],
    "manage.py": [sys.executable, str(PROJECT / "manage.py")],
    "curl": ["curl", "--silent", "--show-error", "--fail"],
}
# The files that examples expect their reader to have.
READERS_FILES = ("samples", "baseline", "new", "step-100", "step-200", "step-300")


def released(kind):
    return sorted({example for shown in MANUALS for example in shown[kind]})


class Reader:
    """Someone with a site, a model's server and a scored submission, who follows the manual."""

    def __init__(self, site, provider):
        self.site, self.provider = site, provider
        self.api = Api(site.url, *site.tokens("staff"))
        self.keys = [
            self.api.submit(jsonl(answers(range(count))), series="Run", step=count)
            for count in (150, 160)
        ]
        self.status, _ = map(self.api.wait_until_done, self.keys)

    def in_own_words(self, word, folder):
        """Return a word of an example with this reader's addresses and names in it."""
        for theirs, ours in {
            r"http://(127.0.0.1:8080|localhost:11434)/v1": self.provider.url,
            r"http://127.0.0.1:8000\b|https://board.example.org": self.site.url,
            r"\$LEADERBOARD_TOKEN": self.api.token,
            r"\$\(date \+%F\)": "today",
            r"^~": str(folder),
            r"^USERNAME$": "staff",
            r"/ID$": f"/{self.keys[0]}",
            r"^(path/to/project|path/to/repo|toolz-1.2.0|tinydb-4.9.0)$": "project",
        }.items():
            word = re.sub(theirs, ours, word)
        assert "://" not in word or word.startswith((self.site.url, self.provider.url))
        return word

    def run(self, variables, program, arguments, folder):
        environment = self.site.environment | {
            "LEADERBOARD_TOKEN": self.api.token,
            "PYTHONPATH": str(PROJECT),
            **{name: self.in_own_words(value, folder) for name, value in variables.items()},
        }
        command = STARTS[program] + [self.in_own_words(word, folder) for word in arguments]
        if arguments[0] == "trial":  # Its reader would answer its question at a terminal.
            command.append("--yes")
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, (arguments, done.stderr)
        return done.stdout


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    with mock_provider() as provider:
        variables = {
            "LEADERBOARD_PROVIDER_ANTHROPIC_URL": provider.url,
            "LEADERBOARD_PROVIDER_ANTHROPIC_KEY": KEY,
            **variables_for(provider),
        }
        with Site(tmp_path_factory.mktemp("site"), **variables) as site:
            yield Reader(site, provider)


@pytest.mark.slow
@pytest.mark.parametrize("code", released("python"), ids=len)
def test_its_python_prints_what_it_says(code):
    done = subprocess.run([sys.executable, "-c", code], cwd=PROJECT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines() == manual.printed_by(code)


def test_its_commands_options_and_settings_are_still_there():
    for session in released("sessions"):
        for _, program, arguments in manual.commands_in(session):
            manual.parse(program, arguments)
    assert set(released("options")) - manual.options_today() == set()
    # These two are patterns, in which NAME stands for a provider.
    patterns = {"LEADERBOARD_PROVIDER_NAME_URL", "LEADERBOARD_PROVIDER_NAME_KEY"}
    assert set(released("settings")) - SETTINGS.keys() == patterns


@pytest.mark.slow
@pytest.mark.embedded
@pytest.mark.parametrize("session", released("sessions"), ids=len)
def test_its_commands_work_and_give_the_scores_shown(session, reader, tmp_path, request):
    shutil.copytree(PROJECT / "examples", tmp_path / "examples")
    write_project(tmp_path / "project")
    for name in READERS_FILES:
        (tmp_path / f"{name}.jsonl").write_bytes(jsonl(answers(range(140))))
    printed = ""
    for variables, program, arguments in manual.commands_in(session):
        if any("-x-" in word for word in arguments):  # HumanEval-X's problems are not shipped.
            variables["LEADERBOARD_MIRROR"] = os.fspath(request.getfixturevalue("mirror"))
        if ONLY_PARSED.isdisjoint(arguments):
            printed += reader.run(variables, program, arguments, tmp_path)
    scores = re.findall(r"^  pass@.*", session, re.MULTILINE)
    assert [line for line in scores if line not in printed] == []


@pytest.mark.slow
@pytest.mark.embedded
def test_its_routes_answer(reader):
    http, [first, second] = reader.api.http, reader.keys
    wanted = {"provider": "anthropic", "model": "small", "max_tokens": 50}
    run = http.post("/runs", json=wanted).raise_for_status().json()["id"]
    spare = reader.api.submit(jsonl(answers({1}, [1])))
    reader.api.wait_until_done(spare)
    ours = {
        "s=ID&s=ID": f"s={first}&s={second}",
        "TASK_ID": "HumanEval/0",
        "NAME": "humaneval",
        "SLUG": "gpt-4o",
        "submissions/ID": f"submissions/{spare}",
        "series/ID": f"series/{reader.status['series']['id']}",
        "runs/ID": f"runs/{run}",
    }
    wait_until(lambda: http.get(f"/runs/{run}").json()["status"] == "done")
    # Other routes say 200. A submission can still be cancelled, since it waits for HumanEval+.
    statuses = {"POST /runs": 202, "POST /submissions": 202, "DELETE /submissions/ID": 204}
    statuses |= {f"POST /runs/ID/{action}": 409 for action in ("cancel", "resume", "judge")}
    bodies = {
        "POST /runs": {"json": wanted},
        "POST /runs/estimate": {"json": wanted},
        "POST /submissions": {"files": {"file": jsonl(answers({2}, [2]))}},
        "PATCH /submissions/ID": {"json": {"visibility": "link"}},
    }
    for route in sorted(released("routes"), key=lambda route: route.startswith("DELETE")):
        method, path = route.split()
        for theirs, own in ours.items():
            path = path.replace(theirs, own)
        response = http.request(method, path, **bodies.get(route, {}))
        assert response.status_code == statuses.get(route, 200), (route, response.text)
