"""Picks the subcommand, and turns errors into exit statuses."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from evaluator import __version__
from evaluator.cli.terminal import say
from evaluator.errors import BadInput, CannotJudge

BAD_INPUT, CANNOT_JUDGE = 2, 3
_BROKEN_PIPE = 141  # As a shell reports SIGPIPE, which Windows lacks.
# Each has a module of its name, with `add_options` and `run`.
_PURPOSES = {
    "score": "judge a file of samples and print pass@k",
    "compare": "judge two or more files, and say whether their differences are more than noise",
    "generate": "ask a model behind an OpenAI-compatible API for samples",
    "submit": "send a file of samples to a leaderboard site",
    "run": "have a site ask a provider's model for samples, and score them",
    "trial": "try models on your own code or a benchmark, and write a report that recommends one",
    "build": "turn Python projects that have tests into a problem file",
    "examples": "copy the example files into a folder",
    "doctor": "say what this machine can judge, and how to fix what it cannot",
}


class _GivenOnce(argparse.Action):
    """Stores an option's value. argparse's own action would keep only the last of several."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        options: argparse.Namespace,
        value: Any,
        name: str | None = None,
    ) -> None:
        given = vars(options).setdefault("given", {})
        if given.setdefault(self.dest, value) != value:
            parser.error(f"{name} is given twice, with different values. Give it once.")
        setattr(options, self.dest, value)


def build_parser(commands: Sequence[str] = tuple(_PURPOSES)) -> argparse.ArgumentParser:
    """Build the parser. Only `commands` are loaded, since start-up is a real share of a run."""
    parser = argparse.ArgumentParser(
        prog="humaneval",
        description="Score model-written code on HumanEval, in a sandbox.",
        epilog="Exit status: 0 scored, 1 a gate is not met, 2 bad input, 3 cannot judge here.",
    )
    parser.add_argument("--version", action="version", version=__version__)
    subcommands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, purpose in _PURPOSES.items():
        subparser = subcommands.add_parser(name, help=purpose, description=purpose)
        subparser.register("action", None, _GivenOnce)
        if name in commands:
            module = import_module(f"evaluator.cli.{name}")
            module.add_options(subparser)
            subparser.set_defaults(run=module.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    options = build_parser(arguments[:1]).parse_args(arguments or ["--help"])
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
