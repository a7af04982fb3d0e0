"""A pytest plug-in that runs a share of a project's tests, and reports what each one calls."""

import cProfile
import inspect
import re
import signal
import threading
import time
import zlib
from collections.abc import Generator
from types import CodeType, FrameType
from typing import Any, NoReturn

import pytest

from .paths import WORK
from .reporting import Reporter

_LONGEST_VALUE, _LONGEST_DOCTEST = 400, 4000


class TookTooLong(BaseException):
    """It is no Exception, so that a test does not catch it."""


class Surveyor:
    def __init__(self, reporter: Reporter, order: dict[str, Any]) -> None:
        self._reporter, self._study = reporter, order["study"]
        self._reported_calls: set[tuple[str, str]] = set()

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> Generator[None, Any, Any]:
        """Keep the files of this share, without the tests that an earlier run got through."""
        result = yield
        share, shares, done = self._study["share"], self._study["shares"], set(self._study["done"])
        items[:] = [
            item
            for item in items
            if item.name != self._reporter.canary and item.nodeid not in done
            if isinstance(item, pytest.DoctestItem) or not self._study["only_doctests"]
            if zlib.crc32(item.nodeid.partition("::")[0].encode()) % shares == share
        ]
        self._reporter.send("to run", names=[item.nodeid for item in items])
        return result

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, Any, Any]:
        in_threads: set[CodeType] = set()
        profile, started = cProfile.Profile(builtins=False), time.monotonic()
        facts = _facts_of(item)
        threading.settrace(lambda frame, *_: in_threads.add(frame.f_code))
        signal.signal(signal.SIGPROF, _stop)
        signal.setitimer(signal.ITIMER_PROF, self._study["cpu_seconds"])
        signal.signal(signal.SIGALRM, _stop)
        signal.setitimer(signal.ITIMER_REAL, 6 * self._study["cpu_seconds"])
        profile.enable()
        try:
            return (yield)
        finally:
            profile.disable()
            for timer in (signal.ITIMER_PROF, signal.ITIMER_REAL):
                signal.setitimer(timer, 0)
            threading.settrace(None)
            facts["seconds"] = time.monotonic() - started
            self._reporter.send("calls", **facts, **self._calls_in(profile, in_threads, item))

    def _calls_in(
        self, profile: cProfile.Profile, in_threads: set[CodeType], item: pytest.Item
    ) -> dict[str, Any]:
        test_file = getattr(getattr(_function_of(item), "__code__", None), "co_filename", "")
        functions, direct, pairs = set(map(_name_of, list(in_threads))), set(), set()
        for entry in profile.getstats():
            if not isinstance(entry.code, CodeType):
                continue
            caller, file = _name_of(entry.code), entry.code.co_filename
            if not caller and not file.startswith("<doctest "):
                continue
            called = {_name_of(call.code) for call in entry.calls or ()} - {"", caller}
            functions.add(caller)
            # Tests may stand in the module that they test.
            if not caller or (file == test_file and "test" in caller.casefold()):
                direct |= called
            else:
                pairs |= {(caller, function) for function in called}
        new_pairs = sorted(pairs - self._reported_calls)
        self._reported_calls |= pairs
        return {"functions": sorted(functions - {""}), "direct": sorted(direct), "pairs": new_pairs}


def _stop(signal_number: int, frame: FrameType | None) -> NoReturn:
    raise TookTooLong


def _name_of(code: object) -> str:
    """Return "path:Class.name" for the project's code. An inner function counts as its outer."""
    if not isinstance(code, CodeType) or not code.co_filename.startswith(f"{WORK}/"):
        return ""
    path = code.co_filename.removeprefix(f"{WORK}/")
    return f"{path}:{code.co_qualname.partition('.<')[0]}"


def _function_of(item: pytest.Item) -> object:
    function = getattr(item, "function", None)
    return inspect.unwrap(function) if callable(function) else None


def _facts_of(item: pytest.Item) -> dict[str, Any]:
    """Return what is needed to show the test in a prompt."""
    if isinstance(item, pytest.DoctestItem):
        text = "".join(
            ">>> " + example.source.rstrip("\n").replace("\n", "\n... ") + "\n" + example.want
            for example in item.dtest.examples
        )
        return {"name": item.nodeid, "doctest": text if len(text) <= _LONGEST_DOCTEST else "…"}
    definitions = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
    helpers = [found[-1].func for found in definitions.values() if found]
    for name in ("setUpClass", "setUpTestData", "setUp", "setup_class", "setup_method"):
        helpers.append(getattr(getattr(item, "cls", None), name, None))
    codes = (getattr(inspect.unwrap(helper), "__code__", None) for helper in helpers if helper)
    parameters = getattr(getattr(item, "callspec", None), "params", {})
    return {
        "name": item.nodeid,
        "source": _name_of(getattr(_function_of(item), "__code__", None)),
        "fixtures": list(filter(None, map(_name_of, codes))),
        "parameters": ", ".join(f"{name}={_written(value)}" for name, value in parameters.items()),
    }


def _written(value: object) -> str:
    if inspect.isclass(value) or inspect.isfunction(value):
        return value.__name__
    try:
        return re.sub(r" at 0x[\da-f]+", "", repr(value))[:_LONGEST_VALUE]
    except Exception:
        return f"<{type(value).__name__}>"
