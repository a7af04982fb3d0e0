"""`score` against openai/human-eval, EvalPlus and the floor."""

import gzip
import json
import shutil
import sys
from functools import partial
from pathlib import Path

from evaluator.benchmarks import HUMANEVAL
from evaluator.benchmarks.humaneval_plus import SOURCE
from evaluator.sandbox.pool import usable_cores
from perf.peers import Peers, confined
from perf.timing import MIRROR, MIXED, our_environment, race, score_command, seconds

_PLUS_MODELS = ("gpt-4o-2024-08-06", "claude-sonnet-4-20250514")
# Calls the function on every input, and checks nothing. A call may take 4 s of CPU.
_BARE_CALLS = """
import json, signal
for arguments in json.load(open({inputs!r})):
    signal.setitimer(signal.ITIMER_PROF, 4)
    {entry_point}(*arguments)
"""


def humaneval(folder: Path, runs: int) -> None:
    samples = Path(shutil.copy(MIXED, folder))
    programs: dict[str, None] = {}
    for row in map(json.loads, samples.read_text().splitlines()):
        problem = HUMANEVAL.problems[row["task_id"]]
        tests = f"\n{problem.test}\ncheck({problem.entry_point})"
        programs[problem.prompt + row["completion"] + tests] = None
    peers, environment = Peers(folder), our_environment(folder)
    contenders = {
        "ours": partial(seconds, score_command(samples), environment),
        "ours, --as-submitted": partial(
            seconds, score_command(samples, "--as-submitted"), environment
        ),
        "openai/human-eval": partial(peers.human_eval, samples),
        "floor: fork and the bare tests": _floor(folder, list(programs)),
    }
    race(f"HumanEval, {MIXED.name}", dict(contenders), runs)


def humaneval_plus(folder: Path, runs: int) -> None:
    peers, environment = Peers(folder, evalplus=True), our_environment(folder)
    problems = {
        row["task_id"]: row
        for row in map(
            json.loads, gzip.decompress((MIRROR / SOURCE.place).read_bytes()).splitlines()
        )
    }
    for model in _PLUS_MODELS:
        archive = MIRROR / "JueH-96" / "Code-Quality-HumanEval" / f"{model}.zip"
        results, samples = folder / "results.jsonl", folder / f"{model}.jsonl"
        options = ("--benchmark", "humaneval-plus", "--as-submitted")
        # These first runs fill both tools' caches of expected outputs.
        seconds(score_command(archive, *options, "--out", results), environment)
        rows = [json.loads(line) for line in results.read_text().splitlines()]
        rows.sort(key=lambda row: list(problems).index(row["task_id"]))
        with samples.open("w") as file:
            for row in rows:
                print(json.dumps({key: row[key] for key in ("task_id", "completion")}), file=file)
        if model == _PLUS_MODELS[0]:
            peers.evalplus(samples, usable_cores())

        programs: list[str] = []
        # Longest first, and wrong answers as free: no judge could do better.
        for row in sorted(rows, key=lambda row: -row["cpu_seconds"]):
            if row["verdict"] in ("passed", "timeout"):
                problem = problems[row["task_id"]]
                inputs = folder / f"inputs-{len(programs)}.json"
                inputs.write_text(json.dumps(problem["base_input"] + problem["plus_input"]))
                calls = _BARE_CALLS.format(inputs=str(inputs), entry_point=problem["entry_point"])
                programs.append(problem["prompt"] + row["completion"] + calls)
        contenders = {
            "ours": partial(seconds, score_command(samples, *options), environment),
            f"EvalPlus, --parallel {usable_cores()}": partial(
                peers.evalplus, samples, usable_cores()
            ),
            "EvalPlus, its default of half the cores": partial(
                peers.evalplus, samples, max(1, usable_cores() // 2)
            ),
            "floor: fork and the bare calls": _floor(folder, programs),
        }
        race(f"HumanEval+, {model}", dict(contenders), runs)


def _floor(folder: Path, programs: list[str]) -> "partial[float]":
    (folder / "programs.json").write_text(json.dumps(programs))
    script = shutil.copy(Path(__file__).with_name("floor.py"), folder)
    python = Path(sys.executable).resolve()
    return partial(seconds, confined(folder, python, "-S", script, "programs.json"))
