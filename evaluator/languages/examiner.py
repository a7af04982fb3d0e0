"""A compiled language's slot: builds and runs each sample in cells, and reports to the host.

The tests share the sample's process, so a pass needs the word that they print after their last.
"""

import secrets
import signal
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from evaluator.languages import failing_call
from evaluator.languages.compiled import TOOLCHAINS
from evaluator.languages.toolchain import Builder, Toolchain
from evaluator.sandbox.cells import Bubblewrap, ExitStatus
from evaluator.sandbox.inside import frames, job_loop, wire
from evaluator.sandbox.inside.failure import Failure, crashed, too_much_cpu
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
    bubblewrap = Bubblewrap(setup["bubblewrap"], setup["filters"], lifeline=requests)
    toolchain = TOOLCHAINS[setup["language"]]
    builder = toolchain.builder(bubblewrap, setup["tools"])

    def load_tests(definition: dict[str, Any]) -> Tests:
        test, function = definition["test"], definition.get("entry_point", "")
        return Tests(test, toolchain.watch(test, function) if function else test, function)

    def examine(tests: Tests, program: str, limits: dict[str, Any], _: bool) -> job_loop.Report:
        return _examine(toolchain, builder, bubblewrap, program, tests, Limits(**limits))

    with closing(builder):
        job_loop.serve(reader, replies, load_tests, examine)


def _examine(
    toolchain: Toolchain,
    builder: Builder,
    bubblewrap: Bubblewrap,
    program: str,
    tests: Tests,
    limits: Limits,
) -> dict[str, Any]:
    proof, source = secrets.token_hex(16), f"{program}\n{tests.as_written}"

    def attempt(test: str) -> tuple[Failure | None, ExitStatus | None]:
        try:
            run = bubblewrap.run(builder.build(program, test, proof), limits)
        except Failure as raised:
            return raised, None
        return _failure(toolchain, run, source, proof.encode(), limits), run

    failure, run = attempt(tests.as_written)
    if run is None:
        return job_loop.report_of(failure, 0.0, 0)
    has_failed_a_call = failure and failure.verdict in ("wrong_answer", "runtime_error")
    if failure and has_failed_a_call and tests.function and proof.encode() not in run.errors:
        is_watched = tests.watched != tests.as_written
        again, watched = attempt(tests.watched) if is_watched else (failure, run)
        assertion = failure.detail.get("assertion", "")
        # Watching can change what an answer does, as where it reads a variable that it never set.
        if again and watched and again.detail.get("assertion", "") == assertion:
            errors = watched.errors[-10 * _READ_BYTES :].decode(errors="replace")
            failure.detail |= toolchain.find_call(assertion, errors, tests.function)
    if failure and run.output:
        failure.detail["output"] = run.output[:_READ_BYTES].decode(errors="replace")
    return job_loop.report_of(failure, run.cpu_seconds, run.peak_memory_bytes)


def _failure(
    toolchain: Toolchain, run: ExitStatus, source: str, proof: bytes, limits: Limits
) -> Failure | None:
    if run.overrun:
        return run.overrun
    if run.cpu_seconds > limits.cpu_seconds:
        return too_much_cpu(limits.cpu_seconds)
    is_proven = proof in run.errors
    if is_proven and toolchain.fails_on_output and (run.output or run.errors != proof):
        message = "It printed something. The official harness fails any answer that does."
        return Failure("wrong_answer", message)
    if is_proven and run.status == 0:
        return None
    errors = failing_call.without_reports(run.errors)
    if len(errors) > 2 * _READ_BYTES:
        errors = errors[:_READ_BYTES] + b"\n" + errors[-_READ_BYTES:]
    if explained := toolchain.explain(errors.decode(errors="replace"), source):
        return explained
    if 128 < run.status < 128 + signal.SIGRTMIN:
        number = run.status - 128
        return crashed(number, reusable=number != signal.SIGKILL)
    when = "after" if is_proven else "before"
    return Failure("runtime_error", f"It exited with status {run.status} {when} the tests ended.")
