"""A full slot's controller: orders cells for each job and reports to the host. It runs no code."""

import ast
import secrets
import warnings
from dataclasses import asdict, replace
from typing import Any

from evaluator.sandbox.full.cells import CellReport, WarmProcess
from evaluator.sandbox.full.results import Result, examiners_result, result_of
from evaluator.sandbox.inside import examiner, frames, wire
from evaluator.sandbox.inside.failure import Failure, storable
from evaluator.sandbox.jobs import Limits

_ANSWER_FILE, _TESTS_FILE = "solution.py", "test_solution.py"
_SETTING_UP = Limits(cpu_seconds=120, wall_seconds=300)
_APART = "Its tests pass in its own process, but not when they only get its plain values."
_NOT_FOR_BEING_APART = ("judge_error", "timeout", "out_of_memory")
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
    "surveys": False,
}


def main(requests: int, replies: int) -> None:
    reader = frames.FrameReader(requests)
    setup = wire.decode(reader.wait()[1])
    warm = WarmProcess(setup, lifeline=requests)
    suites: dict[str, dict[str, Any]] = {}
    try:
        controller = _Controller(warm, setup["project"])
        frames.write_all(replies, frames.pack(frames.READY))
        while True:
            kind, content = reader.wait()
            if kind == frames.FORGET:
                suites.clear()
            elif kind == frames.SUITE:
                key, definition = wire.decode(content)
                suites[key] = definition
            else:
                job_id, key, program, limits, _ = wire.decode(content)
                report = controller.examine(program, suites[key], Limits(**limits))
                report["job_id"] = job_id
                frames.write_all(replies, frames.pack(frames.OUTCOME, wire.encode(report)))
    except (EOFError, BrokenPipeError):
        pass
    except Exception as error:
        reason = storable(f"{type(error).__name__}: {error}")
        frames.write_all(replies, frames.pack(frames.FAULT, reason.encode()))
    finally:
        warm.close()


class _Controller:
    def __init__(self, warm: WarmProcess, project: dict[str, bytes]) -> None:
        self._warm, self._has_project = warm, bool(project)
        self._compiled: set[str] = set()
        if project:
            order = {"role": "files", "project": "itself", "files": project}
            if overrun := self._run(_SETTING_UP, order)[0].overrun:
                raise RuntimeError(overrun.detail["message"])

    def examine(self, program: str, suite: dict[str, Any], limits: Limits) -> dict[str, Any]:
        ending, result = CellReport(), Result(_syntax_error(program), [])
        if result.failure is None:
            run = self._in_project if self._has_project else self._alone
            if suite["kind"] in examiner.SUITES:
                run = self._with_examiner
            ending, result = run(program, suite, limits)
        failure = result.failure
        detail = (
            {name: storable(text, 2500) for name, text in failure.detail.items()} if failure else {}
        )
        calls = [each for each in ending.reports if suite.get("surveys") and "name" in each]
        return {
            "prepared": wire.encode(calls) if calls else None,
            "verdict": failure.verdict if failure else "passed",
            "detail": detail,
            "tests": result.tests,
            "cpu_seconds": ending.cpu_seconds,
            "peak_memory_bytes": ending.peak_memory_bytes,
            "reusable": failure.reusable if failure else True,
        }

    def _with_examiner(
        self, program: str, suite: dict[str, Any], limits: Limits
    ) -> tuple[CellReport, Result]:
        """For the strict sandbox's tests. Each of their parts gets new cells."""
        usual = _ORDINARY_ORDER | {"memory_bytes": limits.memory_bytes}
        order = {"role": "examiner", "suite": suite, "program": program, "limits": asdict(limits)}
        for part in range(len(examiner.SUITES[suite["kind"]])):
            tests = usual | order | {"part": part, "proof": secrets.token_hex(16)}
            ending = self._run_cells(limits, tests, usual | {"role": "sample"})
            if (result := examiners_result(ending)).failure:
                break
        return ending, result

    def _alone(
        self, program: str, suite: dict[str, Any], limits: Limits
    ) -> tuple[CellReport, Result]:
        """Beside its tests, and then apart from them if its reference can pass that way."""

        def order_with(code: str) -> dict[str, Any]:
            files = suite["files"] | {_ANSWER_FILE: code.encode()}
            return {"program": code, "entry_point": suite["entry_point"], "files": files}

        def tests_with(code: str) -> dict[str, Any]:
            order = order_with(code) | {name: suite[name] for name in ("required", "in_one_module")}
            order["files"][_TESTS_FILE] = suite["script"].encode()
            return order

        ending, result = self._run(limits, tests_with(program))
        if result.failure or not suite["runs_apart"]:
            return ending, result
        # The tests get the prompt's own helpers, and a stand-in for its function.
        answer = order_with(program) | {"role": "answer"}
        apart = self._run(limits, tests_with(suite["helpers"]), answer)[1]
        if apart.failure and _is_for_being_apart(apart.failure):
            detail = apart.failure.detail | {"message": _APART}
            return ending, replace(apart, failure=Failure("wrong_answer", **detail))  # type: ignore[arg-type]
        return ending, apart

    def _in_project(
        self, program: str, suite: dict[str, Any], limits: Limits
    ) -> tuple[CellReport, Result]:
        shared = {name: suite[name] for name in ("import_folders", "entry_point")}
        # pytest takes seconds to compile a large file of tests, and keeps the result beside it.
        paths = list(dict.fromkeys(test.partition("::")[0] for test in suite["selected"]))
        if new := sorted(set(paths) - self._compiled):
            options = ["--collect-only", *new]
            self._run(_SETTING_UP, shared | {"project": "itself", "options": options})
            self._compiled.update(new)
        order = shared | {name: suite[name] for name in ("place", "required", "selected", "files")}
        order |= {name: suite.get(name, False) for name in ("stops_early", "surveys")}
        options = ["--continue-on-collection-errors", *paths]
        return self._run(
            limits, order | {"project": "copy", "program": program, "options": options}
        )

    def _run(
        self, limits: Limits, tests: dict[str, Any], answer: dict[str, Any] | None = None
    ) -> tuple[CellReport, Result]:
        usual = _ORDINARY_ORDER | {"memory_bytes": limits.memory_bytes}
        words = {"proof": secrets.token_hex(16), "canary": f"test_{secrets.token_hex(6)}"}
        tests = usual | tests | words
        ending = self._run_cells(limits, tests, answer and usual | answer)
        return ending, result_of(ending, tests["required"], words["canary"])

    def _run_cells(
        self, limits: Limits, tests: dict[str, Any], answer: dict[str, Any] | None
    ) -> CellReport:
        ending = self._warm.run(limits, tests, answer)
        if not ending.overrun and ending.cpu_seconds > limits.cpu_seconds:
            message = f"It used more than {limits.cpu_seconds:.3g} s of CPU time."
            ending.overrun = Failure("timeout", message)
        return ending


def _is_for_being_apart(failure: Failure) -> bool:
    return failure.verdict not in _NOT_FOR_BEING_APART and "limit" not in failure.detail


def _syntax_error(program: str) -> Failure | None:
    """Parsing runs none of it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(program.encode())
    except SyntaxError as error:
        summary = f"{type(error).__name__}: {error.msg}"
        where = f"line {error.lineno}\n    {(error.text or '').strip()[:120]}"
        return Failure("syntax_error", summary, traceback=f"{where}\n{summary}")
    except (ValueError, RecursionError, MemoryError) as error:
        return Failure("syntax_error", f"{type(error).__name__}: {error}")
    return None
