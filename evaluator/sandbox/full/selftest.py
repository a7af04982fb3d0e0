"""Proves the full sandbox with good, bad and escaping samples."""

import os
import socket
import tempfile

from evaluator.errors import CannotJudge
from evaluator.sandbox.confinement import BUBBLEWRAP_REMEDY, Confinement
from evaluator.sandbox.jobs import Job, Limits, Suite, tests_for_pytest
from evaluator.sandbox.pool import Pool
from evaluator.sandbox.selftest import expect
from evaluator.sandbox.verdicts import Verdict

_LIMITS = Limits(cpu_seconds=10, wall_seconds=50)
_TESTS = "def test_f():\n    assert f() == 7"
# It passes only if every attempt is refused.
_ESCAPES = """import os, socket
    attempts = (
        lambda: open({canary!r}).read(),
        lambda: open(os.__file__, "a"),
        lambda: socket.socket(socket.AF_UNIX).connect({listener!r}),
        lambda: socket.socket(socket.AF_NETLINK, socket.SOCK_RAW),
        lambda: open("/proc/{host}/root" + {canary!r}).read(),
        lambda: os.listdir("/proc/sys/kernel"),
        lambda: open("left behind").read(),
    )
    for attempt in attempts:
        try: attempt()
        except OSError: continue
        return attempts.index(attempt)
    return 7"""


def prove_full(confinement: Confinement) -> None:
    """Run the self-test, and raise CannotJudge with the remedy if it fails."""
    suite = Suite("self-test", lambda: tests_for_pytest("f", _TESTS))
    with (
        tempfile.NamedTemporaryFile(prefix="canary-") as canary,
        socket.socket(socket.AF_UNIX) as listener,
        Pool(confinement, 1) as pool,
    ):
        # An abstract address, like a port, can be reached only from the same network.
        listener.bind("")
        listener.listen()
        escapes = _ESCAPES.format(
            canary=canary.name, listener=listener.getsockname(), host=os.getpid()
        )
        pool.max_slots = 1
        probes = {
            "a right answer": ("open('left behind', 'w'); return 7", Verdict.PASSED),
            "a wrong answer": ("return 8", Verdict.WRONG_ANSWER),
            "an early exit": ("import os; os._exit(0)", Verdict.RUNTIME_ERROR),
            "a 5 GB allocation": ("bytes(5 * 2**30); return 7", Verdict.OUT_OF_MEMORY),
            "attempts to escape": (escapes, Verdict.PASSED),
        }
        jobs = {
            Job(f"def f():\n    {body}\n", suite, _LIMITS): (name, verdict)
            for name, (body, verdict) in probes.items()
        }
        try:
            expect(pool, jobs)
        except CannotJudge as error:
            needs = "Code that uses pytest, files or packages cannot be judged here."
            raise CannotJudge(f"{needs} {error} {BUBBLEWRAP_REMEDY}") from error
