"""Options that several subcommands share."""

import argparse
from typing import TypeAlias

from evaluator.benchmarks import BENCHMARKS, HUMANEVAL
from evaluator.errors import CannotJudge
from evaluator.sandbox.pool import Pool, usable_cores
from evaluator.sandbox.selftest import open_pool, open_unconfined_pool

Subcommands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def positive_integer(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def add_judging_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--benchmark", choices=BENCHMARKS, default=HUMANEVAL.name, help="default: %(default)s"
    )
    parser.add_argument(
        "--as-submitted",
        action="store_true",
        help="run the prompt followed by each sample's text, with no clean-up",
    )
    parser.add_argument(
        "--workers",
        type=positive_integer,
        metavar="N",
        help="samples to run at once (default: one per core)",
    )
    parser.add_argument(
        "--unconfined",
        action="store_true",
        help="run with no sandbox; only for code you trust, where no sandbox works",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def pool_for(options: argparse.Namespace, *, numpy: bool) -> Pool:
    # More would only starve one another, and come nearer the wall limit.
    workers = min(options.workers or usable_cores(), 4 * usable_cores())
    if options.unconfined:
        return open_unconfined_pool(workers)
    try:
        return open_pool(workers, numpy=numpy)
    except CannotJudge as error:
        raise CannotJudge(f"{error} For code that you trust, there is --unconfined.") from error
