"""Options that several commands share."""

from argparse import ArgumentParser

from evaluator.cli.options import positive_integer
from evaluator.sandbox.pool import usable_cores


def add_address(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")


def add_workers(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--workers",
        type=positive_integer,
        default=usable_cores(),
        help="samples to judge at once (default: one per core)",
    )
