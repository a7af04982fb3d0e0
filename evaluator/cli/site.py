"""What the commands that talk to a site share: its client, and waiting for a score."""

import argparse
import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from evaluator.cli.client import Client, InvalidFields
from evaluator.cli.terminal import say
from evaluator.errors import BadInput, CannotJudge
from evaluator.statistics.wording import percent
from evaluator.text import counted, printable

# Even without --wait, a file that the site cannot read should fail the command.
_READING_SECONDS = 30
USUAL_WAIT_SECONDS = 3600
_STOPPED = {
    "failed": "Judging stopped through a fault of the site's. Send the file again.",
    "cancelled": "Its judging was cancelled.",
    "over_budget": "It used up its CPU budget. The site's staff can let it go on.",
}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--server", metavar="URL", help="default: LEADERBOARD_SERVER")
    parser.add_argument(
        "--visibility", choices=("private", "link", "listed"), help="default: private"
    )


@contextmanager
def connected(options: argparse.Namespace) -> Iterator[Client]:
    """Yield a client. A field that the site refuses is named as it was typed, as in --cap-usd."""

    def as_typed(field: str) -> str:
        return f"--{field.replace('_', '-')}" if field in options else field

    server = options.server or os.environ.get("LEADERBOARD_SERVER", "").strip()
    if not server:
        raise BadInput("Name the site with --server URL, or set LEADERBOARD_SERVER.")
    if not (token := os.environ.get("LEADERBOARD_TOKEN", "").strip()):
        raise BadInput(f"Set LEADERBOARD_TOKEN. Make a token at {server.rstrip('/')}/accounts/.")
    with closing(Client(server, token)) as client:
        if client.is_exposed:
            say("warning: the address is not https, so the token can be read on the way.")
        try:
            yield client
        except InvalidFields as error:
            faults = [f"{as_typed(name)}: {' '.join(said)}" for name, said in error.fields.items()]
            raise BadInput(faults) from error


def follow(
    client: Client,
    key: str,
    name: str,
    benchmark: str | None,
    *,
    k: int = 1,
    timeout: int = USUAL_WAIT_SECONDS,
    waits: bool = True,
) -> Any:
    """Return a submission's status once it is scored, or unless it `waits`, once it is read.

    `name` is what a message calls its file.
    """
    started, said, said_at = time.monotonic(), "", 0.0
    for status in client.poll(f"/submissions/{key}", k=k):
        if status["status"] == "rejected":
            raise BadInput([f"{name}: {fault}" for fault in status["errors"]])
        if status["status"] == "over_quota":
            raise CannotJudge(" ".join(status["errors"]))
        waited = time.monotonic() - started
        if score_in(status, benchmark) and (status["screened"] or waited > timeout):
            break
        if not waits and (status["status"] != "reading" or waited > _READING_SECONDS):
            break
        news = _news(status, benchmark or status["benchmark"])
        if waited > timeout:
            raise CannotJudge(f"No score after {timeout} s. It goes on at {status['url']}")
        if news != said and waited - said_at > (10 if said else 2):
            say(news)
            said, said_at = news, waited
    return status


def _cleaned_on(benchmark: str, rows: list[Any]) -> Any:
    """Return the score or the evaluation on that benchmark after clean-up, if there is one."""
    matching = (row for row in rows if row["benchmark"] == benchmark and row["mode"] == "cleaned")
    return next(matching, None)


def score_in(status: Any, benchmark: str | None) -> Any:
    return _cleaned_on(benchmark or status["benchmark"], status["scores"])


def _news(status: Any, benchmark: str) -> str:
    """Return what the site is doing with it. Raises CannotJudge if waiting is in vain."""
    if (evaluation := _cleaned_on(benchmark, status["evaluations"])) is None:
        return "The site is reading the file."
    if reason := _STOPPED.get(evaluation["status"]):
        raise CannotJudge(f"{reason} See {status['url']}")
    if evaluation["blocked"]:
        raise CannotJudge(
            f"The site cannot judge {benchmark} yet. The file waits at {status['url']}"
        )
    if evaluation["judged"] == evaluation["total"]:
        return "It is judged, and is being checked for copying."
    if status["seconds_remaining"] is None:
        return "No worker is running. The file waits for one."
    return (
        f"{evaluation['judged']:,} of {evaluation['total']:,} judged; number "
        f"{status['queue_position']} in the queue; about {status['seconds_remaining']:.0f} s to go."
    )


def as_text(status: Any, score: Any) -> str:
    state = "waiting for review" if status["visibility"] == "review" else status["visibility"]
    lines = [f"Submitted {status['model']} ({state})" if state else "Submitted", status["url"]]
    if score:
        partial = "" if score["complete"] else ", partial"
        lines += [
            "",
            f"{score['benchmark']}, cleaned: {counted(score['samples'], 'sample')}{partial}",
        ]
        for k, value in score["pass_at_k"].items():
            low, high = map(percent, score["intervals"][k])
            lines.append(f"  {f'pass@{k}':<14}{percent(value):>7}%   95% interval {low} to {high}")
        lines += filter(None, [score.get("warning")])
    return "\n".join(map(printable, lines))
