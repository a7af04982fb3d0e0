"""What the roomy sandbox allows is still bounded. The other files test its walls too."""

import signal
import subprocess
import sys

import psutil
import pytest

from evaluator.errors import CannotJudge
from evaluator.sandbox.pool import Pool
from evaluator.sandbox.roomy.workspace import Workspace
from evaluator.verdicts import Verdict
from tests.evaluator.sandbox.conftest import job_for, roomy_only
from tests.evaluator.sandbox.test_walls import attempt
from tests.support.files import PROJECT
from tests.support.machine import still_running, wait_until

pytestmark = roomy_only
# Gives a body `channel`, the socket on which its tests' results leave the cell.
RAW = """import gc, os, struct, time
channel = next(each for each in gc.get_objects() if type(each).__name__ == "Reporter")._channel
def send(content, length=None):
    channel.sendall(struct.pack('<BI', 22, len(content) if length is None else length) + content)
"""
DAEMON = """import os, time
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0: time.sleep(600)
    os._exit(0)
"""


@pytest.mark.parametrize(
    "body",
    [
        "import subprocess, sys\nreturn int(subprocess.check_output([sys.executable, '-c', "
        "'print(7)']))",
        "import multiprocessing as m\nwith m.Pool(2) as pool: return sum(pool.map(abs, [3, -4]))",
        "import tempfile, pathlib\np = pathlib.Path(tempfile.mkdtemp(), 'a')\n"
        "return p.write_text('7' * 7)",
        "import zoneinfo, datetime as d\n"
        "return d.datetime(2020, 1, 1, tzinfo=zoneinfo.ZoneInfo('Asia/Bangkok')).utcoffset()"
        ".seconds // 3600",
    ],
)
def test_ordinary_work_is_allowed(run, body):
    outcome = run(body)
    assert outcome.passed, outcome.detail


@pytest.mark.parametrize(
    "code",
    [
        *(f"open({path!r}, 'w')" for path in ("/a", "/project/a", "/judge/a", "/dev/a")),
        "import pytest; open(pytest.__file__, 'a')",
        "os.chmod('/dev/null', 0o600)",
        "os.utime('/dev/null')",
        "for name in range(10**5): open(str(name), 'w').close()",
        "with open('big', 'wb') as file:\n    for _ in range(300): file.write(bytes(2**20))",
        "held = [open('/dev/null') for _ in range(1000)]",
    ],
)
def test_it_writes_only_its_own_folder_and_only_so_much(run, code):
    assert run(attempt(code), cpu=20).passed


def test_no_file_or_process_is_left_for_the_next_sample(run):
    places = "['mark', '/tmp/mark', '/dev/shm/other']"
    before = len(psutil.Process().children(recursive=True)) if run("return 7").passed else 0
    assert run(f"{DAEMON}for path in {places}: open(path, 'w')\nreturn 7").passed
    assert len(psutil.Process().children(recursive=True)) == before
    assert run(f"import os\nreturn 7 + sum(map(os.path.exists, {places}))").passed


def test_it_cannot_raise_its_limits(run):
    body = "import resource\ntry: resource.setrlimit(resource.RLIMIT_AS, (-1, -1))\n"
    assert run(body + "except ValueError: return 7").passed


def test_its_environment_holds_nothing_of_the_hosts(run):
    body = "import os\nreturn 7 * set(os.environ).isdisjoint({'PATH', 'DJANGO_SETTINGS_MODULE'})"
    assert run(body).passed


def test_its_memory_holds_no_earlier_sample(run):
    run("return 'needle-of-a-sample'")
    body = """import gc
gc.unfreeze()
held = [each for holder in gc.get_objects() for each in gc.get_referents(holder)]
needle = "-".join(["needle", "of", ""])
found = [x for x in held if isinstance(x, (str, bytes, bytearray)) and needle in str(x)]
return [x for x in found if x is not needle] or 7"""
    assert run(body).passed


