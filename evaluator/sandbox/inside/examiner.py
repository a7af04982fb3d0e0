"""The examiner: holds the tests, puts each sample through them and reports to the host."""

import _socket
import os
import signal
from typing import Any, NoReturn

from . import frames, job_loop
from .child import Child, ForkedChild
from .failure import Failure
from .input_suite import InputSuite
from .script_suite import ScriptSuite
from .shared_suite import SharedSuite

# Beyond the sample's own allowance. Only a reply crafted to be slow to compare comes near it.
_SPARE_CPU_SECONDS = 2
# A sample must pass each of its kind's suites, in turn and each in a fresh process.
SUITES: dict[str, list[Any]] = {
    "script": [ScriptSuite],
    "inputs": [InputSuite],
    "shared": [SharedSuite],
    "both ways": [ScriptSuite, SharedSuite],
}


def serve(requests: int, replies: int, link: _socket.socket) -> NoReturn:
    def load_suites(definition: dict[str, Any]) -> list[Any]:
        signal.setitimer(signal.ITIMER_PROF, 0)  # No sample is to blame for this time.
        return [suite(definition) for suite in SUITES[definition["kind"]]]

    def examine_by_all(
        suites: list[Any], program: str, limits: dict[str, Any], can_move: bool
    ) -> job_loop.Report:
        for suite in suites:
            report = examine(suite, program, limits, ForkedChild(link, can_move))
            if report["verdict"] != "passed":
                break
        return report

    try:
        job_loop.serve(frames.FrameReader(requests), replies, load_suites, examine_by_all)
    finally:
        os._exit(0)


def examine(suite: Any, program: str, limits: dict[str, Any], child: Child) -> dict[str, Any]:
    # The signal kills this process, which works even in the middle of one long C call.
    signal.setitimer(signal.ITIMER_PROF, limits["cpu_seconds"] + _SPARE_CPU_SECONDS)
    failure = None
    child.start(program, suite.entry_point, limits)
    try:
        suite.examine(child)
    except Failure as raised:
        failure = raised
    try:
        child.finish()
    except Failure as overrun:
        if failure is None or failure.verdict != "timeout":
            failure = overrun
    if failure and child.output:
        failure.detail["output"] = child.output.decode(errors="replace")
    report = job_loop.report_of(failure, child.cpu_seconds, child.peak_memory_bytes)
    report["prepared"], suite.newly_prepared = suite.newly_prepared, None
    return report
