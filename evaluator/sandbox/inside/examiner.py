"""The examiner: holds the tests, puts each sample through them and reports to the host."""

import _socket
import os
import signal
from typing import Any, NoReturn

from . import frames, sample, wire
from .child import Child, ForkedChild
from .failure import Failure, storable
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
    reader = frames.FrameReader(requests)
    suites: dict[str, Any] = {}
    try:
        frames.write_all(replies, frames.pack(frames.READY))
        while True:
            kind, content = reader.wait()
            if kind == frames.FORGET:
                suites.clear()
            elif kind == frames.SUITE:
                signal.setitimer(signal.ITIMER_PROF, 0)  # No sample is to blame for this time.
                key, definition = wire.decode(content)
                suites[key] = [suite(definition) for suite in SUITES[definition["kind"]]]
            else:
                job_id, key, program, limits, can_move = wire.decode(content)
                for suite in suites[key]:
                    outcome = examine(suite, program, limits, ForkedChild(link, can_move))
                    if outcome["verdict"] != "passed":
                        break
                outcome["job_id"] = job_id
                frames.write_all(replies, frames.pack(frames.OUTCOME, wire.encode(outcome)))
    except EOFError:
        pass
    except BaseException as error:
        reason = storable(f"{type(error).__name__}: {error}")
        frames.write_all(replies, frames.pack(frames.FAULT, reason.encode()))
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
    prepared, suite.newly_prepared = suite.newly_prepared, None
    return {
        "prepared": prepared,
        "verdict": failure.verdict if failure else "passed",
        "detail": _detail(failure, child) if failure else {},
        "cpu_seconds": child.cpu_seconds,
        "peak_memory_bytes": child.peak_memory_bytes,
        "reusable": failure.reusable if failure else True,
    }


def _detail(failure: Failure, child: Child) -> dict[str, str]:
    detail = {name: storable(text) for name, text in failure.detail.items()}
    if "traceback" in detail:
        detail["traceback"] = storable(failure.detail["traceback"], 2500)
    if child.output:
        printed = child.output.decode(errors="replace")
        detail["output"] = storable(printed, sample.MAX_OUTPUT_CHARACTERS)
    return detail
