"""`humaneval trial SOURCE... --model PROVIDER/NAME... --out FOLDER`."""

import argparse
import asyncio
import json
import re
from contextlib import ExitStack
from datetime import date
from decimal import Decimal
from pathlib import Path

from filelock import FileLock, Timeout

from evaluator.cli.building import add_project_options
from evaluator.cli.options import number_between, positive_integer
from evaluator.cli.terminal import progress, say
from evaluator.cli.trial_consent import agree_to_cost
from evaluator.cli.trial_sources import check_sources, sources_of
from evaluator.errors import BadInput, CannotJudge, EvaluatorError, as_bad_input
from evaluator.home import write_atomically
from evaluator.journal import Journal
from evaluator.providers.named import own_server_named
from evaluator.providers.prices import Price, list_price
from evaluator.providers.wording import cost
from evaluator.reports.trial import Report
from evaluator.sandbox.pool import Pool
from evaluator.sandbox.selftest import open_pool
from evaluator.statistics.recommendation import USUAL_MARGIN
from evaluator.text import counted, printable
from evaluator.trials.budget import Budget
from evaluator.trials.entries import Entry, Model, by_model
from evaluator.trials.reporting import report_of

_RESUME = "Run the same command again to go on. Nothing is paid for twice."


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "A well-known provider's key comes from its usual variable, such as ANTHROPIC_API_KEY. "
        "Name any other server in LEADERBOARD_PROVIDER_NAME_URL, and its key in ..._KEY."
    )
    add = parser.add_argument
    add("sources", nargs="+", metavar="SOURCE", help="a project, a problem file or a benchmark")
    add("--model", required=True, nargs="+", action="extend", type=_model, metavar="PROVIDER/NAME")
    add("--out", "-o", required=True, type=Path, metavar="FOLDER", help="a trial goes on from it")
    add("--yes", "-y", action="store_true", help="do not ask before sending anything")
    add(
        "--cap",
        type=number_between(0, 10**6, "a number of dollars"),
        metavar="DOLLARS",
        help="for the whole trial (default: five times the estimate)",
    )
    add("--second-try", action="store_true", help="show a model its failing test, and ask again")
    add(
        "--margin",
        type=number_between(1, 50, "a number of points from 1 to 50"),
        default=100 * USUAL_MARGIN,
        metavar="POINTS",
        help="how far behind the best is good enough (default: 10)",
    )
    add(
        "--price",
        action="append",
        default=[],
        type=_price,
        metavar="MODEL=IN,OUT",
        help="dollars for a million tokens, where no list has the model",
    )
    add("--max-tokens", type=positive_integer, metavar="N", help="default: as a reply needs")
    add(
        "--concurrency",
        type=positive_integer,
        default=4,
        metavar="N",
        help="for each model (default: 4)",
    )
    add("--show-code", action="store_true", help="put some failing answers in the report")
    add("--json", action="store_true", help="print one JSON object")
    add_project_options(parser)


def _model(text: str) -> str:
    if not (found := re.fullmatch(r"([A-Za-z\d][\w-]*)/(\S{1,100})", text.strip(), re.ASCII)):
        raise argparse.ArgumentTypeError(
            f"{text!r} names no provider. Write PROVIDER/NAME, as in anthropic/claude-haiku-4-5"
        )
    return f"{found[1].lower()}/{found[2]}"


def _price(text: str) -> tuple[str, Price]:
    amount = r"\$?(\d+(?:\.\d*)?|\.\d+)"
    if not (found := re.fullmatch(rf"(.+)= *{amount} *, *{amount}", text.strip())):
        raise argparse.ArgumentTypeError(f"{text!r} is not a price such as local/qwen=0.2,0.6")
    read, written = Decimal(found[2]), Decimal(found[3])
    return _model(found[1]), Price(read, written, read, read)


def run(options: argparse.Namespace) -> int:
    check_sources(options)
    models = _models(options)
    with ExitStack() as stack:
        _take_folder(options, stack)
        pool = stack.enter_context(open_pool(options.workers))
        journal = Journal(options.out / ".progress")
        sources = sources_of(options, pool, journal)
        entries = [
            Entry(model, source, options.out, stack) for model in models for source in sources
        ]
        named = {model.folder_name for model in models}
        if others := sorted({path.name for path in options.out.glob("answers/*")} - named):
            say(f"note: the report leaves out {', '.join(others)}, unless --model names them too.")
        budget = Budget(Journal(options.out / ".spending"))
        try:
            stops = _try_models(entries, options, budget, pool, journal)
        except KeyboardInterrupt:
            say(f"Stopped. {_RESUME}")
            raise
    report = report_of(
        entries,
        sources,
        options.margin / 100,
        second_try=options.second_try,
        with_code=options.show_code,
    )
    if report:
        _show(report, options)
    faults = [f"{label}: {reason.rstrip('.')}." for label, reason in stops.items()]
    faults += _missing(entries, stops)
    if faults or not report:
        raise CannotJudge(" ".join([*faults, _RESUME]))
    return 0