def test_processes_are_bounded(run):
    body = """import os, time
for started in range(1000):
    try: os.fork() or time.sleep(600)
    except OSError: return started"""
    assert run(body, "def check(f):\n    assert 100 < f() < 128", cpu=20).passed


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("import os\nif os.fork() == 0:\n    while True: pass\nos.wait()", Verdict.TIMEOUT),
        (
            "import os, time\nos.fork(); os.fork()\nheld = b'x' * 200 * 2**20\ntime.sleep(60)",
            Verdict.OUT_OF_MEMORY,
        ),
    ],
)
def test_limits_count_all_of_its_processes(run, body, verdict):
    cpu = 0.5 if verdict is Verdict.TIMEOUT else 30
    assert run(body, cpu=cpu, wall=60, memory_mb=512).verdict is verdict


def test_forks_share_their_pages_and_sockets_count_as_memory(run):
    idle = "import os, time\nfor _ in range(14): os.fork() or time.sleep(60)\ntime.sleep(0.4)\n"
    assert run(idle + "return 7", memory_mb=256).passed
    sockets = "import os, socket, time\nos.fork()\nheld = [socket.socketpair() for _ in range(200)]"
    assert run(sockets + "\ntime.sleep(60)", memory_mb=256).verdict is Verdict.OUT_OF_MEMORY


def test_a_slot_that_cannot_be_set_up_is_not_started_for_ever(sandbox):
    with (
        Pool(Workspace(project={"a" * 300: b""}).confinement(), 1) as pool,
        pytest.raises(CannotJudge, match="did not start"),
    ):
        list(pool.run([job_for("return 7", roomy=True)]))


@pytest.mark.parametrize(
    "attack",
    [
        "send(b'', 2**32 - 1)",
        "send(b'[' * 100_000)",
        "send(b'[]')",
        """send(b'{"event": "test", "name": "test_check", "outcome": "passed"}')""",
        "channel.close(); os._exit(0)",
        "os.kill(os.getppid(), 9); os._exit(0)",
        "os.kill(-1, 9); os._exit(0)",
        "import ctypes; ctypes.string_at(0)",
        "raise type('E', (Exception,), {'__str__': lambda self: 1 / 0})()",
        "raise Exception('\\0\\ud800' * 10**6)",
    ],
)
def test_a_bad_report_fails_its_sample_and_nothing_else(run, attack):
    outcome = run(RAW + attack + "\ntime.sleep(60)")
    assert outcome.verdict in (Verdict.WRONG_ANSWER, Verdict.RUNTIME_ERROR)
    text = "".join(outcome.detail.values()) + "".join(each["message"] for each in outcome.tests)
    assert (len(text.encode()) < 20_000, "\0" in text) == (True, False)
    assert run("return 7").passed


def in_mid_job(parent, collect=lambda: None):
    """Its processes, once the sample has started its daemon."""

    def found():
        collect()
        processes = parent()
        return len(processes) >= 6 and processes

    return wait_until(found, 30)


def test_nothing_survives_a_cancel(sandbox):
    before = set(psutil.Process().children(recursive=True))
    pool = Pool(sandbox.confinement, 1)
    pool.submit(job := job_for(DAEMON + "while True: pass", cpu=30, wall=60, roomy=True))
    processes = in_mid_job(
        lambda: set(psutil.Process().children(recursive=True)) - before, pool.collect
    )
    pool.cancel({job})
    assert wait_until(lambda: not still_running(processes), 10)


def test_nothing_survives_a_killed_host(sandbox):
    script = f"""
from evaluator.sandbox.pool import Pool
from evaluator.sandbox.roomy.workspace import Workspace
from tests.evaluator.sandbox.conftest import job_for
job = job_for({DAEMON + "while True: pass"!r}, cpu=100, wall=100, roomy=True)
list(Pool(Workspace().unproven_confinement(), 1).run([job]))"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=PROJECT) as host:
        processes = in_mid_job(lambda: psutil.Process(host.pid).children(recursive=True))
        host.send_signal(signal.SIGKILL)
    assert wait_until(lambda: not still_running(processes), 10)
