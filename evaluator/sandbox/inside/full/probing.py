"""A pytest plug-in that finds out what a function's tests demand, before they run as usual.

It tries each of the host's mutants, which is the function with one small change. A test that fails
a mutant demands what was changed. It also chooses the tests to show, so that they fail each mutant
that asks for an example.
"""

import contextlib
import gc
import importlib
import resource
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import pytest

from . import hard_coding
from .forked_tests import FunctionInUse, Report, Runner, codes_in, in_fork, tracing
from .reporting import Reporter

# How many tests must fail a mutant before it is taken that all would.
_ENOUGH_FAILURES = 3


class Prober:
    def __init__(self, reporter: Reporter, order: dict[str, Any]) -> None:
        self._reporter, self._study, self._order = reporter, order["study"], order
        # By test, the lines of the function that it runs.
        self._lines: dict[str, set[int]] = {}
        self._shown: list[str] = []

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        self._runner = Runner(session, self._reporter)
        if self._runner.tests:
            place, name = self._order["place"], self._order["entry_point"]
            self._function = FunctionInUse(
                self._study["module"], place["path"], place["class_name"], name
            )
            self._runner.set_up_session()
            gc.freeze()  # Or each fork would copy the memory that its collector looks through.
            self._reporter.send("probed", **self._probe())

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        if nodeid.endswith(self._reporter.canary):
            self._reporter.send(
                "time", cpu_seconds=sum(resource.getrusage(resource.RUSAGE_SELF)[:2])
            )

    def _probe(self) -> Report:
        by_name = {self._reporter.name_of(test): test for test in self._runner.tests}
        self._names = {test: name for name, test in by_name.items()}
        tests = [by_name[name] for name in self._study["closest_first"] if name in by_name]
        if unsteady := self._trace(tests):
            return {"unusable": [self._names[test] for test in unsteady]}
        always = [test for test in tests if self._names[test] in self._study["always_shown"]]
        self._shown = list(always)
        if self._study["needs_examples"]:
            self._shown += [test for test in tests if self._can_show(test)][:1]
        caught, unexplained = [], set[str]()
        for mutant in self._study["mutants"]:
            caught.append(self._try(mutant, unexplained))
            if mutant["must_be_caught"] and not caught[-1]:
                return {"caught": caught}
        if unexplained:
            return {"unexplained": sorted(self._names[test] for test in unexplained)}
        can_be_hard_coded = self._can_be_hard_coded()
        if can_be_hard_coded and not self._study["needs_examples"] and self._shown != always:
            self._shown = always
            can_be_hard_coded = self._can_be_hard_coded()
        shown = [self._names[test] for test in self._shown]
        return {"caught": caught, "shown": shown, "can_be_hard_coded": can_be_hard_coded}

    def _trace(self, tests: list[str]) -> list[str]:
        """Note which lines each test runs. Return the tests that fail with the real function."""

        def run() -> Iterator[Report]:
            lines, known = set[int](), set(sys.modules)
            code = self._function.replace_code(self._study["function"])
            with tracing(list(codes_in(code)), lambda frame, *_: lines.add(frame.f_lineno)):
                for test, passed in zip(tests, self._runner.outcomes(tests), strict=True):
                    imported = [name for name in sys.modules if name not in known]
                    facts = {"lines": list(filter(None, lines)), "imported": imported}
                    yield facts | {"passed": passed, "seconds": self._runner.seconds[test]}
                    known.update(imported)
                    lines.clear()

        reports, failed = in_fork(run), []
        for test, report in zip(tests, reports, strict=False):
            self._lines[test], self._runner.seconds[test] = set(report["lines"]), report["seconds"]
            if not report["passed"]:
                failed.append(test)
            for module in report["imported"]:  # Or each fork would import it again.
                with contextlib.suppress(Exception, pytest.skip.Exception):
                    importlib.import_module(module)
        if len(reports) < len(tests):  # The next one crashed or never ended.
            failed.append(tests[len(reports)])
        return failed

    def _try(self, mutant: dict[str, Any], unexplained: set[str]) -> bool:
        """Return whether tests catch it. Show one that does, or else add them to `unexplained`."""
        tests = [test for test, lines in self._lines.items() if mutant["line"] in lines | {0}]
        tests.sort(key=lambda test: (test not in self._shown, not self._can_show(test)))

        def run() -> Iterator[bool | None]:
            self._function.replace_code(mutant["code"])
            outcomes = []
            for test, passed in zip(tests, self._runner.outcomes(tests), strict=True):
                yield passed
                outcomes.append(passed)
                if mutant["is_special_case"] and not any(outcomes):
                    if len(outcomes) == _ENOUGH_FAILURES:
                        break
                elif not all(outcomes) and (self._can_show(test) or not mutant["needs_example"]):
                    break
            yield None  # The mark of the end.

        outcomes = in_fork(run) if tests else [None]
        # With no mark at the end, the next test crashed or never ended.
        outcomes = outcomes[:-1] if None in outcomes else [*outcomes, False]
        failing = [test for test, passed in zip(tests, outcomes, strict=False) if not passed]
        if not failing or (mutant["is_special_case"] and not any(outcomes)):
            return False
        if mutant["wants_example"] and failing[0] not in self._shown:
            if self._can_show(failing[0]):
                self._shown.append(failing[0])
            elif mutant["needs_example"]:
                unexplained.update(failing)
        return True

    def _can_show(self, test: str) -> bool:
        """Whether it is shown, or would fit. Tests may share pieces, such as a fixture."""
        if test in self._shown:
            return True
        pieces = (self._study["pieces"].get(self._names[one], {}) for one in [*self._shown, test])
        sizes = {name: size for own in pieces for name, size in own.items()}
        is_showable = self._names[test] in self._study["pieces"]
        return is_showable and sum(sizes.values()) <= self._study["room"]

    def _can_be_hard_coded(self) -> bool:
        hidden = [test for test in self._lines if test not in self._shown]
        check = partial(hard_coding.would_pass, self._function, self._study["hard_coded"])
        return bool(self._shown) and (not hidden or check(self._runner, self._shown, hidden))
