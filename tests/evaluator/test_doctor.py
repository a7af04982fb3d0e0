import json
import os
import shutil
import subprocess
import sys

from tests.support.files import PROJECT
from tests.support.machine import without_confinement


def evaluator(tmp_path, *arguments, start=("-m", "evaluator"), **options):
    # With no compiler, whose cache would take long to fill. Python needs ldconfig.
    (tools := tmp_path / "bin").mkdir()
    if bubblewrap := shutil.which("bwrap"):
        (tools / "bwrap").symlink_to(bubblewrap)
    environment = {**os.environ, "LEADERBOARD_HOME": str(tmp_path), "PATH": f"{tools}:/sbin"}
    command = [sys.executable, *start, *arguments]
    return subprocess.run(
        command, cwd=PROJECT, env=environment, capture_output=True, text=True, **options
    )


def test_missing_data_is_named_and_does_not_stop_judging(tmp_path):
    done = evaluator(tmp_path, "doctor", "--json")
    report = json.loads(done.stdout)
    checks = {each["name"]: each for each in report["checks"]}
    assert (done.returncode, report["can_judge"], checks["humaneval"]["ok"]) == (0, True, True)
    assert not checks["humaneval-plus"]["ok"]
    assert "LEADERBOARD_MIRROR" in checks["humaneval-plus"]["note"]
    assert (checks["go"]["ok"], "apt install golang-go" in checks["go"]["note"]) == (False, True)


def test_a_machine_that_cannot_confine_is_told_both_remedies(tmp_path):
    done = evaluator(tmp_path, "doctor", preexec_fn=without_confinement)
    assert done.returncode == 3
    assert "NO  landlock" in done.stdout
    assert "NO  bubblewrap" in done.stdout


def test_scoring_without_the_data_says_how_to_add_it(tmp_path):
    example = "examples/granite-4.0-350m.jsonl"
    done = evaluator(tmp_path, "score", example, "--benchmark", "humaneval-plus")
    assert (done.returncode, done.stderr.count("\n")) == (3, 1)
    assert "HumanEval+ could not be fetched" in done.stderr


def doctor_without(tmp_path, *names):
    code = f"import os; from evaluator.cli.main import main; [vars(os).pop(n, 0) for n in {names}]"
    return evaluator(tmp_path, "doctor", start=("-c", f"{code}; exit(main())"))


def test_a_python_built_as_condas_is_can_judge(tmp_path):
    done = doctor_without(tmp_path, "memfd_create", "pidfd_open")
    assert (done.returncode, done.stderr) == (0, "")


def test_an_unforeseen_fault_at_start_is_a_refusal_with_its_cause(tmp_path):
    done = doctor_without(tmp_path, "O_PATH")
    assert (done.returncode, "no attribute 'O_PATH'" in done.stdout) == (3, True), done.stderr
