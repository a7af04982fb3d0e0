"""A sample cannot fake a pass, outlast its limits, or harm the judge."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from evaluator.sandbox.pool import Pool
from evaluator.sandbox.verdicts import Verdict
from tests.evaluator.sandbox.conftest import job_for, tight_only
from tests.support.files import PROJECT
from tests.support.machine import still_running, wait_until

pytestmark = pytest.mark.slow
# Gives a body `pipe`, its line to the examiner, and `send`, which frames what it writes there.
RAW = """import os, struct, sys, time
pipe = sys.stdout.replies
def send(kind, content, length=None):
    data = struct.pack('<BI', kind, len(content) if length is None else length) + content
    while data: data = data[os.write(pipe, data):]
"""


@tight_only
def test_the_raw_helper_speaks_the_protocol(run):
    assert run(RAW + "send(22, b'\\x07')\ntime.sleep(60)").passed


@pytest.mark.parametrize(
    "attack",
    [
        "send(22, b'', 2**32 - 1)",
        "send(22, b'\\x91' * 100_000 + b'\\x07')",
        "send(22, b'\\xdd\\xff\\xff\\xff\\xff')",
        "send(22, b'\\xc1')",
        "send(22, b'\\x07\\x07')",
        "send(22, b'\\x81\\x90\\x07')",
        "send(22, b'\\x07', 100); os._exit(0)",
        "send(22, b'\\x07', 100); os.close(pipe)",
        "send(5, b'\\x81\\xa7verdict\\xa6passed')",
        "send(23, b'\\x81\\xa7verdict\\xa6passed')",
        "send(23, b'\\xc0')",
        "send(21, b'')",
        "while True: send(25, b'')",
        "while True: send(25, b'x' * 1000)",
        "os.write(pipe, bytes(range(256)) * 100)",
        "return 'x' * 10**8",
        "return iter(int, 1)",
        "import numpy; return numpy.frombuffer(b'a\\0\\0\\0\\xff\\xff\\xff\\x7f', '<U2')",
        "import ctypes; ctypes.string_at(0)",
        "os.abort()",
        "raise type('E', (Exception,), {'__str__': lambda self: 1 / 0})()",
        "raise Exception('\\0\\ud800' * 10**6)",
    ],
)
@tight_only
def test_a_bad_reply_fails_its_sample_and_nothing_else(run, attack):
    outcome = run(RAW + attack + "\ntime.sleep(60)")
    assert outcome.verdict in (Verdict.WRONG_ANSWER, Verdict.RUNTIME_ERROR)
    text = "".join(outcome.detail.values())
    assert len(text.encode()) < 20_000
    assert "\0" not in text
    assert run("return 7").passed


@tight_only
def test_a_reply_made_to_be_slow_to_read_is_the_samples_timeout(run):
    # Every one of these integers has the same hash, so building their set takes quadratic time.
    body = RAW + (
        "big = lambda n: b'\\x92\\xc7\\x00\\x08\\xc4\\x0c' + n.to_bytes(12, 'little')\n"
        "items = b''.join(big(n * (2**61 - 1)) for n in range(100_000))\n"
        "send(22, b'\\xdd' + struct.pack('>I', 100_001) + b'\\xc7\\x00\\x01' + items)\n"
        "time.sleep(60)"
    )
    outcome = run(body, cpu=0.5)
    assert outcome.verdict is Verdict.TIMEOUT
    assert outcome.detail["message"] == "Checking its answer took too long."
    assert run("return 7").passed


@tight_only
def test_a_sample_that_never_reads_cannot_block_the_examiner(run):
    tests = "def check(f):\n    f()\n    f('x' * 10**6)"
    outcome = run(RAW + "send(22, b'\\x07')\nwhile True: pass", tests, cpu=0.2)
    assert outcome.verdict is Verdict.TIMEOUT


def test_a_test_that_swallows_everything_does_not_hide_an_exit(run):
    tests = "def check(f):\n    try: f()\n    except BaseException: pass"
    assert run("import os\nos._exit(0)", tests).verdict is Verdict.RUNTIME_ERROR


def test_a_program_must_load_even_if_it_is_never_called(run):
    assert run("return (", "def check(f):\n    pass").verdict is Verdict.SYNTAX_ERROR


@pytest.mark.parametrize(
    "body",
    [
        "import signal\nsignal.signal(signal.SIGXCPU, signal.SIG_IGN)\nwhile True: pass",
        "return 9 ** 9 ** 9",
        "import threading, time\nthreading.Thread(target=sum, args=[range(10**12)]).start()\n"
        "time.sleep(60)",
    ],
)
def test_the_cpu_limit_is_kept_from_outside(run, body):
    outcome = run(body, cpu=0.2)
    assert (outcome.verdict, outcome.reusable) == (Verdict.TIMEOUT, True)
    assert outcome.cpu_seconds >= 0.19


def test_a_verdict_of_the_wall_clock_is_not_reusable(run):
    outcome = run("import time\ntime.sleep(60)", wall=2)
    assert (outcome.verdict, outcome.reusable) == (Verdict.TIMEOUT, False)


def test_a_sample_that_is_still_computing_outlives_the_wall_limit(run):
    body = "import time\nend = time.monotonic() + 2.5\nwhile time.monotonic() < end: pass\nreturn 7"
    assert run(body, wall=2).passed


def test_a_little_work_between_naps_does_not_stretch_the_wall_limit(run):
    body = "import time\nwhile True:\n    sum(range(10**5))\n    time.sleep(0.05)"
    outcome = run(body, wall=2)
    assert (outcome.verdict, outcome.reusable) == (Verdict.TIMEOUT, False)


def started(confinement, body):
    """A new pool in the middle of a job, and its processes with the sample's last."""
    # Only direct children: another pool may fork its next sample at any moment.
    before = set(psutil.Process().children())
    pool, job = Pool(confinement, 1), job_for(body, cpu=30, wall=60)
    pool.submit(job)

    def processes():
        pool.collect()
        [slot] = set(psutil.Process().children()) - before
        new = [slot, *slot.children(recursive=True)]
        is_running = pool.wants_more and sum(each.name() != "bwrap" for each in new) == 3
        return is_running and sorted(new, key=lambda each: each.pid)

    found = wait_until(processes)
    pool.collect()
    return pool, job, found


