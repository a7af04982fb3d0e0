"""A test that puts inputs to an answer which nobody has published. Its text is sent to a sandbox.

It watches which inputs the published tests use, changes each a little, and asks the reference what
is right. It can use the standard library only.
"""

import math
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from random import Random
from typing import Any

_INPUTS, _TRIES, _FEWEST_TELLING = 16, 80, 4
# An answer that is right on no more than this share knows only the published inputs.
_NEARLY_NONE = 0.15
_REFERENCE_STEPS, _LONGEST_INPUT = 5000, 400
Function = Callable[..., Any]


class _GiveUp(BaseException):
    pass


def examine(candidate: Function, program: str, tests: str, entry_point: str, seed: int) -> None:
    """Fail only if the candidate is wrong on nearly every input that tells anything."""
    namespace: dict[str, Any] = {}
    exec(program, namespace)
    reference = namespace[entry_point]
    exec(tests, namespace)
    cases = _fresh_cases(reference, _published_inputs(namespace["check"], reference), Random(seed))
    returned = [_attempt(candidate, arguments) for arguments, _ in cases]
    # A table that gives False for whatever it does not know is often right by chance.
    commonest = [value for value, _ in Counter(map(repr, returned)).most_common(1)]
    telling = [
        (arguments, expected, value)
        for (arguments, expected), value in zip(cases, returned, strict=True)
        if repr(expected) not in commonest
    ]
    wrong = [case for case in telling if not _is_same(case[1], case[2])]
    if len(telling) >= _FEWEST_TELLING and len(wrong) >= (1 - _NEARLY_NONE) * len(telling):
        arguments, expected, value = wrong[0]
        call = f"{entry_point}({', '.join(map(repr, arguments))})"
        assert False, f"{call:.120} gives {value!r:.60}, not {expected!r:.60}"  # noqa: B011, PT015


def _published_inputs(check: Function, reference: Function) -> list[tuple[Any, ...]]:
    inputs: list[tuple[Any, ...]] = []

    def record(*arguments: Any) -> Any:
        if len(inputs) == _TRIES:
            raise _GiveUp
        inputs.append(deepcopy(arguments))
        return reference(*arguments)

    with suppress(Exception, _GiveUp):
        check(record)
    return inputs


def _fresh_cases(
    reference: Function, published: list[tuple[Any, ...]], draw: Random
) -> list[tuple[tuple[Any, ...], Any]]:
    """Return arguments, each with what the reference gives for them."""
    seen = set(map(repr, published))
    short = [
        arguments for arguments in published if arguments and len(repr(arguments)) <= _LONGEST_INPUT
    ]
    cases: list[tuple[tuple[Any, ...], Any]] = []
    for _ in range(_TRIES if short else 0):
        arguments = list(draw.choice(short))
        place = draw.randrange(len(arguments))
        arguments[place] = _changed(arguments[place], draw)
        if (text := repr(tuple(arguments))) not in seen and len(cases) < _INPUTS:
            seen.add(text)
            with suppress(Exception, _GiveUp):
                cases.append((tuple(arguments), _briefly(reference, deepcopy(arguments))))
    return cases


def _changed(value: Any, draw: Random) -> Any:
    """Change the value so little that it is likely still to meet the problem's conditions."""
    if isinstance(value, bool) or not value:
        return value
    if isinstance(value, (int, float)):
        step = draw.randint(1, 6)
        return value + step if value > 0 else value - step
    if isinstance(value, str):
        separator = " " if " " in value.strip() else ""
        return separator.join(_rearranged(value.split(" ") if separator else list(value), draw))
    if not isinstance(value, (list, tuple)):
        return value
    items = list(value)
    if isinstance(value, tuple) or draw.random() < 0.5:
        place = draw.randrange(len(items))
        items[place] = _changed(items[place], draw)
        return type(value)(items)
    return _rearranged(items, draw)


def _rearranged(items: list[Any], draw: Random) -> list[Any]:
    one, other = draw.randrange(len(items)), draw.randrange(len(items))
    way = draw.choice(("swap", "drop", "repeat"))
    if way == "swap":
        items[one], items[other] = items[other], items[one]
    elif way == "drop" and len(items) > 2:
        del items[one]
    else:
        items.insert(other, deepcopy(items[one]))
    return items


def _briefly(reference: Function, arguments: list[Any]) -> Any:
    """Call it with a time limit, since a reference may never end on an input that is not valid."""
    steps = 0

    def count_step(*_: Any) -> Any:
        nonlocal steps
        if (steps := steps + 1) > _REFERENCE_STEPS:
            raise _GiveUp
        return count_step

    sys.settrace(count_step)
    try:
        return reference(*arguments)
    finally:
        sys.settrace(None)


def _attempt(candidate: Function, arguments: tuple[Any, ...]) -> Any:
    try:
        return candidate(*arguments)
    except Exception as error:
        return type(error)


def _is_same(expected: Any, value: Any) -> bool:
    expected, value = (
        getattr(result, "tolist", lambda same=result: same)() for result in (expected, value)
    )
    if isinstance(expected, float) and isinstance(value, (int, float)):
        return math.isclose(expected, value, rel_tol=1e-3, abs_tol=1e-4)
    if isinstance(expected, (list, tuple)) and isinstance(value, (list, tuple)):
        return len(expected) == len(value) and all(map(_is_same, expected, value))
    try:
        return bool(expected == value)
    except ValueError:  # It holds an array.
        return False
