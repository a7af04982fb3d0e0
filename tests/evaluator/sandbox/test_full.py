"""What the full sandbox allows is still bounded. The other files test its walls too."""

import errno
import signal
import socket
import subprocess
import sys

import psutil
import pytest

from evaluator.errors import CannotJudge
from evaluator.sandbox.full.workspace import Workspace
from evaluator.sandbox.pool import Pool
from evaluator.sandbox.verdicts import Verdict
from tests.evaluator.sandbox.conftest import full_only, job_for
from tests.evaluator.sandbox.test_walls import attempt
from tests.support.files import PROJECT
from tests.support.machine import still_running, wait_until

pytestmark = [full_only, pytest.mark.slow]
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
        "import subprocess\ncommand = 'seq 9 | grep 7 | sed s/x// | sort > a; cp a b; cat b'\n"
        "return int(subprocess.check_output(command, shell=True))",
        "import os\nopen('s', 'w').write('#!/usr/bin/env python3\\nprint(7)')\n"
        "os.chmod('s', 0o700)\nreturn int(os.popen('/bin/bash -c ./s 2>/dev/stderr').read())",
        "import os, pwd\nreturn len(pwd.getpwuid(os.getuid()).pw_name)",
        "import pathlib\nreturn (pathlib.Path.home() / '.settings').write_text('7' * 7)",
        "import shutil\nopen('a', 'w').write('7')\nreturn int(open(shutil.copy2('a', 'b')).read())",
        "import http.server as h, threading, urllib.request as r\nopen('a', 'w').write('7')\n"
        "server = h.HTTPServer(('localhost', 0), h.SimpleHTTPRequestHandler)\n"
        "threading.Thread(target=server.handle_request).start()\n"
        "return int(r.urlopen(f'http://localhost:{server.server_port}/a').read())",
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
    tests = """def check(f):
    assert f()['PATH'] == '/judge/bin:/usr/bin'
    assert f()['HOME'] == '/home/sandbox'
    assert 'DJANGO_SETTINGS_MODULE' not in f()"""
    assert run("import os\nreturn dict(os.environ)", tests).passed


def test_its_proc_shows_only_its_own_processes_and_the_machines_size(run):
    body = """import os
def has_content(name):
    path = "/proc/" + name
    return os.listdir(path) if os.path.isdir(path) else open(path, "rb").read(1)
names = [entry.name for entry in os.scandir("/proc") if not entry.is_symlink()]
return sorted(filter(has_content, names))"""
    shown = ["1", "2", "cpuinfo", "loadavg", "meminfo", "stat", "uptime"]
    # A kernel may refuse a cell a /proc, which is then empty.
    outcome = run(body, f"def check(f):\n    assert f() in ({shown}, [])")
    assert outcome.passed, outcome.detail


def test_its_network_is_only_its_own_loopback(run):
    assert run("import socket\nsocket.socket().bind(('127.0.0.1', 0))\nreturn 7").passed
    body = "import socket\nreturn socket.socket().connect_ex(('127.0.0.1', PORT))"
    with socket.create_server(("127.0.0.1", 0)) as hosts_server:
        body = body.replace("PORT", str(hosts_server.getsockname()[1]))
        assert run(body, f"def check(f):\n    assert f() == {errno.ECONNREFUSED}").passed


def test_the_shell_forks_reliably_while_its_children_end(run):
    command = r"for n in $(seq 60); do echo '1\n2' | cat | sort | tail -1; done 2>&1"
    tests = "def check(f):\n    assert f() == 60 * ['2']"
    outcome = run(f"import os\nreturn os.popen({command!r}).read().split()", tests, cpu=20)
    assert outcome.passed, outcome.detail


def test_a_port_that_one_sample_used_is_free_for_the_next(run):
    body = """import socket
server = socket.socket()
server.bind(("127.0.0.1", 8123))
server.listen()
client = socket.create_connection(("127.0.0.1", 8123))
server.accept()[0].close()
return 7"""
    assert run(body).passed
    assert run(body).passed


@pytest.mark.parametrize(
    "code",
    [
        "socket.socket(socket.AF_INET, socket.SOCK_RAW, 1)",
        "socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_SCTP)",
        "socket.socket(socket.AF_NETLINK, socket.SOCK_RAW)",
        "socket.socket(socket.AF_PACKET, socket.SOCK_RAW)",
        "socket.socket(socket.AF_ALG, socket.SOCK_SEQPACKET)",
        "socket.socketpair(socket.AF_TIPC)",
        "socket.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_CONGESTION, b'reno')",
        "socket.socketpair()[0].send(b'x', socket.MSG_OOB)",
        "fcntl.fcntl(open(os.__file__), fcntl.F_SETLEASE, fcntl.F_RDLCK)",
        "fcntl.ioctl(socket.socket(), 0x8914, b'lo'.ljust(40, bytes(1)))",
        "os.sendfile(os.pipe()[1], os.open(os.__file__, os.O_RDONLY), 0, 1)",
    ],
)
def test_the_kernels_rarer_features_are_refused(run, code):
    body = f"import fcntl, os, socket\ntry: {code}\nexcept OSError as error: return error.errno"
    assert run(body, f"def check(f):\n    assert f() in {errno.EPERM, errno.ENOSYS}").passed


def test_what_waits_in_tcp_sockets_counts_as_memory(run):
    body = """import socket, time
server, held = socket.create_server(("127.0.0.1", 0)), []
for _ in range(200):
    held += [socket.create_connection(server.getsockname()), server.accept()[0]]
    held[-2].setblocking(False)
    try:
        while True: held[-2].send(bytes(2**20))
    except BlockingIOError: pass
time.sleep(60)"""
    assert run(body, memory_mb=384).verdict is Verdict.OUT_OF_MEMORY


def test_endless_printing_is_stopped_at_its_limit(run):
    outcome = run("import sys\nwhile True: sys.stdout.write('x' * 10**5)", cpu=20)
    assert outcome.detail == {
        "message": "It printed more than the limit of 256 MB.",
        "limit": "output",
    }
    assert run("print('x' * 50 * 2**20)\nreturn 7").passed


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
        list(pool.run([job_for("return 7", full=True)]))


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
    pool.submit(job := job_for(DAEMON + "while True: pass", cpu=30, wall=60, full=True))
    processes = in_mid_job(
        lambda: set(psutil.Process().children(recursive=True)) - before, pool.collect
    )
    pool.cancel({job})
    assert wait_until(lambda: not still_running(processes), 10)


def test_nothing_survives_a_killed_host(sandbox):
    script = f"""
from evaluator.sandbox.pool import Pool
from evaluator.sandbox.full.workspace import Workspace
from tests.evaluator.sandbox.conftest import job_for
job = job_for({DAEMON + "while True: pass"!r}, cpu=100, wall=100, full=True)
list(Pool(Workspace().unproven_confinement(), 1).run([job]))"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=PROJECT) as host:
        processes = in_mid_job(lambda: psutil.Process(host.pid).children(recursive=True))
        host.send_signal(signal.SIGKILL)
    assert wait_until(lambda: not still_running(processes), 10)
