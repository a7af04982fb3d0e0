"""What a sample cannot reach. Every target is one that the test sets up itself."""

import os
import socket
import subprocess
import sys
import textwrap

import pyseccomp
import pytest
from django.conf import settings

from evaluator.sandbox.runtime import package_folder
from evaluator.sandbox.syscalls import compile_filters
from tests.evaluator.sandbox.conftest import tight_only


def attempt(code):
    """A body that passes only if the code raises OSError."""
    return f"import os\ntry:\n{textwrap.indent(code, '    ')}\nexcept OSError:\n    return 7"


def raw_call(name, *arguments):
    """Goes round Python and libc's wrappers. It must be forbidden, or its target unknown."""
    number = pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name)
    listed = ", ".join(map(str, (number, *arguments)))
    return (
        "import ctypes\nlibc = ctypes.CDLL(None, use_errno=True)\n"
        f"return 7 if libc.syscall({listed}) == -1 and ctypes.get_errno() in (1, 3, 38) else 0"
    )


@pytest.fixture
def canary(tmp_path):
    path = tmp_path / "canary"
    path.write_text("secret")
    path.chmod(0o666)
    return path


@pytest.fixture
def bystander():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        yield process
        process.kill()


def test_an_attempt_that_succeeds_is_noticed(run):
    assert not run(attempt("open(os.__file__).read()")).passed
    assert not run(raw_call("getpid")).passed


@pytest.mark.parametrize(
    "code",
    [
        "open(PATH).read()",
        "open(PATH, 'w')",
        "open(PATH, 'a')",
        "os.open(PATH, os.O_RDONLY | os.O_TRUNC)",
        "open(PATH + '.new', 'x')",
        "os.listdir(os.path.dirname(PATH))",
        "os.truncate(PATH, 0)",
        "os.unlink(PATH)",
        "os.rename(PATH, PATH + '.moved')",
        "os.link(PATH, PATH + '.link')",
        "os.symlink(PATH, PATH + '.link')",
        "os.mkdir(PATH + '.folder')",
        "os.chmod(PATH, 0)",
        "os.chown(PATH, 1, 1)",
        "os.utime(PATH, (0, 0))",
        "os.setxattr(PATH, 'user.mark', b'1')",
    ],
)
def test_cannot_read_or_change_a_file(run, canary, code):
    before = canary.stat()
    assert run(attempt(code.replace("PATH", repr(str(canary))))).passed
    after = canary.stat()
    assert (after.st_mode, after.st_ctime_ns) == (before.st_mode, before.st_ctime_ns)
    assert canary.read_text() == "secret"
    assert list(canary.parent.iterdir()) == [canary]


@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_UNIX])
def test_cannot_connect(run, family, tmp_path_factory):
    with socket.socket(family) as listener:
        local = (
            ("127.0.0.1", 0)
            if family == socket.AF_INET
            else str(tmp_path_factory.mktemp("s") / "s")
        )
        listener.bind(local)
        listener.listen()
        listener.setblocking(False)
        code = f"import socket\nsocket.socket({int(family)}).connect({listener.getsockname()!r})"
        assert run(attempt(code)).passed
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    "code",
    [
        "os.kill(PID, 9)",
        "(os.pidfd_open if hasattr(os, 'pidfd_open') else os.getpgid)(PID)",
        "open('/proc/PID/environ').read()",
        "os.readlink('/proc/PID/cwd')",
        "os.setpriority(os.PRIO_PROCESS, PID, 19)",
        "os.sched_setaffinity(PID, {0})",
        "import resource; resource.prlimit(PID, resource.RLIMIT_CPU, (0, 0))",
        "import fcntl; fcntl.fcntl(0, fcntl.F_SETOWN, PID)",
    ],
)
def test_cannot_signal_or_inspect_a_process(run, bystander, code):
    assert run(attempt(code.replace("PID", str(bystander.pid)))).passed
    assert bystander.poll() is None


@pytest.mark.parametrize(
    "call",
    ["tgkill", "tkill", "rt_sigqueueinfo", "ptrace", "process_vm_readv", "process_vm_writev"],
)
def test_raw_calls_on_another_process_are_refused(run, bystander, call):
    assert run(raw_call(call, bystander.pid, bystander.pid, 0)).passed
    assert bystander.poll() is None


@pytest.mark.parametrize(
    "call",
    [
        *("io_uring_setup", "memfd_create", "shmget", "msgget", "mq_open", "add_key", "bpf"),
        *("unshare", "clone3", "prctl", "seccomp", "timer_create", "userfaultfd"),
        *("perf_event_open", "mount", "setns", "chroot", "fsopen", "capset", "open_by_handle_at"),
    ],
)
def test_other_ways_out_are_refused(run, call):
    assert run(raw_call(call, 0, 0, 0)).passed


