"""What `build` and `trial` share: the options for projects, the build, and its summary."""

import argparse
import os
import time
from pathlib import Path

from evaluator.benchmarks.secrets_in_code import HIDDEN
from evaluator.cli.options import positive_integer
from evaluator.cli.terminal import say, status_line
from evaluator.errors import BadInput
from evaluator.journal import Journal
from evaluator.projects.building import Builder, Built, Choices
from evaluator.sandbox.full import packages
from evaluator.sandbox.pool import Pool, usable_cores
from evaluator.statistics.power import size_in_words
from evaluator.text import counted

_EXAMPLES_SHOWN = 2


def add_project_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--package",
        action="append",
        default=[],
        metavar="NAME",
        help="one that the tests need and the project does not declare, such as pandas>=2",
    )
    add(
        "--env",
        action="append",
        default=[],
        type=_variable,
        metavar="NAME[=VALUE]",
        help="a variable for the tests; with no value, yours",
    )
    add(
        "--tests", action="append", default=[], metavar="PATH", help="default: as pytest finds them"
    )
    add("--limit", type=positive_integer, metavar="N", help="stop at this many problems")
    add("--cpu-seconds", type=positive_integer, metavar="N", help="for a sample (default: 10)")
    add("--memory-mb", type=positive_integer, metavar="N", help="for a sample (default: 4096)")
    add("--workers", type=positive_integer, default=usable_cores(), help="default: one per core")


def _variable(text: str) -> tuple[str, str]:
    name, has_value, value = text.partition("=")
    if not has_value and name not in os.environ:
        raise argparse.ArgumentTypeError(f"{name} is not set. Set it, or write {name}=VALUE")
    return name, value if has_value else os.environ[name]


def build_projects(
    projects: list[Path], options: argparse.Namespace, pool: Pool, journal: Journal
) -> Built:
    """Build them, and say what a user should know. `options.out` is left out of their files."""
    environment = dict(options.env)
    if len(environment) < len(set(options.env)):
        raise BadInput("--env gives one variable two values. Keep one.")
    if environment:
        say(f"note: the problem file will hold the value of {', '.join(environment)}.")
    choices = Choices(
        packages.checked(options.package),
        environment,
        tuple(Path(path).as_posix() for path in options.tests),
        options.limit,
        options.cpu_seconds,
        options.memory_mb,
    )
    builder = Builder(choices, pool, journal, say)
    try:
        builder.add_projects(projects, without=[options.out, journal.path])
        with status_line() as show:
            built = builder.build(
                lambda task_id, number, count: show(f"Function {number:,} of {count:,}: {task_id}")
            )
    except KeyboardInterrupt:
        say("Stopped. Run the same command again to go on from here.")
        raise
    if with_secrets := [row["task_id"] for row in built.rows if HIDDEN in row["prompt"]]:
        prompts = counted(len(with_secrets), "prompt")
        say(f"note: a secret's value is hidden in {prompts}, such as that of {with_secrets[0]}.")
    if built.unreadable:
        paths = ", ".join(built.unreadable[:10])
        say(f"warning: Python cannot read these modules, so they give no problems: {paths}.")
    for suite in built.suites:
        if suite.warning:
            say(suite.warning)
    return built


def summary_of(built: Built, started: float) -> list[str]:
    names = ", ".join(suite.project for suite in built.suites)
    functions = len(built.rows) + sum(map(len, built.left_out.values()))
    tests = sum(suite.passed + suite.extra_doctests for suite in built.suites)
    lines = [
        f"{names}: {counted(len(built.rows), 'problem')} from {counted(functions, 'function')} and "
        f"{counted(tests, 'passing test')}, in {time.monotonic() - started:.0f} s",
        *(["", "Left out:"] if built.left_out else []),
    ]
    for reason, task_ids in sorted(built.left_out.items(), key=lambda pair: -len(pair[1])):
        examples = ", ".join(task_ids[:_EXAMPLES_SHOWN])
        lines.append(f"  {len(task_ids):>5,}  {reason}, as with {examples}")
    if built.tests_left_out:
        problems = counted(len(built.tests_left_out), "problem")
        lines.append(f"Some tests are left out of {problems}. `humaneval build --json` says why.")
    return lines + (["", size_in_words(len(built.rows))] if built.rows else [])
