"""`humaneval compare A B ...`."""

import argparse
import json
import sys
from functools import partial
from pathlib import Path

from evaluator.cli.contenders import Gathered, gather
from evaluator.cli.options import add_judging_options, positive_integer
from evaluator.cli.summary import BELOW_THRESHOLD
from evaluator.cli.terminal import say
from evaluator.errors import BadInput, as_bad_input
from evaluator.providers.wording import cost
from evaluator.reports import figures, for_papers
from evaluator.statistics import wording
from evaluator.statistics.comparison import Comparison, Standing, compare, verdict_on
from evaluator.statistics.intervals import Estimate
from evaluator.text import counted, printable

_PROBLEMS_NAMED = 40


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="samples, results, or a submission's address")
    add("--k", "-k", type=positive_integer, default=1, help="default: 1")
    add(
        "--fail-if-worse",
        action="store_true",
        help="the first is a baseline: exit with 1 if another is worse by more than noise",
    )
    add("--results", action="store_true", help="take the verdicts in the files, and run nothing")
    add("--table", choices=for_papers.TABLES, help="print only a table, with a sentence of method")
    add("--figure", type=Path, metavar="FILE.svg", help="also draw the scores and their intervals")
    add_judging_options(parser)


def run(options: argparse.Namespace) -> int:
    if len(options.files) < 2:
        raise BadInput("Name two or more files to compare.")
    if options.table and options.json:
        raise BadInput("Give --table or --json, and not both.")
    if options.figure and (options.figure.suffix != ".svg" or not options.figure.parent.is_dir()):
        raise BadInput(f"--figure {options.figure} must end in .svg, in a folder that exists.")
    gathered = gather(options)
    comparison = compare(gathered.contenders, options.k, has_baseline=options.fail_if_worse)
    verdict = verdict_on(comparison, has_baseline=options.fail_if_worse)
    warnings = _warnings(gathered, comparison)
    method = partial(
        for_papers.method_of, comparison, gathered.benchmark, cleaned=not options.as_submitted
    )
    if options.json:
        report = _as_json(options.files, comparison)
        print(json.dumps(report | {"conclusion": verdict, "warnings": warnings}))
    elif options.table:
        print(for_papers.TABLES[options.table](comparison, method()))
        for warning in warnings:
            say(f"warning: {warning}")
    else:
        print("\n".join(map(printable, [verdict, "", *_as_text(comparison), *warnings])))
    if options.figure:
        with as_bad_input(f"{options.figure} cannot be written"):
            options.figure.write_text(figures.as_svg(comparison, method(shows_p=False)), "utf-8")
    return _gate(comparison) if options.fail_if_worse else 0


def _warnings(gathered: Gathered, comparison: Comparison) -> list[str]:
    warnings, shared = list(gathered.warnings), comparison.task_ids
    most = max(len(contender.tallies) for contender in gathered.contenders)
    if len(shared) < (len(gathered.benchmark.outline) if gathered.benchmark else most):
        who = "both" if len(gathered.contenders) == 2 else "all"
        warnings.append(f"They are compared on the {len(shared)} problems that {who} answer.")
    if any(len(comparison.sample_counts(task_id)) > 1 for task_id in shared):
        warnings.append("The number of samples per problem differs.")
    return warnings


def _as_json(places: list[str], comparison: Comparison) -> dict[str, object]:
    files = [
        {
            "file": place,
            "model": standing.contender.name,
            "cost_per_reply_usd": standing.contender.cost_usd,
            "seconds_per_reply": standing.contender.seconds,
            "pass_at_k": {str(comparison.k): standing.score.value},
            "interval": [standing.score.low, standing.score.high],
            "only_solves": standing.only_solves,
            "causes": standing.contender.causes,
            "against_reference": standing.test
            and {
                "difference": standing.test.difference.value,
                "p_value": standing.test.p_value,
                "is_worse": standing.is_worse,
                "gained": standing.gained,
                "lost": standing.lost,
            },
        }
        for place, standing in zip(places, comparison.standings, strict=True)
    ]
    report: dict[str, object] = {"problems": len(comparison.task_ids), "files": files}
    if len(places) == 2 and (test := comparison.others[0].test):
        gap = _first_less_second(comparison)
        report |= {"difference": gap.value, "interval": [gap.low, gap.high]}
        report |= {"p_value": test.p_value, "method": test.method}
    return report


def _first_less_second(comparison: Comparison) -> Estimate:
    [other] = comparison.others
    assert other.test
    gap = other.test.difference
    is_first = other is comparison.standings[0]
    # Subtracted from 0, since -0.0 would be printed with its sign.
    return gap if is_first else Estimate(0 - gap.value, 0 - gap.high, 0 - gap.low)


def _as_text(comparison: Comparison) -> list[str]:
    is_pair, lines = len(comparison.standings) == 2, []
    for standing in comparison.standings:
        score = standing.score
        low, value, high = map(wording.percent, (score.low, score.value, score.high))
        line = f"  pass@{comparison.k} {value:>6}%   95% interval {low} to {high}"
        against = "" if is_pair else _against(standing)
        lines.append(f"{line}   {standing.contender.name}{against}{_usage(standing)}")
    if is_pair and (test := comparison.others[0].test):
        gap = _first_less_second(comparison)
        low, value, high = map(wording.signed_percent, (gap.low, gap.value, gap.high))
        how = f"{wording.p_value(test.p_value)} by the {test.method}"
        lines += ["", f"Difference {value} (95% interval {low} to {high}); {how}."]
    else:
        reference = comparison.reference.contender.name
        lines += ["", f"Each is tested against {reference}, allowing for the many comparisons."]
    return [*lines, ""] + [
        f"Solved only by {standing.contender.name}: {', '.join(standing.only_solves) or 'none'}"
        for standing in comparison.standings
    ]


def _usage(standing: Standing) -> str:
    usd, seconds = standing.contender.cost_usd, standing.contender.seconds
    known = [cost(usd)] if usd is not None else []
    known += [f"{seconds:.1f} s"] if seconds is not None else []
    return f"   {' and '.join(known)} a reply" if known else ""


def _against(standing: Standing) -> str:
    if (test := standing.test) is None:
        return ""
    return f" ({wording.signed_percent(test.difference.value)}, {wording.p_value(test.p_value)})"


def _gate(comparison: Comparison) -> int:
    """Return the exit status. A file that lacks some of the baseline's problems fails too."""
    sys.stdout.flush()
    baseline, status = comparison.reference.contender, 0
    for standing in comparison.others:
        lacking = [task for task in baseline.tallies if task not in standing.contender.tallies]
        faults = {
            "lacks": lacking,
            "is really worse. It lost": standing.lost if standing.is_worse else [],
        }
        for fault, task_ids in faults.items():
            if task_ids:
                named = ", ".join(task_ids[:_PROBLEMS_NAMED])
                more = " and more" if len(task_ids) > _PROBLEMS_NAMED else ""
                count = counted(len(task_ids), "problem")
                say(f"--fail-if-worse: {standing.contender.name} {fault} {count}: {named}{more}.")
                status = BELOW_THRESHOLD
    return status