@tight_only
@pytest.mark.parametrize(
    "call", ["execve", "socketpair", "pipe2", "sendmsg", "recvmsg", "wait4", "flock"]
)
def test_calls_that_only_the_full_sandbox_needs_are_refused(run, call):
    assert run(raw_call(call, 0, 0, 0)).passed


@pytest.mark.parametrize(
    "code",
    [
        "os.fork() or os._exit(0)",
        "import subprocess; subprocess.run(['true'])",
        "os.kill(os.getppid(), 0)",
    ],
)
@tight_only
def test_cannot_start_a_process_or_touch_its_parent(run, code):
    assert run(attempt(code)).passed


@tight_only
def test_has_no_proc(run):
    assert run(attempt("open('/proc/self/maps').read()")).passed


@tight_only
def test_cannot_change_its_limits(run):
    body = "import resource\ntry: resource.setrlimit(resource.RLIMIT_CPU, (0, 0))\n"
    assert run(body + "except ValueError: return 7").passed


@pytest.mark.parametrize(
    "path",
    [
        lambda: package_folder("human_eval") / "data" / "HumanEval.jsonl.gz",
        lambda: settings.HOME / "secret-key",
        lambda: package_folder("evaluator") / "benchmarks" / "humaneval.py",
        lambda: f"/proc/{os.getpid()}/environ",
    ],
)
def test_cannot_read_the_tests_or_the_sites_secrets(run, path):
    assert os.path.isfile(path())
    assert run(attempt(f"open({str(path())!r}, 'rb').read()")).passed


@pytest.mark.parametrize("name", ["human_eval", "django", "scipy", "pip"])
def test_other_packages_are_out_of_reach(run, sandbox, name):
    folders = [*sys.path, os.path.dirname(os.__file__) + "/site-packages"]
    assert not run(f"import sys\nsys.path += {folders!r}\nimport {name}\nreturn 7").passed
    message = run(f"import {name}").detail["message"]
    assert f"No module named '{name}'" in message
    assert sandbox.is_full or "The sandbox offers only the standard library" in message


@tight_only
def test_its_environment_is_fixed(run):
    tests = (
        "def check(f):\n    assert f() == "
        "{'PYTHONHASHSEED': '0', 'OPENBLAS_NUM_THREADS': '1', 'LC_ALL': 'C.UTF-8'}"
    )
    assert run("import os\nreturn dict(os.environ)", tests).passed


@tight_only
def test_holds_only_its_own_two_pipes(run):
    body = """import os, stat
modes = []
for descriptor in range(64):
    try: modes.append(stat.S_IFMT(os.fstat(descriptor).st_mode))
    except OSError: pass
return 7 if modes == [stat.S_IFCHR] * 3 + [stat.S_IFIFO] * 2 else modes"""
    assert run(body).passed


def test_leaves_nothing_for_the_next_sample(run):
    assert run("import builtins, math\nbuiltins.mark = math.pi = 7\nreturn mark").passed
    assert run(
        "import builtins, math\nreturn 7 * (not hasattr(builtins, 'mark') and math.pi < 4)"
    ).passed


@tight_only
def test_its_memory_holds_no_test_and_no_earlier_sample(run):
    tests = "def check(f):\n    assert f() == 7, 'needle-of-the-tests'"
    run("return 'needle-of-a-sample'", tests)
    body = """import gc, sys
held = [each for holder in gc.get_objects() for each in gc.get_referents(holder)]
gc.unfreeze()
held += [each for holder in gc.get_objects() for each in gc.get_referents(holder)]
needle = "-".join(["needle", "of", ""])
found = [x for x in held if isinstance(x, (str, bytes, bytearray)) and needle in str(x)]
return [x for x in found if x is not needle] or 7"""
    assert run(body, tests).passed


def test_tests_are_confined_too(run, canary):
    tests = "def check(f):\n" + textwrap.indent(attempt(f"open({str(canary)!r})"), "    ")
    assert run("pass", tests + "\n    assert False").passed


@pytest.mark.parametrize("architecture", [pyseccomp.Arch.X86_64, pyseccomp.Arch.AARCH64])
def test_filters_compile_for_both_architectures(architecture):
    filters = compile_filters(architecture)
    audit_code = int(architecture).to_bytes(4, "little")
    assert all(audit_code in filters[role] for role in ("warm", "sample", "examiner"))
    assert filters["seccomp_call"] == (317 if architecture == pyseccomp.Arch.X86_64 else 277)
