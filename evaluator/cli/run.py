"""`humaneval run`: has a site ask one of its providers' models for samples."""

import argparse
import json
import sys
import time
from statistics import fmean
from typing import Any
from urllib.parse import quote

from evaluator.benchmarks import BENCHMARKS, OVERALL, judged_on
from evaluator.cli import site
from evaluator.cli.client import Client
from evaluator.cli.options import number_between, positive_integer
from evaluator.cli.terminal import confirmed, say
from evaluator.errors import BadInput, CannotJudge
from evaluator.providers.wording import cost
from evaluator.statistics.wording import percent
from evaluator.text import counted, printable

_LIMITS = ("cap_usd", "cap_tokens", "max_tokens")
_CHOICES = (
    "provider",
    "model",
    "benchmark",
    "visibility",
    "n",
    "temperature",
    "reasoning_effort",
    "second_try",
    "mode",
    "concurrency",
    "notes",
)
_ACTIONS = ("cancel", "resume", "judge")
_dollars = number_between(0, 10**9 - 1, "an amount of dollars, such as 2.50")
_NEWS_EVERY_SECONDS = 5


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The API token comes from LEADERBOARD_TOKEN. Providers' keys stay on the site."
    add = parser.add_argument
    site.add_options(parser)
    add("--provider", metavar="NAME")
    add("--model", metavar="NAME", help="as the provider names it")
    add(
        "--benchmark",
        action="append",
        metavar="NAME",
        help="repeatable, or `overall` (default: humaneval)",
    )
    add("--n", "-n", type=positive_integer, help="samples a problem (default: 1)")
    add("--temperature", type=float, metavar="T", help="default: 0, or 0.8 with --n")
    add(
        "--max-tokens",
        type=positive_integer,
        metavar="N",
        help="for a reply (default: as it needs)",
    )
    add("--second-try", action="store_true", default=None, help="ask again with a failing test")
    add("--reasoning-effort", metavar="LEVEL", help="such as low or high")
    add("--mode", choices=("chat", "completion"), help="default: chat")
    add("--concurrency", type=positive_integer, metavar="N", help="default: 4")
    add("--notes", metavar="TEXT")
    add("--cap-usd", type=_dollars, metavar="USD", help="default: the most that the site allows")
    add("--cap-tokens", type=positive_integer, metavar="N", help="where no price is known")
    add("--yes", "-y", action="store_true", help="at a terminal, start without asking")
    add("--wait", action="store_true", help="follow the run, and print its scores")
    add("--json", action="store_true", help="print one JSON object")
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("--list", action="store_true", help="print the site's providers and their models")
    instead("--estimate", action="store_true", help="print what the run would take, and stop")
    instead("--follow", metavar="ID", help="wait for a run that has been started")
    instead("--cancel", metavar="ID")
    instead("--resume", metavar="ID", help="perhaps with a higher cap or --max-tokens")
    instead("--judge", metavar="ID", help="end a stopped run, and judge the replies that it has")


def run(options: argparse.Namespace) -> int:
    with site.connected(options) as client:
        if options.list:
            providers = client.get("/providers")["rows"]
            _print(options, {"providers": providers}, _providers_as_text(providers))
        elif options.estimate:
            estimate = client.post("/runs/estimate", _wanted(options), is_safe_to_repeat=True)
            _print(options, estimate, [_estimate_as_text(estimate)])
        else:
            _report(client, _act(client, options), options)
    return 0


def _given(options: argparse.Namespace, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(options, name)) is not None}


def _wanted(options: argparse.Namespace) -> dict[str, Any]:
    if not (options.provider and options.model):
        raise BadInput("Give --provider and --model. `humaneval run --list` shows the site's.")
    return _given(options, (*_CHOICES, *_LIMITS))


def _act(client: Client, options: argparse.Namespace) -> Any:
    """Return the run, as it then stands."""
    existing = _given(options, ("follow", *_ACTIONS))
    if not existing:
        return _start(client, options)
    [(action, key)] = existing.items()
    if unused := _given(options, _CHOICES if action == "resume" else (*_CHOICES, *_LIMITS)):
        raise BadInput(f"--{min(unused).replace('_', '-')} cannot be given with --{action}.")
    path = f"/runs/{quote(key, safe='')}"
    if action == "follow":
        return client.get(path)
    return client.post(f"{path}/{action}", _given(options, _LIMITS), is_safe_to_repeat=False)


def _start(client: Client, options: argparse.Namespace) -> Any:
    wanted = _wanted(options)
    estimate = client.post("/runs/estimate", wanted, is_safe_to_repeat=True)
    for line in (_estimate_as_text(estimate), *estimate["warnings"]):
        say(line)
    if sys.stdin.isatty() and not options.yes and not confirmed("Start it?"):
        raise BadInput("Nothing was started.")
    # The site recognises a run that is asked for twice.
    return client.post("/runs", wanted, is_safe_to_repeat=True)