def _models(options: argparse.Namespace) -> list[Model]:
    prices, models = dict(options.price), []
    if len(prices) < len(set(options.price)):
        raise BadInput("--price gives one model two prices. Keep one.")
    if unknown := prices.keys() - set(options.model):
        raise BadInput(f"--price names {min(unknown)}, which no --model does.")
    for label in dict.fromkeys(options.model):
        provider, _, name = label.partition("/")
        server = own_server_named(provider)
        listed = server.provider and list_price(server.provider.priced_as, name, date.today())
        models.append(
            Model(label, server, prices.get(label, listed), label in prices, options.max_tokens)
        )
    return models


def _take_folder(options: argparse.Namespace, stack: ExitStack) -> None:
    out: Path = options.out
    with as_bad_input(f"--out {out} cannot be made a folder"):
        out.mkdir(parents=True, exist_ok=True)
        if any(out.iterdir()) and not (out / ".lock").exists() and not (out / ".progress").exists():
            raise BadInput(f"--out {out} holds other files. Name a new folder, or a trial's.")
        try:
            stack.enter_context(FileLock(out / ".lock", blocking=False))
        except Timeout:
            raise BadInput(f"Another trial is running in {out}.") from None


def _try_models(
    entries: list[Entry], options: argparse.Namespace, budget: Budget, pool: Pool, journal: Journal
) -> dict[str, str]:
    """Ask and judge. Return, by model, what stopped it."""

    def judge() -> None:
        with progress(sum(entry.reply_count for entry in entries), "Judging") as advance:
            for entry in entries:
                entry.judge(pool, journal, advance, second_tries=options.second_try)

    if options.second_try:  # The cost depends on which replies of an earlier run fail.
        judge()
    budget.cap = agree_to_cost(entries, options, budget.spent)
    stops = asyncio.run(_ask(entries, budget, options.concurrency, second_tries=False))
    judge()
    if options.second_try:
        going = [entry for entry in entries if entry.model.label not in stops]
        stops |= asyncio.run(_ask(going, budget, options.concurrency, second_tries=True))
        judge()
    return stops


async def _ask(
    entries: list[Entry], budget: Budget, concurrency: int, *, second_tries: bool
) -> dict[str, str]:
    """Ask all the models at once. Return, by model, what stopped it."""
    stops: dict[str, str] = {}

    async def ask_model(label: str, own: list[Entry]) -> None:
        try:
            for entry in own:
                await entry.ask(budget, concurrency, advance, second_tries=second_tries)
        except EvaluatorError as error:
            stops[label] = str(error)

    count = sum(len(entry.wanted(second_tries=second_tries)) for entry in entries)
    with progress(count, "Asking again" if second_tries else "Asking", in_logs=True) as advance:
        await asyncio.gather(*(ask_model(label, own) for label, own in by_model(entries).items()))
    return stops


def _missing(entries: list[Entry], stops: dict[str, str]) -> list[str]:
    return [
        f"{entry.model.label} gave no reply to {counted(len(entry.failures), 'request')}, which "
        f"does not count against it. {entry.failures[0][0]}: {entry.failures[0][1]}"
        for entry in entries
        if entry.failures and entry.model.label not in stops
    ]


def _show(report: Report, options: argparse.Namespace) -> None:
    path, summary = options.out / "report.html", report.as_json()
    with as_bad_input(f"{path} cannot be written"):
        write_atomically(path, report.as_html().encode())
    if options.json:
        print(json.dumps(summary | {"report": str(path)}))
        return
    lines = ["", summary["conclusion"], ""]
    for line in report.lines:
        score, again = line.standing.score, line.pass_after_retry
        interval = f"{100 * score.low:>2.0f} to {100 * score.high:>3.0f}"
        text = f"  {score.value:>4.0%}  (95% interval {interval})"
        text += "" if again is None else f"  {again:>4.0%} after a second try"
        lines.append(f"{text}  {cost(line.entrant.cost_usd):>8}  {line.entrant.name}")
    lines += [
        "",
        *(f"warning: {warning}" for warning in summary["warnings"]),
        f"The report is {path}",
    ]
    print("\n".join(map(printable, lines)))
