"""Tells retries from samples. A try that was made only after a failure is no independent sample."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from evaluator.benchmarks import Benchmark
from evaluator.errors import BadInput
from evaluator.files import names
from evaluator.samples import columns, task_ids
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
        number = _number_in(row, self.column)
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
            if (number := _number_in(row, column)) is not None:
                counts[column][_problem_of(row, layout, benchmark)].append(number)
    counter = next((column for column in counts if _counts_retries(column, counts[column])), None)
    if counter is None and choice:
        raise BadInput(f'No column counts retries, so there are no "{choice}". Leave that out.')
    if counter is None or choice == "all tries" or (run == "all" and not choice):
        return None
    if not choice:
        reason = f'Only some problems have later tries, counted in "{counter[-1]:.60}".'
        prefix = f"{run}, " if run else ""
        choices = {prefix + name: about for name, about in _CHOICES.items()}
        raise Unclear("select", reason, choices, "Some problems were retried. Which tries count?")
    first = min(map(min, counts[counter].values()))
    last = {problem: max(numbers) for problem, numbers in counts[counter].items()}
    return Tries(counter, dict.fromkeys(last, first) if choice == "first tries" else last)


def _number_in(row: Row, column: columns.Column) -> int | None:
    """In a column such as "retry", a first try may have nothing."""
    value = columns.value_at(row.everything, column)
    return names.count_in(value or 0 if names.is_retry(column[-1]) else value)


def _problem_of(row: Row, layout: Layout, benchmark: Benchmark) -> str | None:
    return task_ids.resolve(layout.id_in(row.everything), benchmark)


def _counts_retries(column: columns.Column, by_problem: Counts) -> bool:
    """Whether it counts each problem's rows, and goes further for some problems than for others."""
    tries = list(by_problem.values())
    retried = [numbers for numbers in tries if min(numbers) < max(numbers)]
    if not retried or len(set(map(max, tries))) < 2:
        return False
    if names.is_retry(column[-1]):
        return True
    # Under a name such as "sample", it may number the samples of a run that lost a few requests.
    most_retried = len(tries) / 2 if names.is_outcome_or_repeat(column[-1]) else len(tries) - 1
    counts_once = all(len(set(numbers)) == len(numbers) for numbers in tries)
    return counts_once and len(set(map(min, tries))) == 1 and len(retried) <= most_retried
