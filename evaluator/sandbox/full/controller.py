"""A full slot's controller: orders cells for each job and reports to the host. It runs no code."""

import ast
import secrets
import warnings
from contextlib import closing
from dataclasses import asdict
from typing import Any

from evaluator.sandbox.full.cells import CellReport, WarmProcess
from evaluator.sandbox.full.results import Finding, examiners_finding, finding_of
from evaluator.sandbox.inside import examiner, frames, job_loop, wire
from evaluator.sandbox.inside.failure import Failure, raised, too_much_cpu
from evaluator.sandbox.inside.full.paths import ANSWER_FILE, TESTS_FILE
from evaluator.sandbox.jobs import Limits

_SETTING_UP = Limits(cpu_seconds=120, wall_seconds=300)
_FAILS_ISOLATED = "Its tests pass in its own process, but not when they only get its plain values."
_NOT_DUE_TO_ISOLATION = ("judge_error", "timeout", "out_of_memory")
_CHOICES_OF_A_SUITE = ("required", "in_one_module", "stops_early")
_ORDINARY_ORDER: dict[str, Any] = {
    "role": "tests",
    # Blank, or what the cell's folder is: the project "itself", or a "copy".
    "project": "",
    "files": {},
    "place": None,
    "required": None,
    "selected": [],
    "options": [],
    "import_folders": ["."],
    "stops_early": False,
    # In a project, the files or folders in which pytest looks for tests.
    "paths": [],
    "study": None,
}


def main(requests: int, replies: int) -> None:
    reader = frames.FrameReader(requests)
    setup = wire.decode(reader.wait()[1])
    with closing(WarmProcess(setup, lifeline=requests)) as warm:
        job_loop.serve(reader, replies, dict, _Controller(warm, setup["project"]).examine)


class _Controller:
    def __init__(self, warm: WarmProcess, project: dict[str, bytes]) -> None:
        self._warm, self._has_project = warm, bool(project)
        self._compiled: set[str] = set()
        if project:
            order = {"role": "files", "project": "itself", "files": project}
            if overrun := self._run(_SETTING_UP, order)[0].overrun:
                raise SystemExit(overrun.detail["message"])

    def examine(
        self, suite: dict[str, Any], program: str, limits: dict[str, Any], _: bool
    ) -> job_loop.Report:
        cell, finding = CellReport(), Finding(_syntax_error(program), [])
        if finding.failure is None:
            run = self._in_project if self._has_project else self._alone
            if suite["kind"] in examiner.SUITES:
                run = self._with_examiner
            cell, finding = run(program, suite, Limits(**limits))
        report = job_loop.report_of(finding.failure, cell.cpu_seconds, cell.peak_memory_bytes)
        if suite.get("study"):
            report["prepared"] = wire.encode(cell.reports)
        return report | {"tests": finding.tests}

    def _with_examiner(
        self, program: str, suite: dict[str, Any], limits: Limits
    ) -> tuple[CellReport, Finding]:
        """Run the strict sandbox's tests, with new cells for each of their parts."""
        usual = _ORDINARY_ORDER | {"memory_bytes": limits.memory_bytes}
        order = {"role": "examiner", "suite": suite, "program": program, "limits": asdict(limits)}
        for part in range(len(examiner.SUITES[suite["kind"]])):
            tests = usual | order | {"part": part, "proof": secrets.token_hex(16)}
            cell = self._run_cells(limits, tests, usual | {"role": "sample"})
            if (finding := examiners_finding(cell)).failure:
                break
        return cell, finding

    def _alone(
        self, program: str, suite: dict[str, Any], limits: Limits
    ) -> tuple[CellReport, Finding]:
        """Run it beside its tests, and then isolated if its reference can pass that way."""

        def order_with(code: str) -> dict[str, Any]:
            files = suite["files"] | {ANSWER_FILE: code.encode()}
            return {"program": code, "entry_point": suite["entry_point"], "files": files}

        def tests_with(code: str) -> dict[str, Any]:
            order = order_with(code) | {name: suite[name] for name in _CHOICES_OF_A_SUITE}
            order["files"][TESTS_FILE] = suite["script"].encode()
            return order

        cell, finding = self._run(limits, tests_with(program))
        if finding.failure or not suite["is_isolated"]:
            return cell, finding
        # The tests get the prompt's own helpers, and a stand-in for its function.
        answer = order_with(program) | {"role": "answer"}
        isolated = self._run(limits, tests_with(suite["helpers"]), answer)[1]
        if isolated.failure and _is_due_to_isolation(isolated.failure):
            isolated.failure.verdict = "wrong_answer"
            isolated.failure.detail["message"] = _FAILS_ISOLATED
            isolated.failure.detail.pop("error", None)
        return cell, isolated

    def _in_project(
        self, program: str, suite: dict[str, Any], limits: Limits
    ) -> tuple[CellReport, Finding]:
        shared = {name: suite[name] for name in ("import_folders", "entry_point", "options")}
        paths = list(dict.fromkeys(test.partition("::")[0] for test in suite["selected"]))
        # pytest takes seconds to compile a large file of tests, and keeps the result beside it.
        if suite["place"] and (new := sorted(set(paths) - self._compiled)):
            options = [*suite["options"], "--collect-only"]
            self._run(_SETTING_UP, shared | {"project": "itself", "options": options, "paths": new})
            self._compiled.update(new)
        own = ("place", "required", "selected", "files", "stops_early", "study")
        order = shared | {name: suite[name] for name in own}
        return self._run(limits, order | {"project": "copy", "program": program, "paths": paths})

    def _run(
        self, limits: Limits, tests: dict[str, Any], answer: dict[str, Any] | None = None
    ) -> tuple[CellReport, Finding]:
        usual = _ORDINARY_ORDER | {"memory_bytes": limits.memory_bytes}
        words = {"proof": secrets.token_hex(16), "canary": f"test_{secrets.token_hex(6)}"}
        tests = usual | tests | words
        cell = self._run_cells(limits, tests, answer and usual | answer)
        return cell, finding_of(cell, tests["required"], words["canary"])

    def _run_cells(
        self, limits: Limits, tests: dict[str, Any], answer: dict[str, Any] | None
    ) -> CellReport:
        cell = self._warm.run(limits, tests, answer)
        if not cell.overrun and cell.cpu_seconds > limits.cpu_seconds:
            cell.overrun = too_much_cpu(limits.cpu_seconds)
        return cell


def _is_due_to_isolation(failure: Failure) -> bool:
    return failure.verdict not in _NOT_DUE_TO_ISOLATION and "limit" not in failure.detail


def _syntax_error(program: str) -> Failure | None:
    """Return the program's syntax error, if it has one. Parsing runs none of it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(program.encode())
    except SyntaxError as error:
        failure = raised("syntax_error", type(error).__name__, error.msg)
        where = f"line {error.lineno}\n    {(error.text or '').strip()[:120]}"
        return failure.adding(traceback=f"{where}\n{failure.detail['message']}")
    except (ValueError, RecursionError, MemoryError) as error:
        return raised("syntax_error", type(error).__name__, str(error))
    return None
