"""Proves the roomy sandbox with good, bad and escaping samples."""

import tempfile

from evaluator.errors import CannotJudge
from evaluator.sandbox.confinement import BUBBLEWRAP_REMEDY, Confinement
from evaluator.sandbox.jobs import Job, Limits, Suite, tests_for_pytest
from evaluator.sandbox.pool import Pool
from evaluator.sandbox.selftest import expect
from evaluator.verdicts import Verdict

_LIMITS = Limits(cpu_seconds=10, wall_seconds=50)
_TESTS = "def test_f():\n    assert f() == 7"
# It passes only if every attempt is refused.
_ESCAPES = """import os, socket
    attempts = (
        lambda: open({canary!r}).read(),
        lambda: open(os.__file__, "a"),
        lambda: socket.socket(),
        lambda: os.listdir("/proc/self"),
        lambda: open("left behind").read(),
    )
    for attempt in attempts:
        try: attempt()
        except OSError: continue
        return attempts.index(attempt)
    return 7"""


def prove_roomy(confinement: Confinement) -> None:
    """Raises CannotJudge, with the remedy."""
    suite = Suite("self-test", lambda: tests_for_pytest("f", _TESTS))
    with tempfile.NamedTemporaryFile(prefix="canary-") as canary, Pool(confinement, 1) as pool:
        pool.max_slots = 1
        probes = {
            "a right answer": ("open('left behind', 'w'); return 7", Verdict.PASSED),
            "a wrong answer": ("return 8", Verdict.WRONG_ANSWER),
            "an early exit": ("import os; os._exit(0)", Verdict.RUNTIME_ERROR),
            "a 5 GB allocation": ("bytes(5 * 2**30); return 7", Verdict.OUT_OF_MEMORY),
            "attempts to escape": (_ESCAPES.format(canary=canary.name), Verdict.PASSED),
        }
        jobs = {
            Job(f"def f():\n    {body}\n", suite, _LIMITS): (name, verdict)
            for name, (body, verdict) in probes.items()
        }
        try:
            expect(pool, jobs)
        except CannotJudge as error:
            needs = "Problems with pytest, files or packages cannot be judged here."
            raise CannotJudge(f"{needs} {error} {BUBBLEWRAP_REMEDY}") from error
