"""`humaneval build PROJECT...`."""

import argparse
import json
import time
from dataclasses import asdict
from pathlib import Path

from evaluator.cli.building import add_project_options, build_projects, summary_of
from evaluator.errors import BadInput, as_bad_input
from evaluator.home import write_atomically
from evaluator.journal import Journal
from evaluator.projects.building import Built
from evaluator.sandbox.selftest import open_pool
from evaluator.text import printable


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("projects", nargs="+", metavar="PROJECT", type=Path, help="its top folder")
    add("--out", "-o", required=True, metavar="PROBLEMS.jsonl", type=Path)
    add_project_options(parser)
    add("--json", action="store_true", help="print one JSON object, with every function's fate")


def run(options: argparse.Namespace) -> int:
    started, out = time.monotonic(), options.out
    if out.is_dir() or not out.parent.is_dir():
        raise BadInput(f"--out {out} must be a file in a folder that exists.")
    with open_pool(options.workers, numpy=False) as pool:
        journal = Journal(out.with_name(f".{out.name}.progress"))
        built = build_projects(options.projects, options, pool, journal)
    if built.rows:
        with as_bad_input(f"--out {out} cannot be written"):
            write_atomically(out, built.as_file())
    journal.path.unlink(missing_ok=True)
    if options.json:
        print(json.dumps(_as_json(built) | {"seconds": round(time.monotonic() - started, 1)}))
    else:
        print("\n".join(map(printable, summary_of(built, started))))
    if not built.rows:
        raise BadInput("No function makes a sound problem, so no file was written.")
    if not options.json:
        print(printable(f"{out} holds all of the code, and its prompts hold parts of it."))
        print(printable(f"Next: humaneval trial {out} --model PROVIDER/NAME ... --out trial"))
    return 0


def _as_json(built: Built) -> dict[str, object]:
    shortfalls = [shortfall for suite in built.suites for shortfall in suite.shortfalls]
    return {
        "kept": [row["task_id"] for row in built.rows],
        "left_out": built.left_out,
        "tests_left_out": built.tests_left_out,
        "unreadable": built.unreadable,
        "passing_tests": sum(suite.passed + suite.extra_doctests for suite in built.suites),
        "failing": [
            test for found in shortfalls if not found.is_intended for test in found.examples
        ],
        "suites": list(map(asdict, built.suites)),
    }
