"""Finds the tests that a problem names, though their ids may have changed since it named them.

An id can hold today's date, a random value or an address in memory.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from difflib import get_close_matches

_NUMBER_OR_HASH = re.compile(r"[\da-f]*\d[\da-f]*")


def match(
    wanted: list[str], collected: list[str], is_marked_to_skip: Callable[[str], bool]
) -> tuple[dict[str, str], list[str]]:
    """Return the name under which to report each test that is to run, and the names not found."""
    names: dict[str, str] = {}
    not_found = []
    collected_by_family = _by_family(collected)
    for family, asked in _by_family(wanted).items():
        cases = collected_by_family[family]
        runnable = [test for test in cases if not is_marked_to_skip(test)]
        if set(asked) <= set(runnable) or (
            set(asked) <= set(cases) and len(runnable) != len(asked)
        ):
            names |= {name: name for name in asked}
            continue
        lost = []
        for name in asked:
            if members := _tests_within(name, collected):
                names |= {test: test for test in members}
            else:
                lost.append(name)
        paired = _paired(lost, [test for test in runnable if test not in names])
        names |= paired
        not_found += [name for name in lost if name not in paired.values()]
    return names, not_found


def _by_family(tests: Iterable[str]) -> dict[str, list[str]]:
    """Group the cases of one test function, and functions whose names differ only in numbers."""
    families = defaultdict(list)
    for test in tests:
        path, separator, name = test.partition("[")[0].rpartition(".py::")
        families[path + separator + _NUMBER_OR_HASH.sub("#", name)].append(test)
    return families


def _tests_within(name: str, collected: list[str]) -> list[str]:
    """Return the tests in the folder, file, class or function that the name stands for."""
    if name == ".":
        return collected
    starts = (f"{name.rstrip('/')}/", f"{name}::", f"{name}[")
    return [test for test in collected if test.startswith(starts)]


def _paired(asked: list[str], cases: list[str]) -> dict[str, str]:
    """Pair them by order if all cases were asked for, and otherwise by how alike the ids are."""
    if len(asked) == len(cases):
        return dict(zip(cases, asked, strict=True))
    pairs = {name: name for name in asked if name in cases}
    for name in [name for name in asked if name not in pairs]:
        free = [case for case in cases if case not in pairs]
        for case in get_close_matches(name, free, n=1, cutoff=0):
            pairs[case] = name
    return pairs
