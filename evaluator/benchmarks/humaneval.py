"""OpenAI's HumanEval, from the data file inside the `human-eval` package."""

import gzip
import hashlib
import json
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from functools import partial

from evaluator.benchmarks import notes
from evaluator.benchmarks.benchmark import Benchmark
from evaluator.benchmarks.problem import Problem
from evaluator.benchmarks.shapes import FUNCTION
from evaluator.errors import DataUnavailable
from evaluator.sandbox.jobs import Limits, Suite, script_tests
from evaluator.sandbox.runtime import package_folder

SHA256 = "1d49078ba3e2b196b9344535bef34a43021f038fad9561d6ee7c53450609a6a2"
LIMITS = Limits(cpu_seconds=3, wall_seconds=15)
# By a problem's number, where right answers need more time than the official limit gives. Real ones
# take up to 0.5 s on problem 75, and up to 33 s on 129, where they search every path.
_CPU_SECONDS = {75: 10, 129: 150}
_REMEDY = "Run `pip install --force-reinstall --no-deps human-eval==1.0.3`."


def _load() -> list[Problem]:
    path = package_folder("human_eval") / "data" / "HumanEval.jsonl.gz"
    try:
        content = gzip.decompress(path.read_bytes())
    except (OSError, EOFError) as error:
        raise DataUnavailable(f"{path} cannot be read ({error}). {_REMEDY}") from error
    if hashlib.sha256(content).hexdigest() != SHA256:
        raise DataUnavailable(f"{path} does not hold the official problems. {_REMEDY}")
    problems = (script_problem(json.loads(line), LIMITS) for line in content.splitlines())
    return [
        replace(
            with_enough_time(problem, number),
            topic=notes.TOPICS[number],
            erratum=notes.ERRATA.get(problem.task_id, ""),
        )
        for number, problem in enumerate(problems)
    ]


def with_enough_time(problem: Problem, number: int) -> Problem:
    """Return it with a limit so far above its right answers that no machine's speed decides."""
    if number not in _CPU_SECONDS:
        return problem
    seconds = _CPU_SECONDS[number]
    limits = Limits(cpu_seconds=seconds, wall_seconds=max(seconds, LIMITS.wall_seconds))
    return replace(problem, limits=limits, official_limits=problem.limits)


def script_problem(
    row: Mapping[str, str],
    limits: Limits,
    helpers: str | None = None,
    script: str | None = None,
) -> Problem:
    """Return a problem from a row in HumanEval's format.

    `helpers` is the prompt and `script` the tests, each where it needs a change to be run.
    """
    prompt, entry_point, test = row["prompt"], row["entry_point"], row["test"]
    parts = (entry_point, script or test, helpers or prompt)
    key = hashlib.sha256(json.dumps(parts).encode()).hexdigest()
    return Problem(
        task_id=row["task_id"],
        prompt=prompt,
        entry_point=entry_point,
        reference=row["canonical_solution"],
        test=test,
        suite=Suite(key, partial(script_tests, *parts)),
        limits=limits,
        shape=FUNCTION,
    )


HUMANEVAL = Benchmark(
    "humaneval",
    "HumanEval",
    SHA256[:12],
    _load,
    family="humaneval",
    has_model_labelled_topics=True,
    about="HumanEval is 164 short Python functions to finish, by OpenAI (MIT).",
    published_on=date(2021, 7, 7),
)
