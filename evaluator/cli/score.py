"""`humaneval score FILE`."""

import argparse
import json
import time

from evaluator.benchmarks.preparing import made_ready
from evaluator.cli import measures, summary
from evaluator.cli.judging import open_samples, pool_for
from evaluator.cli.options import (
    add_judging_options,
    positive_integer,
    selection_for,
    share,
)
from evaluator.cli.results_file import written_to
from evaluator.cli.terminal import say, with_progress
from evaluator.scoring import Scorecard, judge_samples
from evaluator.scoring.sources import defined_ks, reading_as_json, without_left_out
from evaluator.text import counted, printable


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="a file, archive or folder of samples, or - for standard input"
    )
    parser.add_argument(
        "--k", "-k", type=_ks, metavar="1,10", help="default: 1, 5, 10, 20 and so on, up to n"
    )
    parser.add_argument("--out", metavar="RESULTS.jsonl", help="write each sample's verdict")
    parser.add_argument(
        "--fail-under",
        type=share,
        metavar="0.8",
        help="exit with 1 if pass@k, for the smallest k, is lower, or if problems are missing",
    )
    parser.add_argument(
        "--all-measures",
        action="store_true",
        help="after the score, measure efficiency, code quality and signs of memorisation",
    )
    add_judging_options(parser)


def run(options: argparse.Namespace) -> int:
    started = time.monotonic()
    cleaned = not options.as_submitted
    [select] = selection_for(options, file_count=1)
    with open_samples(options.file, options, select) as whole:
        if not whole.benchmark.is_teams_own:  # Nothing is left out, so a bad k is told at once.
            defined_ks(options.k, whole)
        with pool_for(options, [whole]) as pool:
            benchmark = made_ready(whole.benchmark, pool, options.timeout, say)
            source = without_left_out(whole, benchmark, say)
            ks, warnings = defined_ks(options.k, source)
            for warning in warnings:
                say(f"warning: {warning}")
            card, kept = Scorecard(benchmark), measures.Measures(benchmark, cleaned=cleaned)
            results = judge_samples(source.samples(), benchmark, pool, cleaned=cleaned)
            if options.out:
                results = written_to(options.out, results, options.file, benchmark.name)
            for result in with_progress(results, source.samples_per_problem.total(), "Judging"):
                card.add(result)
                if options.all_measures:
                    kept.add(result)
            if not options.json:
                print(summary.as_text(card, ks, cleaned=cleaned))
                confinement = pool.languages[benchmark.language].name
                if any(problem.suite.workspace for problem in benchmark.problems.values()):
                    confinement = "pytest, under bubblewrap"
                took = f"{time.monotonic() - started:.1f} s ({confinement})"
                how_read = printable(source.findings.how_read)
                print(f"\nRead as {how_read}. Judged in {took}.", flush=True)
            taken = kept.take(pool) if options.all_measures else {}
    if options.json:
        report = card.as_json(ks, cleaned=cleaned)
        print(json.dumps(report | reading_as_json(source) | taken))
    elif taken:
        print(measures.as_text(taken))
    if options.fail_under is None:
        return 0
    lacks = counted(len(card.missing), "problem") if card.missing else ""
    return summary.check_threshold(card.score(ks[0]).value, ks[0], options.fail_under, lacks)


def _ks(text: str) -> list[int]:
    return sorted({positive_integer(part) for part in text.split(",")})
