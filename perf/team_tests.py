"""Problems with pytest's tests, against starting pytest once for each sample."""

import json
import shlex
import sys
from pathlib import Path

from evaluator.sandbox.pool import usable_cores
from perf.peers import confined
from perf.timing import our_environment, race, score_command, seconds
from tests.support import team_cases
from tests.support.files import jsonl

# Of each answer. Each copy differs, so that no verdict is reused.
_COPIES = 10


def against_pytest(folder: Path, runs: int) -> None:
    problems = {row["task_id"]: row for row in team_cases.problem_rows()}
    samples = [
        row | {"completion": f"    copy_number = {number}\n{row['completion']}"}
        for row in team_cases.sample_rows()
        for number in range(_COPIES)
    ]
    (problem_file := folder / "problems.jsonl").write_bytes(jsonl(problems.values()))
    (samples_file := folder / "samples.jsonl").write_bytes(jsonl(samples))
    for number, sample in enumerate(samples):
        _write_for_pytest(folder / "plain" / str(number), problems[sample["task_id"]], sample)
    results = folder / "results.jsonl"
    ours = score_command(samples_file, "--problem-file", problem_file, "--out", results)
    race(
        f"{len(samples)} distinct samples of {len(problems)} problems, half of them right",
        {
            "score, with its self-tests and vetting": lambda: seconds(
                ours, our_environment(folder)
            ),
            "pytest for each, one on each core": lambda: seconds(_plain_pytest(folder / "plain")),
        },
        runs,
    )
    passed = [json.loads(line)["passed"] for line in results.read_text().splitlines()]
    differ = sum(own != (folder / f"plain/{at}/passed").exists() for at, own in enumerate(passed))
    print(f"  {differ} verdicts differ")


def _write_for_pytest(folder: Path, problem: dict[str, str], sample: dict[str, str]) -> None:
    tests = problem["test"]
    if "def check" in tests:
        tests += f"\ndef test_check(): check({problem['entry_point']})"
    files = {"test_answer.py": f"{problem['prompt']}{sample['completion']}\n{tests}"}
    for path, content in (files | dict(problem.get("files", {}))).items():  # type: ignore[arg-type]
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(content)


def _plain_pytest(folder: Path) -> list[str]:
    """With no plug-ins, and all in one bubblewrap, whose start is then no part of their cost."""
    one = f"cd {{}} && {shlex.quote(sys.executable)} -m pytest -q && touch passed; true"
    script = f"ls | xargs -P {usable_cores()} -I {{}} sh -c {shlex.quote(one)}"
    return confined(folder, "sh", "-c", script, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
