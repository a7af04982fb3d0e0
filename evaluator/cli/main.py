"""Picks the subcommand, and turns errors into exit statuses."""

import argparse
import signal
from collections.abc import Sequence

from evaluator.cli import compare, doctor, generate, score, submit
from evaluator.cli.terminal import say
from evaluator.errors import BadInput, CannotJudge

BAD_INPUT, CANNOT_JUDGE = 2, 3
_COMMANDS = (generate, score, compare, submit, doctor)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="humaneval",
        description="Score model-written code on HumanEval, in a sandbox.",
        epilog="Exit status: 0 scored, 1 below --fail-under, 2 bad input, 3 cannot judge here.",
    )
    subcommands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in _COMMANDS:
        command.register(subcommands)
    options = parser.parse_args(arguments)
    try:
        status: int = options.run(options)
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
