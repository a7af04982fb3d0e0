"""Samples files: small ones made here, and the real ones in the reference data."""

import ast
import json
from pathlib import Path

import pytest

from evaluator.benchmarks import HUMANEVAL
from tests.reference import pinned

PROJECT = Path(__file__).resolve().parents[2]
WRONG = "    return 'wrong'\n"
NEEDS_REFERENCE_DATA = "needs the reference data: run `make reference-data`"
NEEDS_UNPINNED_DATA = "needs a mirror that has the folder humaneval-v"


def reference_data(place):
    if not (path := pinned.FOLDER / place).exists():
        is_pinned = not place.startswith("humaneval-v")
        pytest.skip(NEEDS_REFERENCE_DATA if is_pinned else NEEDS_UNPINNED_DATA)
    return path


def real_file(name):
    return reference_data(pinned.source_of(pinned.entry_named(name)).place)


def expected(name):
    return json.loads((pinned.EXPECTED / f"{name}.json").read_text())


def cases(name):
    lines = (PROJECT / "tests" / "data" / f"{name}.jsonl").read_text().splitlines()
    return [pytest.param(case, id=case["name"]) for case in map(json.loads, lines)]


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def team_problems():
    return _example_rows("team-problems.jsonl")


def team_samples():
    return _example_rows("team-samples.jsonl")


def _example_rows(name):
    return [json.loads(line) for line in (PROJECT / "examples" / name).read_text().splitlines()]


def answers(solved, problems=range(164)):
    """Rows with the reference solution for the problems in `solved`, and a wrong one otherwise."""
    return [
        {
            "task_id": f"HumanEval/{number}",
            "completion": HUMANEVAL.problems[f"HumanEval/{number}"].reference
            if number in solved
            else WRONG,
        }
        for number in problems
    ]


def renamed_references():
    """Each reference as a whole function, with other names, another layout and a comment."""
    rows = []
    for problem in HUMANEVAL.problems.values():
        module = ast.parse(problem.prompt + problem.reference)
        function = next(n for n in module.body if getattr(n, "name", "") == problem.entry_point)
        nodes = list(ast.walk(function))
        own = {node.arg for node in nodes if isinstance(node, ast.arg)}
        own |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        for node in nodes:
            for field in ("id", "arg"):
                if getattr(node, field, None) in own and not isinstance(node, ast.keyword):
                    setattr(node, field, f"my_{getattr(node, field)}")
        rows.append(
            {"task_id": problem.task_id, "completion": f"# Mine.\n{ast.unparse(function)}\n"}
        )
    return rows


def own_answers(solved, author):
    """As `answers`, but with every statement unlike anyone else's, so that they are not flagged."""

    class OwnWay(ast.NodeTransformer):
        def visit_Name(self, node):
            if not isinstance(node.ctx, ast.Load):
                return node
            pair = ast.Tuple([node, ast.Constant(author)], ast.Load())
            return ast.Subscript(pair, ast.Constant(0), ast.Load())

    rows = []
    for row in answers(solved):
        problem = HUMANEVAL.problems[row["task_id"]]
        tree = OwnWay().visit(ast.parse(problem.prompt + row["completion"]))
        rows.append(row | {"completion": ast.unparse(tree)})
    return rows
