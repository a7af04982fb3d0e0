"""A compiled language's slot: builds and runs each sample in cells, and reports to the host.

The tests share the sample's process, so a pass needs the word that they print after their last.
"""

import secrets
import signal
from dataclasses import dataclass
from typing import Any

from evaluator.languages import TOOLCHAINS, failing_call
from evaluator.languages.toolchain import Builder, Toolchain
from evaluator.sandbox.cells import Bubblewrap, ExitStatus
from evaluator.sandbox.inside import frames, wire
from evaluator.sandbox.inside.failure import Failure, storable
from evaluator.sandbox.jobs import Limits

_READ_BYTES = 20_000


@dataclass(frozen=True)
class Tests:
    # Only these decide a verdict.
    as_written: str
    # These report each call of the function. They run after a failure, to explain it.
    watched: str
    function: str


def main(requests: int, replies: int) -> None:
    reader = frames.FrameReader(requests)
    setup = wire.decode(reader.wait()[1])
    walls = Bubblewrap(setup["bubblewrap"], setup["filters"], lifeline=requests)
    toolchain = TOOLCHAINS[setup["language"]]
    builder = toolchain.builder(walls, setup["tools"])
    suites: dict[str, Tests] = {}
    try:
        frames.write_all(replies, frames.pack(frames.READY))
        while True:
            kind, content = reader.wait()
            if kind == frames.SUITE:
                key, definition = wire.decode(content)
                test, function = definition["test"], definition.get("entry_point", "")
                watched = toolchain.watch(test, function) if function else test
                suites[key] = Tests(test, watched, function)
            elif kind == frames.JOB:
                job_id, key, program, limits, _ = wire.decode(content)
                report = _examine(toolchain, builder, walls, program, suites[key], Limits(**limits))
                report["job_id"] = job_id
                frames.write_all(replies, frames.pack(frames.OUTCOME, wire.encode(report)))
    except (EOFError, BrokenPipeError):
        pass
    except Exception as error:
        reason = storable(f"{type(error).__name__}: {error}")
        frames.write_all(replies, frames.pack(frames.FAULT, reason.encode()))
    finally:
        builder.close()


def _examine(
    toolchain: Toolchain,
    builder: Builder,
    walls: Bubblewrap,
    program: str,
    tests: Tests,
    limits: Limits,
) -> dict[str, Any]:
    proof, source = secrets.token_hex(16), f"{program}\n{tests.as_written}"

    def attempt(test: str) -> tuple[Failure | None, ExitStatus | None]:
        try:
            ending = walls.run(builder.build(program, test, proof), limits)
        except Failure as raised:
            return raised, None
        return _failure(toolchain, ending, source, proof.encode(), limits), ending

    failure, ending = attempt(tests.as_written)
    detail = dict(failure.detail) if failure else {}
    failed_a_call = failure and failure.verdict in ("wrong_answer", "runtime_error")
    if failed_a_call and ending and tests.function and proof.encode() not in ending.errors:
        is_watched = tests.watched != tests.as_written
        again, watched = attempt(tests.watched) if is_watched else (failure, ending)
        # Watching can change what an answer does, as where it reads a variable that it never set.
        if again and watched and again.detail.get("assertion") == detail.get("assertion"):
            errors = watched.errors[-10 * _READ_BYTES :].decode(errors="replace")
            detail |= toolchain.find_call(detail.get("assertion", ""), errors, tests.function)
    if failure and ending and ending.output:
        detail["output"] = ending.output[:_READ_BYTES].decode(errors="replace")
    return {
        "prepared": None,
        "verdict": failure.verdict if failure else "passed",
        "detail": {name: storable(text) for name, text in detail.items()},
        "cpu_seconds": ending.cpu_seconds if ending else 0.0,
        "peak_memory_bytes": ending.peak_memory_bytes if ending else 0,
        "reusable": failure.reusable if failure else True,
    }


def _failure(
    toolchain: Toolchain, ending: ExitStatus, source: str, proof: bytes, limits: Limits
) -> Failure | None:
    if ending.overrun:
        return ending.overrun
    if ending.cpu_seconds > limits.cpu_seconds:
        return Failure("timeout", f"It used more than {limits.cpu_seconds:.3g} s of CPU time.")
    is_proven = proof in ending.errors
    if is_proven and toolchain.fails_on_output and (ending.output or ending.errors != proof):
        message = "It printed something. The official harness fails any answer that does."
        return Failure("wrong_answer", message)
    if is_proven and ending.status == 0:
        return None
    errors = failing_call.without_reports(ending.errors)
    if len(errors) > 2 * _READ_BYTES:
        errors = errors[:_READ_BYTES] + b"\n" + errors[-_READ_BYTES:]
    if explained := toolchain.explain(errors.decode(errors="replace"), source):
        return explained
    if 128 < ending.status < 128 + signal.SIGRTMIN:
        number = ending.status - 128
        message = f"It crashed: {signal.strsignal(number)}."
        return Failure("runtime_error", message, reusable=number != signal.SIGKILL)
    when = "after" if is_proven else "before"
    return Failure(
        "runtime_error", f"It exited with status {ending.status} {when} the tests ended."
    )
