"""The loop in which every kind of sandbox takes jobs from the host, and reports on them."""

from collections.abc import Callable
from typing import Any

from . import frames, sample, wire
from .failure import MAX_CHARACTERS, Failure, storable

Report = dict[str, Any]
_LONGEST = {"traceback": 2500, "output": sample.MAX_OUTPUT_CHARACTERS}


def serve(
    requests: frames.FrameReader,
    replies: int,
    load_suite: Callable[[dict[str, Any]], Any],
    examine: Callable[[Any, str, dict[str, Any], bool], Report],
) -> None:
    """Return when the host hangs up.

    `examine` gets what `load_suite` made, the program, its limits, and whether it can be run again
    in the full sandbox.
    """
    suites: dict[str, Any] = {}
    try:
        frames.write_all(replies, frames.pack(frames.READY))
        while True:
            kind, content = requests.wait()
            if kind == frames.FORGET:
                suites.clear()
            elif kind == frames.SUITE:
                key, definition = wire.decode(content)
                suites[key] = load_suite(definition)
            else:
                job_id, key, *job = wire.decode(content)
                report = examine(suites[key], *job) | {"job_id": job_id}
                frames.write_all(replies, frames.pack(frames.OUTCOME, wire.encode(report)))
    except (EOFError, BrokenPipeError):
        pass
    except BaseException as error:
        reason = storable(f"{type(error).__name__}: {error}")
        frames.write_all(replies, frames.pack(frames.FAULT, reason.encode()))


def report_of(failure: Failure | None, cpu_seconds: float, peak_memory_bytes: int) -> Report:
    """Return the fields of the host's `Outcome`."""
    report: Report = {"cpu_seconds": cpu_seconds, "peak_memory_bytes": peak_memory_bytes}
    if failure is None:
        return report | {"verdict": "passed", "detail": {}, "reusable": True}
    detail = {
        name: storable(text, _LONGEST.get(name, MAX_CHARACTERS))
        for name, text in failure.detail.items()
    }
    return report | {"verdict": failure.verdict, "detail": detail, "reusable": failure.reusable}
