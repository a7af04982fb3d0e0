"""A site that a release's own code filled, taken over by this version."""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from tests.releases import make
from tests.releases.test_releases import assert_whole
from tests.support.files import PROJECT, jsonl
from tests.support.provider import MODELS, mock_provider
from tests.support.servers import PostgreSQL
from tests.support.site import Site
from tests.support.team_project import write_project

pytestmark = pytest.mark.sweep
_COMMITS = {"1.0.0": "77eb4b7", "1.1.0": "3a30975"}
# What a visitor is shown while every score waits to be judged again, with no worker running.
_BOARD_WHILE_WAITING = """
from django.test import Client
from leaderboard.judging.models import Evaluation
from leaderboard.maintenance.sweeper import sweep
sweep()
assert Evaluation.objects.filter(is_rejudge=True, status="waiting", benchmark="team").exists()
headers = {{"Authorization": "Bearer {token}", "Host": "localhost"}}
print(Client().get("/api/v1/leaderboard?benchmark=team", headers=headers).text)
"""


def checkout(commit, folder):
    archive = subprocess.run(["git", "archive", commit], cwd=PROJECT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs the commit {commit} in git's history")
    folder.mkdir()
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    return folder


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
@pytest.mark.parametrize("version", _COMMITS)
def test_nothing_is_lost_in_place_or_from_a_backup(version, database, tmp_path):
    code = checkout(_COMMITS[version], tmp_path / "code")
    with ExitStack() as stack:
        server = database == "postgresql" and stack.enter_context(closing(PostgreSQL()))

        def site_in(name, command=None, **how):
            (tmp_path / name).mkdir()
            variables = {"DATABASE_URL": server.new_database(**how)} if server else {}
            return Site(tmp_path / name, command=command, LEADERBOARD_REVIEW="0", **variables)

        # In its own folder, since Celery puts the current one first on Python's path.
        old = site_in("old", ["env", f"--chdir={code}", sys.executable, "manage.py"])
        known = make.fill(old, tmp_path)
        # Copied before the old version starts, and finishes the judging that is under way.
        upgraded = site_in("upgraded", copy_of="site0")
        shutil.copytree(old.home, upgraded.home)
        make.write_expected(old, known, tmp_path)

        assert upgraded.manage("prepare").returncode == 0
        script = _BOARD_WHILE_WAITING.format(token=known["tokens"]["staff"])
        shown = upgraded.manage("shell", "-v0", "-c", script)
        assert shown.returncode == 0, shown.stderr
        assert [row["model"] for row in json.loads(shown.stdout)["rows"]] == ["Team model"]
        with upgraded:
            assert_whole(upgraded, tmp_path)

        restored = site_in("restored")
        assert restored.manage("restore", tmp_path / "backup.zip").returncode == 0
        with restored:
            assert_whole(restored, tmp_path)


@pytest.mark.parametrize("version", _COMMITS)
def test_the_files_that_its_commands_wrote_still_read(version, tmp_path):
    code = checkout(_COMMITS[version], tmp_path / "code")

    def run(folder, *arguments):
        command = [sys.executable, "-m", "evaluator", *map(str, arguments)]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def score(folder, *arguments):
        return json.loads(run(folder, "score", *arguments, "--json"))["pass_at_k"]

    generated, results, built = (tmp_path / f"{name}.jsonl" for name in ("g", "r", "b"))
    with mock_provider() as provider:
        asking = ("--base-url", provider.url, "--model", MODELS[0], "--limit", 9)
        run(code, "generate", *asking, "--out", generated)
    earlier = score(code, generated, "--out", results)
    assert score(PROJECT, generated) == earlier
    assert score(PROJECT, results) == earlier
    assert f"{earlier['1']:.1%}" in run(PROJECT, "compare", "--results", results, results)
    team = (code / "examples/team-samples.jsonl", "--problem_file")
    assert score(PROJECT, *team, code / "examples/team-problems.jsonl") == {"1": 2 / 3}
    if version != "1.0.0":  # It had no `build`.
        write_project(tmp_path / "project")
        run(code, "build", tmp_path / "project", "--out", built)
        rows = [row for row in map(json.loads, built.read_text().splitlines()) if "task_id" in row]
        right = [
            {"task_id": row["task_id"], "completion": row["canonical_solution"]} for row in rows
        ]
        generated.write_bytes(jsonl(right))
        assert score(PROJECT, generated, "--problem-file", built) == {"1": 1}
