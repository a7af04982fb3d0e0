"""Programs against a running site: `humaneval submit`, and Schemathesis."""

import json
import os
import re
import subprocess
import sys

import pytest

from tests.evaluator.test_other_systems import humaneval as on_another_system
from tests.support.api import Api
from tests.support.files import PROJECT, answers, jsonl
from tests.support.servers import free_port


@pytest.fixture(scope="module")
def api(site):
    return Api(site.url, *site.tokens("ada"))


@pytest.fixture
def submit(site, api, tmp_path):
    def run(content, *options, token=api.token, server=site.url):
        path = tmp_path / "my-model.jsonl"
        path = content if isinstance(content, os.PathLike) else (path.write_bytes(content), path)[1]
        return subprocess.run(
            [sys.executable, "-m", "evaluator", "submit", path, "--server", server, *options],
            env={**os.environ, "LEADERBOARD_TOKEN": token},
            cwd=PROJECT,
            capture_output=True,
            text=True,
        )

    return run


@pytest.mark.slow
def test_a_ci_job_is_gated_on_the_score(submit, api):
    content = jsonl(answers(range(123)))
    below = submit(content, "--wait", "--fail-under", "0.8")
    assert (below.returncode, "pass@1 is 0.7500" in below.stderr) == (1, True)
    assert "Submitted my-model (private)" in below.stdout
    above = submit(content, "--fail-under", "0.75", "--json")
    assert (above.returncode, json.loads(above.stdout)["pass_at_k"]) == (0, {"1": 0.75})
    assert "submitted this file before" in above.stderr


@pytest.mark.slow
def test_a_folder_is_sent_without_what_else_lies_in_it(submit, api, tmp_path):
    (folder := tmp_path / "run").mkdir()
    (folder / "HumanEval_53.py").write_text("    return x + y\n")
    (folder / "weights.bin").write_bytes(os.urandom(2**21))
    done = submit(folder, "--fail-under", "0.5", "--model", "Folder", "--visibility", "link")
    assert (done.returncode, "lacks some problems" in done.stderr) == (1, True)
    assert api.rows("/submissions")[0]["visibility"] == "link"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "options", "status", "message"),
    [
        (b"{oops\n", [], 2, "my-model.jsonl: Line 1"),
        (b"", [], 2, "That file is empty"),
        (b"x", ["--temperature", "99"], 2, "temperature: "),
        (b"x", ["--benchmark", "other"], 2, "Choose one of humaneval, "),
        (jsonl(answers({}, [1])), ["--wait", "--benchmark", "humaneval-plus"], 3, "cannot judge"),
    ],
)
def test_each_failure_has_its_cause_and_exit_status(submit, content, options, status, message):
    done = submit(content, *options)
    assert (done.returncode, message in done.stderr) == (status, True), done.stderr


@pytest.mark.slow
def test_a_wrong_token_or_server_is_named(submit):
    assert "Set LEADERBOARD_TOKEN" in submit(b"x", token="").stderr
    assert "token is not valid" in submit(b"x", token="hel_wrong").stderr
    down = submit(b"x", server=f"http://127.0.0.1:{free_port()}")
    assert (down.returncode, "cannot be reached" in down.stderr) == (3, True)


@pytest.mark.parametrize(
    "examples",
    [pytest.param(12, marks=pytest.mark.slow), pytest.param(300, marks=pytest.mark.sweep)],
)
def test_schemathesis_finds_no_fault(site, api, tmp_path, examples):
    keys = [
        api.submit(jsonl(answers({0}, [0]) * n), model=f"n{n}") for n in (examples, examples + 1)
    ]
    for key in keys:
        api.wait_until_done(key)
    # Most requests name a real submission, so that they get past the 404.
    (tmp_path / "schemathesis.toml").write_text(
        f"[dictionaries.keys]\nvalues = {json.dumps(keys)}\n"
        '[dictionaries.tasks]\nvalues = ["0", "HumanEval_163", "164"]\n[parameters]\n'
        'task_id = { dictionary = "tasks", probability = 0.8 }\n'
        'id = { dictionary = "keys", probability = 0.8 }\n'
        '[[operations]]\ninclude-method = "DELETE"\nparameters = { id = "none" }\n'
    )
    checks = "not_a_server_error,content_type_conformance,response_schema_conformance"
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{site.url}/api/v1/openapi.json"]
    command += ["--header", f"Authorization: Bearer {api.token}", "--checks", checks]
    command += ["--seed", "1", "--max-examples", str(examples), "--generation-database", "none"]
    # It discards each path parameter with a slash that it makes up, and then calls itself slow.
    command += ["--phases", "coverage,fuzzing", "--suppress-health-check", "filter_too_much"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "passed" in done.stdout) == (0, True), done.stdout + done.stderr


@pytest.mark.slow
def test_from_another_system_a_file_is_sent_and_then_serves_as_a_baseline(
    site, tmp_path, monkeypatch
):
    monkeypatch.setenv("LEADERBOARD_SERVER", site.url)
    monkeypatch.setenv("LEADERBOARD_TOKEN", site.tokens("elsewhere")[0])
    (samples := tmp_path / "samples.jsonl").write_bytes(jsonl(answers(range(9), range(9))))
    status, said = on_another_system("submit", samples, "--wait")
    assert status == 0, said
    address = re.search(r"http\S+/submissions/\w+", said)[0]
    rows = [{"task_id": f"HumanEval/{number}", "passed": number == 0} for number in range(9)]
    (results := tmp_path / "results.jsonl").write_bytes(jsonl(rows))
    status, said = on_another_system("compare", address, results, "--fail-if-worse")
    assert (status, "It lost 8 problems: HumanEval/1, " in said) == (1, True), said
