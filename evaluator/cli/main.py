"""Picks the subcommand, and turns errors into exit statuses."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence

from evaluator import __version__
from evaluator.cli import build, compare, doctor, examples, generate, run, score, submit
from evaluator.cli.terminal import say
from evaluator.errors import BadInput, CannotJudge

BAD_INPUT, CANNOT_JUDGE = 2, 3
_BROKEN_PIPE = 141  # As a shell reports SIGPIPE, which Windows lacks.
_COMMANDS = (score, compare, generate, submit, run, build, examples, doctor)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="humaneval",
        description="Score model-written code on HumanEval, in a sandbox.",
        epilog="Exit status: 0 scored, 1 a gate is not met, 2 bad input, 3 cannot judge here.",
    )
    parser.add_argument("--version", action="version", version=__version__)
    subcommands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in _COMMANDS:
        command.register(subcommands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    options = build_parser().parse_args(arguments or ["--help"])
    try:
        status: int = options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would try to flush again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    except BadInput as error:
        for fault in error.faults:
            say(f"error: {fault}")
        return BAD_INPUT
    except CannotJudge as error:
        say(f"error: {error!s}")
        return CANNOT_JUDGE
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return status
