"""Tells retries from samples. A try that was made only after a failure is no independent sample."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from evaluator.benchmarks import Benchmark
from evaluator.samples import columns, names, task_ids
from evaluator.samples.choosing.layouts import Layout
from evaluator.samples.choosing.questions import Unclear
from evaluator.samples.formats.record import Row

_CHOICES = {
    "first tries": "one for each problem, as pass@1 means",
    "last tries": "the score after retrying",
    "all tries": "each as a sample, though they are not independent",
}
_CHOICE_AT_END = re.compile(rf"(?:(.*), )?({'|'.join(_CHOICES)})")
# By problem, the numbers that its rows have in one column.
Counts = dict[str | None, list[int]]


@dataclass(frozen=True)
class Tries:
    column: columns.Column
    # By problem, the number of the try to take.
    wanted: dict[str | None, int]

    def includes(self, row: Row, layout: Layout, benchmark: Benchmark) -> bool:
        number = names.count_in(columns.value_at(row.everything, self.column))
        return number in (None, self.wanted.get(_problem_of(row, layout, benchmark), number))


def split_choice(select: str) -> tuple[str, str]:
    """Returns the run and the tries that are named, as in "gpt-4o, first tries"."""
    found = _CHOICE_AT_END.fullmatch(select)
    return (found[1] or "", found[2]) if found else (select, "")


def tries_to_take(
    rows: Iterable[tuple[Row, Layout]], benchmark: Benchmark, run: str, choice: str
) -> Tries | None:
    """Returns None if every row is a sample. Raises Unclear for retries that need a choice."""
    counts: dict[columns.Column, Counts] = defaultdict(lambda: defaultdict(list))
    for row, layout in rows:
        for column in layout.counter_columns:
            if (number := names.count_in(columns.value_at(row.everything, column))) is not None:
                counts[column][_problem_of(row, layout, benchmark)].append(number)
    counter = next((column for column in counts if _counts_retries(column, counts[column])), None)
    if counter is None or choice == "all tries" or (run == "all" and not choice):
        return None
    if not choice:
        reason = f'Only some problems have later tries, counted in "{counter[-1]:.60}".'
        prefix = f"{run}, " if run else ""
        choices = {prefix + name: about for name, about in _CHOICES.items()}
        raise Unclear("select", reason, choices, "Some problems were retried. Which tries count?")
    pick = min if choice == "first tries" else max
    return Tries(counter, {problem: pick(numbers) for problem, numbers in counts[counter].items()})


def _problem_of(row: Row, layout: Layout, benchmark: Benchmark) -> str | None:
    return task_ids.resolve(layout.id_in(row.everything), benchmark)


def _counts_retries(column: columns.Column, by_problem: Counts) -> bool:
    """Whether it counts each problem's rows from one start, and goes further for some."""
    tries = list(by_problem.values())
    if len({min(numbers) for numbers in tries}) > 1 or len({max(numbers) for numbers in tries}) < 2:
        return False
    # Under another name, it may number the samples of a run in which a few requests were lost.
    counts_once = all(len(set(numbers)) == len(numbers) for numbers in tries)
    return names.is_retry(column[-1]) or (counts_once and min(map(len, tries)) == 1)
