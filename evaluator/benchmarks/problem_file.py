"""A user's own problems, in HumanEval's format. Their tests are confined like any others."""

import ast
import gzip
import hashlib
import json
import zlib
from pathlib import Path

from evaluator.benchmarks.benchmark import Benchmark, Problem
from evaluator.benchmarks.humaneval import HUMANEVAL, LIMITS, SHA256, script_problem
from evaluator.errors import BadInput

_NEEDED = ("task_id", "prompt", "entry_point", "test")


def load_problem_file(path: str) -> Benchmark:
    try:
        content = Path(path).read_bytes()
        if content.startswith(b"\x1f\x8b"):
            content = gzip.decompress(content)
    except (OSError, EOFError, zlib.error) as error:
        raise BadInput(
            f"{path} cannot be read: {getattr(error, 'strerror', None) or error}."
        ) from error
    digest = hashlib.sha256(content).hexdigest()
    if digest == SHA256:
        return HUMANEVAL
    problems: dict[str, Problem] = {}
    for number, line in enumerate(content.splitlines(), start=1):
        try:
            if line.strip():
                problem = _problem(line)
                if problems.setdefault(problem.task_id, problem) is not problem:
                    raise BadInput(f"{problem.task_id:.60} appears twice. Keep one.")
        except BadInput as fault:
            raise BadInput(f"{path}: Line {number}: {fault}") from None
    if not problems:
        raise BadInput(f"{path} holds no problems.")
    return Benchmark("custom", Path(path).name, digest[:12], lambda: list(problems.values()))


def _problem(line: bytes) -> Problem:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        row = None
    if not isinstance(row, dict) or not all(isinstance(row.get(name), str) for name in _NEEDED):
        raise BadInput(f"each line must be a JSON object with the texts {', '.join(_NEEDED)}.")
    # A fault in the tests would otherwise look like a wrong answer.
    tests = _parse(row["test"])
    if not tests or "check" not in [getattr(node, "name", None) for node in tests.body]:
        raise BadInput('"test" must be Python that defines check(candidate).')
    helpers = next(
        (text for end in ("", "\n    pass") if _parse(text := row["prompt"] + end)), None
    )
    if helpers is None:
        raise BadInput('"prompt" must be Python that ends with a function\'s header or docstring.')
    return script_problem({"canonical_solution": "", **row}, LIMITS, helpers)


def _parse(code: str) -> ast.Module | None:
    try:
        return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
