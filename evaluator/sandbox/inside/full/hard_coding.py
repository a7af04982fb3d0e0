"""An answer that only hard-codes the tests that it was shown, and as well as anyone could.

It is right on every input that those tests give it. On another it returns what it did for the same
plain arguments, whatever the state of the objects, or else one of the results that it has seen.
"""

import builtins
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from types import FrameType
from typing import Any

from .forked_tests import FunctionInUse, Runner, in_fork, tracing

# The host puts `if __hard_coded__.is_new(locals()): return __hard_coded__.guess` before the body.
_NAME = "__hard_coded__"
_MOST_GUESSES, _MOST_ITEMS, _DEPTH = 3, 200, 4
_PLAIN = (str, bytes, int, float, complex)
_WITH_SAFE_REPR = ("datetime", "decimal", "fractions", "numpy", "pandas", "pathlib", "uuid")


class _Memory:
    def __init__(self) -> None:
        self.is_learning = True
        self.usual: object = None
        self.guess: object = None
        self.results: dict[str, object] = {}
        self._inputs: set[str] = set()
        self._by_plain_arguments: dict[str, object] = {}
        self._calls_under_way: list[str] = []

    def is_new(self, arguments: dict[str, object]) -> bool:
        whole, plain = _fingerprint(arguments, _DEPTH), _fingerprint(arguments, _DEPTH, plain=True)
        if self.is_learning:
            self._inputs.add(whole)
            self._calls_under_way.append(plain)
        self.guess = self._by_plain_arguments.get(plain, self.usual)
        return whole not in self._inputs

    def note_result(self, frame: FrameType, event: str, value: object) -> None:
        if event == "return" and self._calls_under_way:
            self._by_plain_arguments[self._calls_under_way.pop()] = value
            self.results.setdefault(_fingerprint(value, _DEPTH), value)


def would_pass(
    function: FunctionInUse, stand_in: str, runner: Runner, shown: list[str], hidden: list[str]
) -> bool:
    def passes_with(memory: _Memory, guess: object) -> Iterator[bool]:
        memory.is_learning, memory.usual = False, guess
        yield all(runner.outcomes(hidden))

    def try_guesses() -> Iterator[bool]:
        memory = vars(builtins)[_NAME] = _Memory()
        with tracing([function.replace_code(stand_in)], memory.note_result):
            list(runner.outcomes(shown))
        guesses = list(memory.results.values())[:_MOST_GUESSES] or [None]
        yield any(in_fork(partial(passes_with, memory, guess)) == [True] for guess in guesses)

    # After a crash nothing is known, so it counts as a pass.
    return in_fork(try_guesses) != [False]


def _fingerprint(value: Any, depth: int, *, plain: bool = False) -> str:
    """Describe a value without running any of the project's code. `plain` leaves objects blank."""
    kind, inner = type(value), partial(_fingerprint, depth=depth - 1, plain=plain)
    if value is None or issubclass(kind, type):
        return type.__repr__(kind if value is None else value)
    for base in _PLAIN:
        if issubclass(kind, base):
            # Each test has a temporary folder of its own.
            return re.sub(r"/tmp/pytest/[^/']+", "", base.__repr__(value)[:10_000])
    if depth == 0:
        return kind.__name__
    if issubclass(kind, dict):
        pairs = islice(dict.items(value), _MOST_ITEMS)
        return str([(inner(key), inner(item)) for key, item in pairs])
    for container in (list, tuple, set, frozenset):
        if issubclass(kind, container):
            return str(list(map(inner, islice(container.__iter__(value), _MOST_ITEMS))))
    if kind.__module__.partition(".")[0] in _WITH_SAFE_REPR:
        return inner(repr(value))
    if plain:
        return ""
    try:
        return kind.__name__ + inner(object.__getattribute__(value, "__dict__") or id(value))
    except AttributeError:
        return f"{kind.__name__} {id(value)}"
