"""A comparison as a table, with its intervals and a sentence of method."""

import csv
import io
import re

from evaluator import __version__
from evaluator.benchmarks import Benchmark
from evaluator.providers.wording import cost
from evaluator.statistics import wording
from evaluator.statistics.comparison import Comparison, Standing
from evaluator.text import counted, not_a_formula, printable

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "−": "$-$"}
_LATEX |= {"[": "{[}", "]": "{]}", "*": "{*}"}
_LATEX |= {character: f"\\{character}" for character in "&%$#_{}"}


def method_of(
    comparison: Comparison, benchmark: Benchmark | None, *, cleaned: bool, shows_p: bool = True
) -> str:
    """Return a sentence of method. `benchmark` is None if all verdicts were read from files."""
    counts = {count for task in comparison.task_ids for count in comparison.sample_counts(task)}
    n = f"n = {min(counts)}" + (f" to {max(counts)}" if len(counts) > 1 else "")
    problems = counted(len(comparison.task_ids), "problem")
    how = f"{problems} ({n}), from stored verdicts, compared by"
    if benchmark:
        how = (
            f"{problems} of {benchmark.title}, version {benchmark.version} ({n}), "
            f"{'after clean-up' if cleaned else 'as submitted'}, "
            f"with {_limits(benchmark, comparison.task_ids, cleaned=cleaned)}, judged by"
        )
    methods = " or ".join(sorted({other.test.method for other in comparison.others if other.test}))
    correction = ""
    if len(comparison.others) > 1:
        correction = f", with Ryan's correction for {len(comparison.standings)} models"
    against = "the checkpoint before" if comparison.steps else comparison.reference.contender.name
    test = f"; each difference is from {printable(against)}, and p is by the {methods}{correction}"
    return (
        f"pass@{comparison.k} on {how} HumanEval Leaderboard {__version__}, with 95% intervals "
        f"over problems{test if shows_p else ''}."
    )


def _limits(benchmark: Benchmark, task_ids: list[str], *, cleaned: bool) -> str:
    # A site can show a score without having downloaded its benchmark.
    if benchmark.sources and not benchmark.is_loaded:
        return "that benchmark's usual limits"
    limits = [benchmark.problems[task].for_mode(cleaned=cleaned).limits for task in task_ids]
    seconds = [limit.cpu_seconds for limit in limits]
    gigabytes = max(limit.memory_bytes for limit in limits) / 2**30
    usual = f"{min(seconds):g} s of CPU and {gigabytes:g} GB a sample"
    if longer := len(seconds) - seconds.count(min(seconds)):
        return f"{usual} (up to {max(seconds):g} s on {counted(longer, 'problem')})"
    return usual


def _rows(comparison: Comparison) -> list[list[str]]:
    """Return the headings, and a row for each contender. Cost and time show if any has them."""
    first = "Checkpoint" if comparison.steps else "Model"
    headings = [first, f"pass@{comparison.k} (%)", "95% interval", "Difference", "p"]
    rows = [headings, *map(_cells, comparison.standings)]
    contenders = [standing.contender for standing in comparison.standings]
    costs = ["" if one.cost_usd is None else cost(one.cost_usd) for one in contenders]
    times = ["" if one.seconds is None else f"{one.seconds:.1f}" for one in contenders]
    for column in (["Cost a reply", *costs], ["Seconds a reply", *times]):
        if any(column[1:]):
            rows = [[*row, cell] for row, cell in zip(rows, column, strict=True)]
    return rows


def _cells(standing: Standing) -> list[str]:
    score, test = standing.score, standing.test
    return [
        printable(standing.contender.name_with_signs),
        f"{100 * score.value:.1f}",
        f"{100 * score.low:.1f} to {100 * score.high:.1f}",
        wording.signed_points(test.difference.value) if test else "",
        wording.p_value(test.p_value).removeprefix("p ").removeprefix("= ") if test else "",
    ]


def as_markdown(comparison: Comparison, method: str) -> str:
    def plain(text: str) -> str:
        return re.sub(r"([\\`*_|<>\[\]&~$])", r"\\\1", text)

    rows = _rows(comparison)
    lines = [f"| {' | '.join(map(plain, row))} |" for row in rows]
    return "\n".join(
        [lines[0], "|---|" + "--:|" * (len(rows[0]) - 1), *lines[1:], "", plain(method)]
    )


def as_latex(comparison: Comparison, method: str) -> str:
    """Return a table for LaTeX, which needs the package booktabs."""

    def plain(text: str) -> str:
        return "".join(_LATEX.get(character, character) for character in text)

    rows = _rows(comparison)
    heading, *body = (" & ".join(map(plain, row)) + r" \\" for row in rows)
    top = [
        r"\begin{table}",
        r"\centering",
        rf"\begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}",
        r"\toprule",
    ]
    end = [r"\bottomrule", r"\end{tabular}", rf"\caption{{{plain(method)}}}", r"\end{table}"]
    return "\n".join([*top, heading, r"\midrule", *body, *end])


def as_csv(comparison: Comparison, method: str) -> str:
    """Return unrounded shares. Every row has the method, so the file stays one plain table."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    headings = ["model", "k", "score", "interval_low", "interval_high", "difference", "p_value"]
    writer.writerow([*headings, "method", "signs", "cost_per_reply_usd", "seconds_per_reply"])
    for standing in comparison.standings:
        test = (
            [standing.test.difference.value, standing.test.p_value] if standing.test else ["", ""]
        )
        score = [standing.score.value, standing.score.low, standing.score.high]
        name = not_a_formula(printable(standing.contender.name))
        signs = "; ".join(standing.contender.signs)
        usage = [standing.contender.cost_usd, standing.contender.seconds]
        writer.writerow([name, comparison.k, *score, *test, not_a_formula(method), signs, *usage])
    return text.getvalue().rstrip("\n")


TABLES = {"markdown": as_markdown, "latex": as_latex, "csv": as_csv}
