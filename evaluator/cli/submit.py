"""`humaneval submit FILE --server URL`."""

import argparse
import json
import os
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evaluator.cli import site
from evaluator.cli.options import (
    Subcommands,
    add_reading_options,
    positive_integer,
    selection_for,
    share,
)
from evaluator.cli.source import open_as_one_file
from evaluator.cli.summary import check_threshold
from evaluator.cli.terminal import say
from evaluator.errors import BadInput
from evaluator.samples.limits import size
from evaluator.text import printable

if TYPE_CHECKING:
    from evaluator.client import Client

_SENT = ("benchmark", "model", "organisation", "temperature", "prompt_style", "notes")


def register(subcommands: Subcommands) -> None:
    purpose = "send a file of samples to a leaderboard site"
    parser = subcommands.add_parser(
        "submit",
        help=purpose,
        description=purpose,
        epilog="The API token comes from LEADERBOARD_TOKEN. Make one on the site's account page.",
    )
    add = parser.add_argument
    add(
        "file", metavar="FILE", help="a file, archive or folder of samples, or - for standard input"
    )
    add("--server", metavar="URL", help="default: LEADERBOARD_SERVER")
    add("--benchmark", metavar="NAME", help="default: what the file shows, or else humaneval")
    add("--model", metavar="NAME", help="default: what the file says, or else its name")
    add("--organisation", "--organization", metavar="NAME")
    add("--temperature", type=float, metavar="T")
    add("--prompt-style", metavar="TEXT")
    add("--notes", metavar="TEXT")
    add_reading_options(parser)
    add("--visibility", choices=("private", "link", "listed"), help="default: private")
    add("--wait", action="store_true", help="wait for the score, and print it")
    add("--k", "-k", type=positive_integer, default=1, help="for --fail-under (default: 1)")
    add(
        "--fail-under",
        type=share,
        metavar="0.8",
        help="wait, and exit with 1 if pass@k is lower, or if problems are missing",
    )
    add(
        "--timeout",
        type=positive_integer,
        default=3600,
        metavar="SECONDS",
        help="how long to wait (default: %(default)s)",
    )
    add("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    waits = options.wait or options.fail_under is not None
    with closing(site.client_for(options)) as client:
        status = site.follow(client, _send(client, options), options, waits=waits)
    score = site.score_in(status, options.benchmark)
    if how_read := status.get("read_as"):
        say(f"note: read as {how_read}.")
    for note in status["notes_on_file"]:
        say(f"note: {note}")
    if status["flag"]:
        say(f"note: it is flagged, so only the site's staff can list it. {status['flag']}")
    if options.json:
        print(json.dumps({**status, **(score or {})}))
    else:
        print(site.as_text(status, score))
    if options.fail_under is None or score is None:
        return 0
    if (value := score["pass_at_k"].get(str(options.k))) is None:
        raise BadInput(f"pass@{options.k} cannot be computed: a problem has too few samples.")
    lacks = "" if score["complete"] else "some problems"
    return check_threshold(value, options.k, options.fail_under, lacks)


def _send(client: "Client", options: argparse.Namespace) -> Any:
    given = {name: getattr(options, name) for name in (*_SENT, "visibility")}
    fields = {name: printable(str(value)) for name, value in given.items() if value is not None}
    [select] = selection_for(options, file_count=1)
    choices = {"field": options.field, "id_field": options.id_field, "select": select}
    fields |= {name: printable(value) for name, value in choices.items() if value}
    with ExitStack() as stack:
        file = open_as_one_file(options.file, stack)
        # Asked first, since a refusal in mid-upload reaches us only as a broken connection.
        limit = client.me()["max_file_bytes"]
        if file.seek(0, os.SEEK_END) > limit:
            raise BadInput(f"{options.file} is over the site's limit of {size(limit)}. Gzip it.")
        name = "samples" if options.file == "-" else Path(options.file).resolve().name
        status, is_new = client.submit(printable(name), file, fields)
    if not is_new:
        say(
            "note: you have submitted this file before. This is that submission, and no option "
            f"changes it. To rename or list it, press Edit at {status['url']}"
        )
    return status
