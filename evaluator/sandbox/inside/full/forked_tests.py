"""Runs tests that pytest has already collected, in a fork, with other code in one function.

That takes milliseconds, where a new cell would have to collect the tests again.
"""

import __future__

import ast
import gc
import importlib
import json
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from types import CodeType, FrameType, FunctionType
from typing import Any, TypeVar

import pytest

Value = TypeVar("Value")
Report = dict[str, Any]


class FunctionInUse:
    """The project's function, as the tests' process has loaded it."""

    def __init__(self, module: str, path: str, class_name: str, name: str) -> None:
        self._class_name = class_name
        self._objects = _loaded(path, class_name, name)
        if not self._objects:  # The tests import it only as they run.
            importlib.import_module(module)
            self._objects = _loaded(path, class_name, name)
        self._original = self._objects[0].__code__

    def replace_code(self, definition: str) -> CodeType:
        """Make it run that definition, whose lines keep their numbers."""
        tree = ast.parse(definition)
        if "__class__" in self._original.co_freevars:  # The new code must have the same.
            tree.body[0].body += ast.parse("__class__").body  # type: ignore[attr-defined]
        if self._class_name:
            [owner] = ast.parse(f"class {self._class_name}: pass").body
            owner.body, tree.body = tree.body, [owner]  # type: ignore[attr-defined]
        flags = self._original.co_flags & __future__.annotations.compiler_flag
        with warnings.catch_warnings(action="ignore"):
            module = compile(tree, self._original.co_filename, "exec", flags, dont_inherit=True)
            wanted = self._original.co_qualname
            code = next(code for code in codes_in(module) if code.co_qualname == wanted)
            for function in self._objects:
                function.__code__ = code
        return code


def _loaded(path: str, class_name: str, name: str) -> list[FunctionType]:
    wanted = os.path.abspath(path), f"{class_name}.{name}".lstrip(".")
    found = [
        value
        for value in gc.get_objects()
        if type(value) is FunctionType
        and (value.__code__.co_filename, value.__code__.co_qualname) == wanted
    ]
    # Of a property's getter and setter, the problem is the later.
    last_line = max((function.__code__.co_firstlineno for function in found), default=0)
    return [function for function in found if function.__code__.co_firstlineno == last_line]


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


@contextmanager
def tracing(
    codes: list[CodeType], on_event: Callable[[FrameType, str, Any], object]
) -> Iterator[None]:
    identities = set(map(id, codes))

    def trace(frame: FrameType, event: str, value: Any) -> Any:
        if id(frame.f_code) not in identities:
            return None
        on_event(frame, event, value)
        return trace

    threading.settrace(trace)
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(None)
        threading.settrace(None)


def in_fork(work: Callable[[], Iterator[Value]]) -> list[Value]:
    """Return what the work yields in a process of its own, up to any crash or time-out."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            for value in work():
                os.write(writing, json.dumps(value).encode() + b"\n")
        finally:
            os.write(writing, b"\n")  # A process that a test started may hold the pipe open.
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as pipe:
        lines = list(iter(lambda: pipe.readline().strip(), b""))
    os.waitpid(child, 0)
    return list(map(json.loads, lines))


class Runner:
    """Runs single tests in a fork. `reporter` is the plug-in that must not hear of them."""

    def __init__(self, session: pytest.Session, reporter: object) -> None:
        *tests, self._last = session.items
        self._items = {item.nodeid: item for item in tests}
        self._plugins, self._reporter = session.config.pluginmanager, reporter
        self._has_passed = True
        # By test, the CPU time that the real function needs.
        self.seconds: dict[str, float] = {}

    @property
    def tests(self) -> list[str]:
        return list(self._items)

    def set_up_session(self) -> None:
        """Make the first test's lasting fixtures, such as a database, once for all the forks."""
        first = next(iter(self._items.values()))
        self._plugins.unregister(self._reporter)
        quietly = pytest.CallInfo.from_call  # An error will show when the test itself runs.
        quietly(lambda: first.ihook.pytest_runtest_setup(item=first), "setup")
        quietly(
            lambda: first.ihook.pytest_runtest_teardown(item=first, nextitem=self._last), "teardown"
        )
        if isinstance(first, pytest.Function | pytest.DoctestItem):
            first._initrequest()
        self._plugins.register(self._reporter)

    def outcomes(self, tests: list[str]) -> Iterator[bool]:
        """Yield whether each passes. The process is killed at a test that takes far too long."""
        if not self._plugins.is_registered(self):
            self._plugins.unregister(self._reporter)
            self._plugins.register(self)
        items = [self._items[test] for test in tests]
        for item, following in zip(items, [*items[1:], self._last], strict=False):
            allowed = 0.3 + 4 * self.seconds.get(item.nodeid, 2)
            signal.signal(signal.SIGPROF, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_PROF, allowed)
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_REAL, 3 + 4 * allowed)
            self._has_passed, started = True, time.process_time()
            item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
            self.seconds[item.nodeid] = time.process_time() - started
            yield self._has_passed

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, Any]:
        report = yield
        self._has_passed &= report.passed
        return report
