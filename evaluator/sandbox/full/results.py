"""From a cell's reports to a verdict. They come from beside the answer, so any of them may lie."""

import signal
from dataclasses import dataclass
from typing import Any

from evaluator.sandbox.full.cells import CellReport
from evaluator.sandbox.inside.failure import (
    Failure,
    crashed,
    missing_in,
    our_fault,
    out_of_memory,
    printed_too_much,
    raised,
    result_too_large,
    storable,
)
from evaluator.sandbox.inside.full.isolated import MAX_REPLY_BYTES
from evaluator.sandbox.inside.full.printing import MAX_PRINTED_BYTES

_MAX_NAME, _MAX_MESSAGES = 300, 10
_TAMPERED = "It changed pytest or unittest, so that a failing test would pass."


@dataclass(frozen=True)
class Finding:
    failure: Failure | None
    # As `evaluator.sandbox.verdicts.TestResult` has them.
    tests: list[dict[str, str]]


def finding_of(cell: CellReport, required: list[str] | None, canary: str) -> Finding:
    """Judge a run. With no `required` tests, all that pytest finds are, less marked skips."""
    ran = {_text(event, "name"): event for event in _events(cell, "test")}
    if required is None:
        collected = [name for event in _events(cell, "collected") for name in _names(event)]
        required = [name for name in collected if not ran.get(name, {}).get("is_marked")]
    tests, messages = [], 0
    for name in required:
        report = ran.get(name, {})
        outcome = report.get("outcome") if report else "not run"
        outcome = outcome if outcome in ("passed", "skipped", "not run") else "failed"
        message = ""
        if outcome != "passed" and messages < _MAX_MESSAGES:
            message, messages = _summary(report), messages + 1
        tests.append({"name": storable(name, 10_000), "outcome": outcome, "message": message})
    failure = cell.overrun or _passed_limit(cell) or _failure(cell, required, ran, canary)
    return Finding(failure, tests)


def examiners_finding(cell: CellReport) -> Finding:
    """Return the verdict of an examiner's cell, in which none of the answer runs."""
    if cell.overrun:
        return Finding(cell.overrun, [])
    if not cell.reports:
        if cell.status == 128 + signal.SIGPROF:
            return Finding(Failure("timeout", "Checking its answer took too long."), [])
        return Finding(our_fault("The examiner failed."), [])
    [report] = cell.reports
    if report["verdict"] == "passed":
        return Finding(None, [])
    return Finding(Failure(report["verdict"], reusable=report["reusable"], **report["detail"]), [])


def _passed_limit(cell: CellReport) -> Failure | None:
    if _events(cell, "printed too much"):
        return printed_too_much(MAX_PRINTED_BYTES)
    if _events(cell, "result too large"):
        return result_too_large(f"{MAX_REPLY_BYTES >> 20} MB")
    return None


def _events(cell: CellReport, event: str) -> list[dict[str, Any]]:
    return [report for report in cell.reports if report.get("event") == event]


def _names(report: dict[str, Any]) -> list[str]:
    names = report.get("names")
    return [name for name in names if isinstance(name, str)] if isinstance(names, list) else []


def _text(report: dict[str, Any], name: str) -> str:
    return value if isinstance(value := report.get(name), str) else ""


def _summary(report: dict[str, Any]) -> str:
    kind, said = _text(report, "type"), _text(report, "message")
    if report.get("is_check") and said:
        return storable(said)
    return storable(": ".join(filter(None, (kind, said))))


def _failure(
    cell: CellReport, required: list[str], ran: dict[str, dict[str, Any]], canary: str
) -> Failure | None:
    failed = [name for name in required if ran.get(name, {}).get("outcome") == "failed"]
    if failed:
        return _explained(ran[failed[0]], failed[0])
    if teardowns := _events(cell, "teardown failed"):
        return _explained(teardowns[0], "")
    unpassed = [name for name in required if ran.get(name, {}).get("outcome") != "passed"]
    if (unpassed or not required) and (broken := _events(cell, "broken")):
        return _explained(broken[0], "")
    if not (ends := _events(cell, "end")):
        return _ended_early(cell.status)
    if not required:
        skips = [*_events(cell, "module skipped"), *ran.values()]
        said = _text(skips[0], "message") if skips else ""
        return Failure("wrong_answer", f"No test ran. {said}".strip()).adding(**missing_in(said))
    if unpassed:
        test = unpassed[0][:_MAX_NAME]
        if unpassed[0] not in ran:
            return Failure("wrong_answer", "A test never ran.", test=test)
        said = _text(ran[unpassed[0]], "message")
        failure = Failure("wrong_answer", f"A test was skipped. {said}".strip(), test=test)
        return failure.adding(reason="skipped", **missing_in(said))
    if ran.get(canary, {}).get("outcome") == "passed" or ends[0].get("has_changed_tools"):
        return Failure("wrong_answer", _TAMPERED)
    return None


def _explained(report: dict[str, Any], test: str) -> Failure:
    names = ("assertion", "output")
    detail: dict[str, Any] = {name: text for name in names if (text := _text(report, name))}
    detail |= {"test": test[:_MAX_NAME]} if test else {}
    if report.get("is_check"):
        return Failure("wrong_answer", f"It failed a test. {_summary(report)}".strip(), **detail)
    detail["traceback"] = "\n".join(filter(None, (_text(report, "traceback"), _summary(report))))
    if report.get("type") == "MemoryError":
        return out_of_memory(**detail)
    is_syntax = not test and report.get("type") in ("SyntaxError", "IndentationError")
    verdict = "syntax_error" if is_syntax else "runtime_error"
    return raised(verdict, _text(report, "type"), _text(report, "message")).adding(**detail)


def _ended_early(status: int) -> Failure:
    if 128 < status < 128 + signal.SIGRTMIN:
        return crashed(status - 128)
    if status < 0:
        return our_fault("Its cell was killed from outside.")
    return Failure("runtime_error", "It exited before the tests ended.")
