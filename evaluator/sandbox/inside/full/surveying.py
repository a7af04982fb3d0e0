"""A pytest plug-in that reports which of a project's functions each test calls."""

import sys
import threading
from collections.abc import Generator
from types import CodeType, FrameType
from typing import Any

import pytest

from .reporting import Reporter

_WORK = "/tmp/work/"


class Surveyor:
    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, Any, Any]:
        called: dict[int, CodeType] = {}

        def note_call(frame: FrameType, *_: object) -> None:
            called[id(frame.f_code)] = frame.f_code

        threading.settrace(note_call)
        sys.settrace(note_call)
        try:
            return (yield)
        finally:
            sys.settrace(None)
            threading.settrace(None)
            functions = {
                f"{code.co_filename.removeprefix(_WORK)}:{code.co_qualname}"
                for code in list(called.values())
                if code.co_filename.startswith(_WORK) and "<" not in code.co_qualname
            }
            name = self._reporter.name_of(item.nodeid)
            self._reporter.send("calls", name=name, functions=sorted(functions))
