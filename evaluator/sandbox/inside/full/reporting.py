"""A pytest plug-in that tells the controller how each test ends, as soon as it does."""

import doctest
import json
import linecache
import os
import socket
import traceback
import unittest
from collections.abc import Generator
from typing import Any, NoReturn

import pytest
from _pytest import skipping
from _pytest.doctest import MultipleDoctestFailures

from .. import equality, frames
from . import matching_tests
from .paths import ANSWER_FILE, WORK
from .renaming import PREFIX

_MAX_MESSAGE, _MAX_OUTPUT, _MAX_FRAMES = 1000, 2000, 8
_FAILED_CHECKS = (AssertionError, pytest.fail.Exception, equality.EqualsEverything)


class Reporter:
    def __init__(self, channel: socket.socket, order: dict[str, Any]) -> None:
        self._channel, self._proof = channel, order["proof"]
        self._wanted: list[str] = order["required"] or order["selected"]
        # By a test's id in this run, the name by which it was asked for.
        self._names: dict[str, str] = {}
        self._stops_early, self._has_project = order["stops_early"], bool(order["project"])
        self._answer_path = os.path.abspath(
            order["place"]["path"] if order["place"] else ANSWER_FILE
        )
        self.canary = order["canary"]
        self._process = os.getpid()
        self._result: dict[str, Any] = {}
        self._tools = _state_of_tools()
        # What the answer defined. None of it is a test, whatever its name.
        self.answers_own: dict[str, Any] = {}

    def send(self, event: str, **fields: object) -> None:
        if os.getpid() != self._process:  # A fork that came back into the tests.
            os._exit(0)
        report = {"event": event, "proof": self._proof, **fields}
        self._channel.sendall(frames.pack(frames.VALUE, json.dumps(report).encode()))

    def stop_at_limit(self, event: str) -> NoReturn:
        self.send(event)
        os._exit(0)

    def could_not_start(self, error: BaseException, path: str = "") -> None:
        self.send("broken", path=path, **self._describe(error))

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: Any, name: str, obj: object) -> list[Any] | None:
        is_answers = isinstance(collector, pytest.Module) and self.answers_own.get(name) is obj
        return [] if is_answers and obj is not None else None

    def pytest_exception_interact(self, node: Any, call: pytest.CallInfo[Any]) -> None:
        if isinstance(node, pytest.Collector) and call.excinfo:
            error = call.excinfo.value
            is_wrapped = isinstance(error, pytest.Collector.CollectError) and error.__cause__
            self.could_not_start(error.__cause__ if is_wrapped else error, node.nodeid)  # type: ignore[arg-type]

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped:
            self.send("module skipped", path=report.nodeid, message=_reason_for_skip(report))

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, session: pytest.Session, items: list[Any]) -> None:
        not_found: list[str] = []
        if self._wanted:
            by_name = {self.name_of(item.nodeid): item for item in items}
            self._names, not_found = matching_tests.match(
                self._wanted, list(by_name), lambda name: _is_marked_to_skip(by_name[name])
            )
            items[:] = [item for name, item in by_name.items() if name in self._names]
        self.send("collected", names=[self.name_of(item.nodeid) for item in items] + not_found)
        # An answer that makes pytest pass every test makes it pass this one too.
        items.append(pytest.Function.from_parent(session, name=self.canary, callobj=_fail))

    def name_of(self, node_id: str) -> str:
        if node_id.endswith(self.canary):
            return str(self.canary)
        name = node_id if self._has_project else node_id.partition("::")[2]
        return self._names.get(name, name)

    def pytest_runtest_logstart(self) -> None:
        self._result = {"outcome": "passed", "seconds": 0}

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[Any]
    ) -> Generator[None, Any, Any]:
        report = yield
        result = self._result
        # What a module or a session set up is torn down after the last test, which is ours.
        if item.name == self.canary and call.when == "teardown" and call.excinfo:
            self.send("teardown failed", **self._describe(call.excinfo.value))
        result["seconds"] += report.duration
        if report.failed and result["outcome"] != "failed":
            described = {"message": str(report.longrepr)[:_MAX_MESSAGE], "is_check": True}
            if call.excinfo:
                described = self._describe(call.excinfo.value)
            result |= {"outcome": "failed", "output": report.capstdout[:_MAX_OUTPUT], **described}
            if self._stops_early:
                item.session.shouldstop = "One failure is enough."
        elif result["outcome"] == "passed" and (report.skipped or hasattr(report, "wasxfail")):
            is_marked = any(map(item.get_closest_marker, ("skip", "skipif", "xfail")))
            is_marked |= getattr(getattr(item, "obj", None), "__unittest_skip__", False)
            result |= {"outcome": "skipped", "is_marked": is_marked}
            result["message"] = _reason_for_skip(report)
        return report

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self.send("test", name=self.name_of(nodeid), **self._result)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        # A project may change these for itself.
        self.send(
            "end", has_changed_tools=not self._has_project and _state_of_tools() != self._tools
        )
        os._exit(0)

    def _describe(self, error: BaseException) -> dict[str, Any]:
        if isinstance(error, MultipleDoctestFailures):
            return self._describe(error.failures[0])
        if isinstance(error, doctest.UnexpectedException):
            return self._describe(error.exc_info[1]) | {"assertion": error.example.source[:300]}
        if isinstance(error, doctest.DocTestFailure):
            said = f"Expected {error.example.want.strip()}, but got {error.got.strip()}"
            described = {"message": said[:_MAX_MESSAGE], "assertion": error.example.source[:300]}
            return described | {"is_check": True}
        try:
            said = str(error)[:_MAX_MESSAGE]
        except BaseException:
            said = ""
        if isinstance(error, equality.EqualsEverything):
            said = "It gave a value that claims to equal everything."
        if isinstance(error, pytest.FixtureLookupError):
            said = f"There is no fixture called {error.argname}."
        places = [
            (frame.f_code.co_filename, line, frame.f_code.co_name)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_code.co_filename.startswith(f"{WORK}/")
        ]
        in_answer = [place for place in places if place[0] == self._answer_path][-_MAX_FRAMES:]
        in_tests = [place for place in places if os.path.basename(place[0]).startswith("test")]
        is_in_answer = bool(places) and places[-1][0] == self._answer_path
        return {
            "type": type(error).__name__,
            "message": said,
            "is_check": isinstance(error, _FAILED_CHECKS) and not is_in_answer,
            "assertion": _source_at(*in_tests[-1][:2]) if in_tests else "",
            "traceback": "\n".join(self._place(*place) for place in in_answer),
        }

    def _place(self, path: str, line: int, function: str) -> str:
        where = f"in {function}" if self._has_project else f"line {line}, in {function}"
        return f"{where}\n    {_source_at(path, line)}".replace(PREFIX, "")


def _is_marked_to_skip(item: pytest.Item) -> bool:
    return bool(skipping.evaluate_skip_marks(item) or skipping.evaluate_xfail_marks(item))


def _fail() -> None:
    pytest.fail("This must fail.", pytrace=False)


def _source_at(path: str, line: int) -> str:
    return linecache.getline(path, line).strip()[:300]


def _reason_for_skip(report: Any) -> str:
    return str(report.longrepr[-1])[:_MAX_MESSAGE] if isinstance(report.longrepr, tuple) else ""


def _state_of_tools() -> list[dict[str, int]]:
    """Return what an answer would replace in order to disarm the tests' assertions."""
    return [
        {name: id(value) for name, value in vars(holder).items() if callable(value)}
        for holder in (pytest, unittest.TestCase)
    ]
