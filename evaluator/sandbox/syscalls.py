"""The seccomp filters: which system calls each process of a slot may make."""

import errno
import os
from functools import cache
from typing import Any

from evaluator.errors import CannotJudge
from evaluator.sandbox.inside import kernel

if kernel.IS_LINUX:
    import resource

# Names that an architecture lacks (arm64 has no `stat` or `poll`) are skipped.
ANYONE = """
    read readv pread64 write writev lseek close dup dup2 dup3 getdents64 getcwd
    fstat stat lstat newfstatat statx access faccessat faccessat2
    brk mmap munmap mremap mprotect madvise
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer getitimer
    futex set_robust_list rseq sched_yield sched_getaffinity
    poll ppoll select pselect6 nanosleep clock_nanosleep pause
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit getrandom uname
    getpid gettid getppid getuid geteuid getgid getegid exit_group
"""
# The warm process needs these to manage its children. Each child gives them up.
_WARM_ONLY = ["kill", "wait4", "waitid", "pipe2", "sendmsg", "prctl"]
# With opening a file to write, and forking, these start any use of files, sockets or processes.
_FIRST_STEPS = {"socket", "socketpair", "pipe2", "vfork", "kill", "mkdir", "mkdirat", "chdir"}

# What the runtimes of Go, Java and Node need as well. Signals reach only their own namespace.
RUNTIMES = """
    execve arch_prctl set_tid_address exit readlink readlinkat sysinfo getcpu membarrier fcntl
    epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2 pipe2 kill tgkill rt_sigsuspend
    rt_sigtimedwait sched_getparam sched_getscheduler statfs fstatfs capget mincore
"""
# A compiler runs none of the sample's code, so it loses only what a fault in it could misuse.
_NEVER_A_COMPILER = """
    socket unshare setns mount umount2 pivot_root chroot open_tree fsopen ptrace bpf keyctl add_key
    request_key io_uring_setup perf_event_open userfaultfd shmget msgget semget
"""

_PR_SET_NAME = 15
_CLONE_THREAD, _CLONE_VFORK = 0x10000, 0x4000
CLONE_NAMESPACES = 0x7E020000
_F_GETFD, _F_SETFD, _F_GETFL, _F_SETFL, _F_DUPFD_CLOEXEC = 1, 2, 3, 4, 1030
_FIONBIO = 0x5421


def libseccomp() -> Any:
    try:
        import pyseccomp
    except (RuntimeError, OSError) as error:
        raise CannotJudge(
            "libseccomp is missing. Install it: `apt install libseccomp2` on Debian and Ubuntu, "
            "`dnf install libseccomp` on Fedora."
        ) from error
    return pyseccomp


class Rules:
    def __init__(self, library: Any, default: int, architecture: int | None = None) -> None:
        self._library = library
        self._filter = library.SyscallFilter(default)
        self._filter.set_attr(library.Attr.ACT_BADARCH, library.KILL_PROCESS)
        if architecture is not None and not self._filter.exist_arch(architecture):
            self._filter.add_arch(architecture)
            self._filter.remove_arch(library.Arch.NATIVE)

    def add(self, action: int, name: str, *conditions: Any) -> None:
        if self._library.resolve_syscall(self._library.Arch.NATIVE, name) != -1:
            self._filter.add_rule(action, name, *conditions)

    def compile(self) -> bytes:
        with open(kernel.memory_file(b"seccomp"), "w+b", buffering=0) as file:
            self._filter.export_bpf(file)
            file.seek(0)
            return file.read()


def _allow_list(lib: Any, architecture: int | None) -> Rules:
    rules = Rules(lib, lib.ERRNO(errno.EPERM), architecture)
    for name in ANYONE.split():
        rules.add(lib.ALLOW, name)
    # Early Landlock cannot stop truncation, so opening for any change is refused here too.
    changes = os.O_ACCMODE | os.O_CREAT | os.O_TRUNC | os.O_APPEND | os.O_PATH
    rules.add(lib.ALLOW, "openat", lib.Arg(2, lib.MASKED_EQ, changes, 0))
    rules.add(lib.ALLOW, "open", lib.Arg(1, lib.MASKED_EQ, changes, 0))
    # Not all of fcntl: it can also send signals and take locks.
    for command in (_F_GETFD, _F_SETFD, _F_GETFL, _F_DUPFD_CLOEXEC):
        rules.add(lib.ALLOW, "fcntl", lib.Arg(1, lib.EQ, command))
    # Its flags are in memory, out of a filter's sight. This error makes libc use `clone`.
    rules.add(lib.ERRNO(errno.ENOSYS), "clone3")
    return rules


def _examiner_filter(lib: Any, architecture: int | None) -> bytes:
    rules = _allow_list(lib, architecture)
    rules.add(lib.ALLOW, "recvmsg")
    rules.add(lib.ALLOW, "fcntl", lib.Arg(1, lib.EQ, _F_SETFL))
    rules.add(lib.ALLOW, "ioctl", lib.Arg(1, lib.EQ, _FIONBIO))
    rules.add(lib.ALLOW, "prlimit64", lib.Arg(0, lib.EQ, 0), lib.Arg(2, lib.EQ, 0))
    return rules.compile()


