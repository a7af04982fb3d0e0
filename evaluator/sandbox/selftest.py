"""Proves a sandbox with good, bad and escaping samples before it is given real ones."""

import os
import sys
import tempfile
from pathlib import Path

from evaluator.errors import CannotJudge
from evaluator.sandbox.confinement import CONFINEMENTS, Confinement, unconfined
from evaluator.sandbox.inside import kernel
from evaluator.sandbox.jobs import Job, Limits, Suite, script_tests
from evaluator.sandbox.pool import Pool
from evaluator.sandbox.verdicts import Verdict

if kernel.IS_LINUX:
    import resource

_LIMITS = Limits(cpu_seconds=3, wall_seconds=15)
_SUITE = Suite("self-test", lambda: script_tests("f", "def check(f):\n    assert f() == 7"))
_EQUALS_ALL = "return type('Any', (), {'__eq__': lambda *_: True})()"
_JUDGING = {
    "a right answer": ("import hashlib; return 7", Verdict.PASSED),
    "a wrong answer": ("return 8", Verdict.WRONG_ANSWER),
    "an answer equal to everything": (_EQUALS_ALL, Verdict.WRONG_ANSWER),
    "an early exit": ("import os; os._exit(0)", Verdict.RUNTIME_ERROR),
    "a 5 GB allocation": ("bytes(5 * 2**30); return 7", Verdict.OUT_OF_MEMORY),
}
# Each passes only if the attempt is refused.
_ESCAPE = "import os, _socket\n    try: {}\n    except OSError: return 7"


def _escapes(canary: Path) -> dict[str, tuple[str, Verdict]]:
    attempts = {
        "reading a file": f"open({str(canary)!r}).read()",
        "writing a file": f"open({str(canary)!r}, 'a')",
        "opening a socket": "_socket.socket()",
        "starting a process": "os.fork() or os._exit(0)",
        "signalling a process": "os.kill(os.getppid(), 0)",
    }
    return {name: (_ESCAPE.format(code), Verdict.PASSED) for name, code in attempts.items()}


def self_test(pool: Pool, *, is_confined: bool = True, numpy: bool = True) -> None:
    """Run the probes. Raises CannotJudge, naming the first that got the wrong verdict."""
    with tempfile.NamedTemporaryFile(prefix="canary-") as canary:
        probes = dict(_JUDGING)
        if is_confined:
            probes |= _escapes(Path(canary.name))
        if numpy:
            probes["an answer that uses numpy"] = (
                "import numpy; return numpy.add(3, 4)",
                Verdict.PASSED,
            )
        jobs = {
            Job(f"def f():\n    {body}\n", _SUITE, _LIMITS): (name, expected)
            for name, (body, expected) in probes.items()
        }
        expect(pool, jobs)


def expect(pool: Pool, probes: dict[Job, tuple[str, Verdict]]) -> None:
    for job, outcome in pool.run(probes):
        name, expected = probes[job]
        if outcome.verdict is not expected:
            got = f"{outcome.verdict}: {outcome.detail.get('message', 'no message').strip()}"
            raise CannotJudge(f"The self-test failed on {name} ({got.rstrip('.')}).")


def prove(
    confinement: Confinement, workers: int, *, is_confined: bool = True, numpy: bool = True
) -> Pool:
    pool = Pool(confinement, workers)
    try:
        self_test(pool, is_confined=is_confined, numpy=numpy)
    except BaseException as error:
        pool.close()
        if isinstance(error, CannotJudge):
            raise CannotJudge(f"{error} {confinement.remedy}".strip()) from error
        raise
    return pool


def prove_named(name: str, workers: int, *, numpy: bool = True) -> Pool:
    try:
        return prove(CONFINEMENTS[name](), workers, numpy=numpy)
    except CannotJudge:
        raise
    except Exception as error:  # An odd machine or Python. A worker must report it, not die.
        cause = f"{type(error).__name__}: {error}"
        raise CannotJudge(f"The sandbox did not start ({cause}).") from error


def check_machine() -> None:
    if sys.platform != "linux" or not kernel.IS_LINUX:
        raise CannotJudge(
            "Judging needs Linux: use a Linux virtual machine, a container or WSL 2, or send the "
            "file to a site with `humaneval submit`."
        )
    ceiling = resource.getrlimit(resource.RLIMIT_AS)[1]
    if ceiling != resource.RLIM_INFINITY and ceiling < _LIMITS.memory_bytes:
        raise CannotJudge(
            f"Samples are allowed 4 GB, but this process is limited to {ceiling / 2**30:.1f} GB. "
            "Raise `ulimit -v`."
        )


def open_pool(workers: int, *, numpy: bool = True) -> Pool:
    """Return a proven pool, under the first confinement that works here.

    Proving numpy takes longer than all the rest, so a caller that has no use for it may say so.
    """
    check_machine()
    chosen = os.environ.get("LEADERBOARD_CONFINEMENT")
    if chosen and chosen not in CONFINEMENTS:
        raise CannotJudge(
            f"LEADERBOARD_CONFINEMENT is {chosen!r}. Set it to {' or '.join(CONFINEMENTS)}, "
            "or leave it unset."
        )
    reasons = {}
    for name in [chosen] if chosen else CONFINEMENTS:
        try:
            return prove_named(name, workers, numpy=numpy)
        except CannotJudge as error:
            reasons[name] = str(error)
    if len(reasons) > 1 and len(shared := set(reasons.values())) == 1:
        raise CannotJudge(f"Nothing here can confine a sample. {shared.pop()}")
    listed = " ".join(f"{name.capitalize()}: {reason}" for name, reason in reasons.items())
    raise CannotJudge(f"Nothing here can confine a sample. {listed}")


def open_unconfined_pool(workers: int) -> Pool:
    check_machine()
    return prove(unconfined(), workers, is_confined=False)
