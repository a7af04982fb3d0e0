"""Tells retries from samples. A try that was made only after a failure is no independent sample."""

import re
from collections import defaultdict
from collections.abc import Iterable

from evaluator.errors import BadInput
from evaluator.files import names
from evaluator.samples.choosing.census import OWN, Group
from evaluator.samples.choosing.questions import Unclear
from evaluator.samples.columns import Column

_CHOICES = {
    "first tries": "one for each problem, as pass@1 means",
    "last tries": "the score after retrying",
    "all tries": "each as a sample, though they are not independent",
}
_CHOICE_AT_END = re.compile(rf"(?:(.*), )?({'|'.join(_CHOICES)})")
# The column that counts the tries, and by problem the number of the try to take.
Tries = tuple[Column, dict[str, int]]


def split_choice(select: str) -> tuple[str, str]:
    """Return the run and the tries that are named, as in "gpt-4o, first tries"."""
    found = _CHOICE_AT_END.fullmatch(select)
    return (found[1] or "", found[2]) if found else (select, "")


def tries_to_take(groups: Iterable[Group], run: str, choice: str) -> Tries | None:
    """Return None if every row is a sample. Raise Unclear for retries that need a choice."""
    counts: dict[Column, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for group in groups:
        if group.left_out or not group.is_known or group.kind != OWN:
            continue
        for column, tries in group.tries.items():
            for problem, number in tries:
                counts[column][problem].append(number)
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
    if choice == "first tries":
        return counter, dict.fromkeys(counts[counter], min(map(min, counts[counter].values())))
    return counter, {problem: max(numbers) for problem, numbers in counts[counter].items()}


def _counts_retries(column: Column, by_problem: dict[str, list[int]]) -> bool:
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