def _warm_filter(lib: Any, architecture: int | None) -> bytes:
    rules = _allow_list(lib, architecture)
    for name in _WARM_ONLY:
        rules.add(lib.ALLOW, name)
    flags = _CLONE_THREAD | CLONE_NAMESPACES
    rules.add(lib.ALLOW, "clone", lib.Arg(0, lib.MASKED_EQ, flags, 0))
    rules.add(lib.NOTIFY, "clone", lib.Arg(0, lib.MASKED_EQ, flags, _CLONE_THREAD))
    rules.add(lib.NOTIFY, "exit")  # A thread's end.
    rules.add(lib.ALLOW, "prlimit64", lib.Arg(0, lib.EQ, 0))
    for request in (kernel.NOTIFICATION_RECEIVE, kernel.NOTIFICATION_SEND):
        rules.add(lib.ALLOW, "ioctl", lib.Arg(1, lib.EQ, request))
    return rules.compile()


def _sample_filter(lib: Any, architecture: int | None, *, stops_at_refusal: bool) -> bytes:
    """Return what a sample adds to the inherited allow-list. A short filter loads quickly.

    With `stops_at_refusal`, asking for what the full sandbox would give ends the sample with
    SIGSYS. Its own `except` can then not hide that it needs to be run there.
    """
    denied = lib.ERRNO(errno.EPERM)
    refused = lib.TRAP if stops_at_refusal else denied
    rules = Rules(lib, lib.ALLOW, architecture)
    for name in _WARM_ONLY:
        rules.add(refused if name in _FIRST_STEPS else denied, name)
    rules.add(lib.ERRNO(errno.ENOTTY), "ioctl")
    rules.add(refused, "clone", lib.Arg(0, lib.MASKED_EQ, _CLONE_THREAD, 0))
    # Asking for more stack is a common idiom, and the memory limit still holds.
    rules.add(denied, "prlimit64", lib.Arg(1, lib.NE, resource.RLIMIT_STACK), lib.Arg(2, lib.NE, 0))
    if stops_at_refusal:
        for name in sorted(_FIRST_STEPS.difference(_WARM_ONLY)):
            rules.add(refused, name)
        for flag in (os.O_WRONLY, os.O_RDWR):
            rules.add(refused, "openat", lib.Arg(2, lib.MASKED_EQ, flag, flag))
    return rules.compile()


def _program_filter(lib: Any) -> bytes:
    rules = _allow_list(lib, None)
    for name in RUNTIMES.split():
        rules.add(lib.ALLOW, name)
    flags = _CLONE_THREAD | CLONE_NAMESPACES | _CLONE_VFORK
    rules.add(lib.ALLOW, "clone", lib.Arg(0, lib.MASKED_EQ, flags, _CLONE_THREAD))
    rules.add(lib.ALLOW, "prlimit64", lib.Arg(0, lib.EQ, 0))
    rules.add(lib.ALLOW, "prctl", lib.Arg(0, lib.EQ, _PR_SET_NAME))
    rules.add(lib.ERRNO(errno.ENOTTY), "ioctl")
    return rules.compile()


@cache
def compile_cell_filters() -> dict[str, bytes | int]:
    """Return the filters for compiled languages. The gate asks before each process or thread."""
    lib = libseccomp()
    gate, compiler = (Rules(lib, lib.ALLOW) for _ in range(2))
    # Not vfork, by which the examiner itself starts a cell. A sample cannot use that at all.
    gate.add(lib.NOTIFY, "clone", lib.Arg(0, lib.MASKED_EQ, _CLONE_VFORK, 0))
    gate.add(lib.NOTIFY, "fork")
    gate.add(lib.ERRNO(errno.ENOSYS), "clone3")
    for name in _NEVER_A_COMPILER.split():
        compiler.add(lib.ERRNO(errno.EPERM), name)
    return {
        "gate": gate.compile(),
        "compiler": compiler.compile(),
        "program": _program_filter(lib),
        "seccomp_call": compile_filters()["seccomp_call"],
    }


@cache
def compile_filters(architecture: int | None = None) -> dict[str, bytes | int]:
    """Return the strict sandbox's filters, for this machine or for another architecture."""
    lib = libseccomp()
    try:
        return {
            "examiner": _examiner_filter(lib, architecture),
            "warm": _warm_filter(lib, architecture),
            "sample": _sample_filter(lib, architecture, stops_at_refusal=False),
            "stopping sample": _sample_filter(lib, architecture, stops_at_refusal=True),
            "seccomp_call": lib.resolve_syscall(architecture or lib.Arch.NATIVE, "seccomp"),
            "exit_call": lib.resolve_syscall(architecture or lib.Arch.NATIVE, "exit"),
        }
    except OSError as error:
        raise CannotJudge(
            f"The seccomp filters could not be built ({error}). "
            "They need libseccomp 2.5 and Linux 5.5, or later."
        ) from error
