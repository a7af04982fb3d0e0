"""The roomy sandbox's seccomp filters. Its namespaces hide the host; these guard the kernel."""

import errno
import socket
from functools import cache

from evaluator.sandbox.syscalls import (
    ANYONE,
    CLONE_NAMESPACES,
    RUNTIMES,
    Rules,
    compile_filters,
    libseccomp,
)

# Beyond what the other sandboxes allow. Each reaches only the cell's own files and processes.
_ORDINARY = """
    open openat creat mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 link linkat
    symlink symlinkat chmod fchmod fchmodat umask utimensat truncate ftruncate fallocate fsync
    fdatasync msync pwrite64 preadv pwritev sendfile copy_file_range fadvise64 flock chdir fchdir
    close_range pipe epoll_create epoll_pwait2 socketpair bind listen accept accept4 connect
    shutdown
    sendto recvfrom sendmsg recvmsg getsockname getpeername getsockopt setsockopt
    fork vfork clone wait4 waitid tkill pidfd_open pidfd_send_signal setsid setpgid getpgid getpgrp
    getsid getgroups getresuid getresgid getpriority rt_sigpending prlimit64 setrlimit seccomp
"""
_NO_SUCH_THING = "getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr"
# The warm process needs these to make cells. Each cell gives them up.
_WARM_ONLY = ["mount", "mount_setattr", "capset"]
_PR_SET_DUMPABLE, _PR_SET_NAME, _PR_SET_SECCOMP = 4, 15, 22
# Whether a descriptor blocks or is inherited, and how much it has to read.
_HARMLESS_IOCTLS = (0x5421, 0x5450, 0x5451, 0x541B)


def _warm_filter() -> bytes:
    lib = libseccomp()
    rules = Rules(lib, lib.ERRNO(errno.EPERM), None)
    for name in (*f"{ANYONE} {RUNTIMES} {_ORDINARY}".split(), *_WARM_ONLY):
        rules.add(lib.ALLOW, name)
    for name in _NO_SUCH_THING.split():
        rules.add(lib.ERRNO(errno.ENOTSUP), name)
    rules.add(lib.ALLOW, "socket", lib.Arg(0, lib.EQ, socket.AF_UNIX))
    for option in (_PR_SET_DUMPABLE, _PR_SET_NAME, _PR_SET_SECCOMP):
        rules.add(lib.ALLOW, "prctl", lib.Arg(0, lib.EQ, option))
    for request in _HARMLESS_IOCTLS:
        rules.add(lib.ALLOW, "ioctl", lib.Arg(1, lib.EQ, request))
    rules.add(lib.ERRNO(errno.ENOSYS), "clone3")  # Its flags are out of a filter's sight.
    return rules.compile()


def _cell_filter() -> bytes:
    lib = libseccomp()
    rules, denied = Rules(lib, lib.ALLOW, None), lib.ERRNO(errno.EPERM)
    for name in _WARM_ONLY:
        rules.add(denied, name)
    for flag in (1 << bit for bit in range(32) if CLONE_NAMESPACES >> bit & 1):
        rules.add(denied, "clone", lib.Arg(0, lib.MASKED_EQ, flag, flag))
    rules.add(denied, "prctl", lib.Arg(0, lib.EQ, _PR_SET_DUMPABLE))
    return rules.compile()


def _gate_filter() -> bytes:
    """RLIMIT_NPROC does not bind root, so the controller is asked about each start."""
    lib = libseccomp()
    rules = Rules(lib, lib.ALLOW, None)
    for name in ("clone", "fork", "vfork"):
        rules.add(lib.NOTIFY, name)
    # A later filter could otherwise answer in the gate's place.
    rules.add(lib.ERRNO(errno.EPERM), "seccomp")
    rules.add(lib.ERRNO(errno.EPERM), "prctl", lib.Arg(0, lib.EQ, _PR_SET_SECCOMP))
    return rules.compile()


@cache
def roomy_filters() -> dict[str, bytes | int]:
    lib = libseccomp()
    return {
        "seccomp_call": compile_filters()["seccomp_call"],
        "clone_call": lib.resolve_syscall(lib.Arch.NATIVE, "clone"),
        "warm": _warm_filter(),
        "cell": _cell_filter(),
        "gate": _gate_filter(),
    }