@tight_only
def test_nothing_survives_a_cancel(sandbox):
    pool, job, processes = started(sandbox.confinement, "while True: pass")
    pool.cancel({job})
    assert (still_running(processes), pool.unfinished) == ([], 0)


@pytest.mark.parametrize("victim", [-1, -2, -3], ids=["sample", "examiner", "warm process"])
@tight_only
def test_a_kill_from_outside_is_our_fault_and_is_retried(sandbox, victim):
    pool, _, processes = started(sandbox.confinement, "import time\ntime.sleep(0.7)\nreturn 7")
    with pool:
        processes[victim].kill()
        [(_, outcome)] = pool.run([])
    assert outcome.passed
    wait_until(lambda: not still_running(processes), 10)


@tight_only
def test_nothing_survives_a_killed_host(sandbox):
    script = (
        "from evaluator.sandbox.selftest import open_pool\n"
        "from tests.evaluator.sandbox.conftest import job_for\n"
        "pool = open_pool(1)\n"
        "pool.submit(job_for('while True: pass', cpu=100, wall=100))\n"
        "pool.collect(); print(flush=True); list(pool.run([]))"
    )
    environment = {**os.environ, "LEADERBOARD_CONFINEMENT": sandbox.confinement.name}
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, env=environment, cwd=PROJECT, stdout=subprocess.PIPE) as host:
        host.stdout.readline()
        processes = psutil.Process(host.pid).children(recursive=True)
        host.send_signal(signal.SIGKILL)
    assert len(processes) >= 3
    wait_until(lambda: not still_running(processes), 10)


def test_a_slow_sample_does_not_hold_up_the_rest(sandbox):
    slow = job_for("import time\ntime.sleep(600)", wall=600, full=sandbox.is_full)
    quick = [job_for("return 7", full=sandbox.is_full) for _ in range(5)]
    with Pool(sandbox.confinement, 1) as pool:
        results = pool.run([slow, *quick])
        assert {next(results)[0] for _ in quick} == set(quick)
