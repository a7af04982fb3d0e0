"""`humaneval submit FILE --server URL`."""

import argparse
import json
import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from evaluator.cli import site
from evaluator.cli.client import Client
from evaluator.cli.options import (
    add_reading_options,
    positive_integer,
    selection_for,
    share,
)
from evaluator.cli.summary import check_threshold
from evaluator.cli.terminal import say
from evaluator.errors import BadInput
from evaluator.files.limits import size
from evaluator.samples.source import open_as_one_file
from evaluator.statistics.steps import steps_from
from evaluator.text import printable

_SENT = ("benchmark", "model", "organisation", "temperature", "prompt_style", "notes")


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "The API token comes from LEADERBOARD_TOKEN. Make one on the site's account page."
    )
    add = parser.add_argument
    add(
        "files",
        nargs="+",
        metavar="FILE",
        help="a file, archive or folder of samples, or - for standard input; several for a series",
    )
    site.add_options(parser)
    add("--benchmark", metavar="NAME", help="default: what the file shows, or else humaneval")
    add("--model", metavar="NAME", help="default: what the file says, or else its name")
    add("--organisation", metavar="NAME")
    add("--temperature", type=float, metavar="T")
    add("--prompt-style", metavar="TEXT")
    add("--notes", metavar="TEXT")
    add("--series", metavar="NAME", help="the files are checkpoints of this training run")
    add(
        "--step",
        type=int,
        action="append",
        metavar="N",
        help="once for each file of a series (default: the number in its name)",
    )
    add_reading_options(parser)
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
        default=site.USUAL_WAIT_SECONDS,
        metavar="SECONDS",
        help="how long to wait (default: %(default)s)",
    )
    add("--json", action="store_true", help="print one JSON object for each file")


def run(options: argparse.Namespace) -> int:
    places = _places_in_series(options)
    selections = selection_for(options, file_count=len(options.files))
    # The options as they would be for each file alone.
    each_file = [
        argparse.Namespace(**vars(options) | {"file": file, "select": select, "place": place})
        for file, select, place in zip(options.files, selections, places, strict=True)
    ]
    with site.connected(options) as client:
        # All are sent first, so that the site judges them while the rest are on their way.
        sent = []
        for one in each_file:
            sent.append((one, _send(client, one)))
            if one.place:  # Should a later file fail, this says which have arrived.
                say(f"Sent {one.file} as step {one.place['step']}.")
        statuses = [(one, _follow(client, status["id"], one)) for one, status in sent]
    exit_status = max(_report(one, status) for one, status in statuses)
    if not options.json and (series := statuses[-1][1].get("series")):
        print("\n" + printable(f"The series {series['name']} is at {series['url']}"))
    return exit_status


def _places_in_series(options: argparse.Namespace) -> list[dict[str, object]]:
    files, steps = options.files, options.step
    if not options.series:
        if len(files) > 1 or steps:
            raise BadInput("Several files, or a --step, make a series. Name it with --series.")
        return [{}]
    if missing := [file for file in files if file != "-" and not os.path.exists(file)]:
        raise BadInput(f"Nothing was sent, because {missing[0]} does not exist.")
    if steps and (len(steps) != len(files) or len(set(steps)) < len(steps)):
        raise BadInput("Give --step once for each file, with a different step each time.")
    try:
        steps = steps or steps_from(files)
    except BadInput as error:
        raise BadInput(f"{error} Or give --step once for each file.") from error
    return [{"series": options.series, "step": step} for step in steps]


def _follow(client: Client, key: str, options: argparse.Namespace) -> Any:
    waits = options.wait or options.fail_under is not None
    return site.follow(
        client,
        key,
        options.file,
        options.benchmark,
        k=options.k,
        timeout=options.timeout,
        waits=waits,
    )


def _report(options: argparse.Namespace, status: Any) -> int:
    score = site.score_in(status, options.benchmark)
    if how_read := status.get("read_as"):
        say(f"note: read as {how_read}.")
    for note in status["notes_on_file"]:
        say(f"note: {note}")
    if status["flag"]:
        say(f"note: it is flagged, so only the site's staff can list it. {status['flag']}")
    if options.json:
        print(json.dumps({**status, **(score or {})}))
    elif options.place:
        print(f"\nStep {options.place['step']}: {site.as_text(status, score)}")
    else:
        print(site.as_text(status, score))
    if options.fail_under is None or score is None:
        return 0
    if (value := score["pass_at_k"].get(str(options.k))) is None:
        raise BadInput(f"pass@{options.k} cannot be computed: a problem has too few samples.")
    lacks = "" if score["complete"] else "some problems"
    return check_threshold(value, options.k, options.fail_under, lacks)


def _send(client: Client, options: argparse.Namespace) -> Any:
    given = {name: getattr(options, name) for name in (*_SENT, "visibility")} | options.place
    fields = {name: printable(str(value)) for name, value in given.items() if value is not None}
    choices = {"field": options.field, "id_field": options.id_field, "select": options.select}
    fields |= {name: printable(value) for name, value in choices.items() if value}
    with ExitStack() as stack:
        file = open_as_one_file(options.file, stack)
        # Asked first, since a refusal in mid-upload reaches us only as a broken connection.
        limit = client.get("/me")["max_file_bytes"]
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