def _report(client: Client, status: Any, options: argparse.Namespace) -> None:
    if not (options.follow or (options.wait and not options.cancel)):
        _print(options, status, _run_as_text(status))
        return
    say(f"Following {status['url']}. Ctrl-C leaves the run going; --cancel stops it.")
    status = _until_stopped(client, status["id"])
    lines, submissions, scores = _run_as_text(status), [], {}
    for part in filter(lambda part: part["submission"], status["benchmarks"]):
        if part.get("is_second_try"):
            lines += ["", _after_second_try(client, part, status["benchmarks"])]
            continue
        wanted = _scored_on(part["benchmark"], options.benchmark or [])
        submissions.append(site.follow(client, part["submission"], "The run", wanted))
        scores[wanted] = site.score_in(submissions[-1], wanted)
        lines += ["", *site.as_text(submissions[-1], scores[wanted]).splitlines()]
    pooled = [scores.get(benchmark.name) for benchmark in OVERALL]
    if all(score and score["complete"] for score in pooled):
        mean = fmean(score["pass_at_k"]["1"] for score in pooled if score)
        lines += ["", f"Overall, pass@1 is {percent(mean)}%."]
        status |= {"overall": mean}
    _print(options, status | {"submissions": submissions}, lines)
    if status["status"] != "done":
        why = status["pause_reason"] or "It was cancelled."
        raise CannotJudge(
            f"{why} To go on: humaneval run --resume {status['id']}, with any new --cap-usd, "
            "--cap-tokens or --max-tokens."
        )


def _after_second_try(client: Client, part: Any, parts: list[Any]) -> str:
    name = part["benchmark"]
    site.follow(client, part["submission"], "The run", name)
    first = next(other["submission"] for other in parts if other["benchmark"] == name)
    score = site.score_in(client.get(f"/submissions/{first}"), name)
    share = score and score["pass_after_retry"]
    solved = "not known" if share is None else f"{percent(share)}%"
    return f"After a second try, the share of {name} that it solves is {solved}."


def _scored_on(answered: str, asked: list[str]) -> str:
    """Return the benchmark whose score the user asked for, such as HumanEval+ for HumanEval."""
    names = [*asked, *(benchmark.name for benchmark in OVERALL if "overall" in asked)]
    judges = judged_on(BENCHMARKS[answered]) if answered in BENCHMARKS else []
    return next((judge.name for judge in judges if judge.name in names), answered)


def _until_stopped(client: Client, key: str) -> Any:
    said_at = time.monotonic()
    for status in client.poll(f"/runs/{key}"):
        if status["status"] not in ("waiting", "running"):
            break
        if time.monotonic() - said_at > _NEWS_EVERY_SECONDS:
            said_at = time.monotonic()
            say(_progress_as_text(status))
    return status


def _print(options: argparse.Namespace, document: Any, lines: list[str]) -> None:
    print(json.dumps(document) if options.json else "\n".join(map(printable, lines)))


def _providers_as_text(providers: list[Any]) -> list[str]:
    lines = []
    for provider in providers:
        lines += [provider["name"], *(f"  {name}" for name in provider["models"])]
    return lines or ["The site's operator has set no provider."]


def _estimate_as_text(estimate: Any) -> str:
    def amount(usage: Any) -> str:
        tokens = usage["input_tokens"] + usage["output_tokens"]
        return f"{tokens:,} tokens" if usage["cost_usd"] is None else cost(usage["cost_usd"])

    has_price = estimate["cap_usd"] is not None
    cap = cost(estimate["cap_usd"]) if has_price else f"{estimate['cap_tokens']:,} tokens"
    return (
        f"{counted(estimate['requests'], 'request')}: about {amount(estimate['likely'])}, or up to "
        f"{amount(estimate['most'])} for a model that reasons at length. It pauses at {cap}."
    )


def _progress_as_text(status: Any) -> str:
    spent = f"{status['spent_tokens']:,} tokens"
    if status["spent_usd"] is not None:
        spent += f", {cost(status['spent_usd'])}"
    text = f"{status['replies']:,} of {status['requests']:,} replies; {spent}"
    if status["error_count"]:
        text += f"; {counted(status['error_count'], 'error')}, lately: {status['latest_error']}"
    return text


def _run_as_text(status: Any) -> list[str]:
    heading = f"Run {status['id']} of {status['model']} ({status['status']})"
    return [heading, status["url"], _progress_as_text(status)]
