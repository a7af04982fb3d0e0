"""The full sandbox's seccomp filters. Its namespaces hide the host; these guard the kernel."""

import errno
import socket
from functools import cache
from itertools import product

from evaluator.sandbox.inside.full.namespaces import SET_INTERFACE_FLAGS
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
    symlink symlinkat chmod fchmod fchmodat chown fchown fchownat umask utimensat truncate
    ftruncate fallocate fsync fdatasync msync pwrite64 preadv pwritev fadvise64 flock chdir fchdir
    close_range pipe epoll_create epoll_pwait2 bind listen accept accept4 connect shutdown
    recvfrom recvmsg getsockname getpeername getsockopt
    fork vfork clone wait4 waitid tkill pidfd_open pidfd_send_signal setsid setpgid getpgid getpgrp
    getsid getgroups getresuid getresgid getpriority rt_sigpending prlimit64 setrlimit seccomp
"""
# Of the runtimes' calls: fcntl is allowed by command, and mincore shows what the host has read.
_NOT_WHOLE = ("fcntl", "mincore")
# Programs fall back on plainer calls when these are missing. clone3's flags are out of a filter's
# sight, and the next three hand the host's cached pages to other parts of the kernel.
_AS_IF_MISSING = "clone3 sendfile splice copy_file_range timer_create"
_NO_SUCH_THING = "getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr setxattr fsetxattr"
# The warm process needs these to make cells. Each cell gives them up.
_WARM_ONLY = ["mount", "mount_setattr", "capset"]
_PR_SET_DUMPABLE, _PR_SET_NAME, _PR_SET_SECCOMP = 4, 15, 22
# Whether a descriptor blocks or is inherited, and how much it has to read.
_HARMLESS_IOCTLS = (0x5421, 0x5450, 0x5451, 0x541B)
# Duplicates, flags and locks. Not leases, by which a cell could stall the host's own reads.
_HARMLESS_FCNTLS = (0, 1, 2, 3, 4, 5, 6, 7, 36, 37, 38, 1030, 1032)
# By level. Left out are those that load code into the kernel, such as packet filters and TLS.
_SOCKET_OPTIONS = {
    "SOL_SOCKET": "SO_REUSEADDR SO_REUSEPORT SO_KEEPALIVE SO_LINGER SO_BROADCAST SO_SNDBUF "
    "SO_RCVBUF SO_SNDTIMEO SO_RCVTIMEO",
    "IPPROTO_TCP": "TCP_NODELAY TCP_CORK TCP_QUICKACK TCP_KEEPIDLE TCP_KEEPINTVL TCP_KEEPCNT "
    "TCP_USER_TIMEOUT",
    "IPPROTO_IP": "IP_TOS IP_TTL",
    "IPPROTO_IPV6": "IPV6_V6ONLY",
}
_SOCKET_TYPE_BITS, _GET_TERMINAL_SETTINGS = 0xF, 0x5401


def _warm_filter() -> bytes:
    lib = libseccomp()
    rules = Rules(lib, lib.ERRNO(errno.EPERM))
    for name in (*f"{ANYONE} {RUNTIMES} {_ORDINARY}".split(), *_WARM_ONLY):
        if name not in _NOT_WHOLE:
            rules.add(lib.ALLOW, name)
    for name in _AS_IF_MISSING.split():
        rules.add(lib.ERRNO(errno.ENOSYS), name)
    for name in _NO_SUCH_THING.split():
        rules.add(lib.ERRNO(errno.ENOTSUP), name)
    for option in (_PR_SET_DUMPABLE, _PR_SET_NAME, _PR_SET_SECCOMP):
        rules.add(lib.ALLOW, "prctl", lib.Arg(0, lib.EQ, option))
    for request in (*_HARMLESS_IOCTLS, SET_INTERFACE_FLAGS):
        rules.add(lib.ALLOW, "ioctl", lib.Arg(1, lib.EQ, request))
    # The answer to "is this a terminal?"
    rules.add(lib.ERRNO(errno.ENOTTY), "ioctl", lib.Arg(1, lib.EQ, _GET_TERMINAL_SETTINGS))
    for command in _HARMLESS_FCNTLS:
        rules.add(lib.ALLOW, "fcntl", lib.Arg(1, lib.EQ, command))
    _allow_plain_sockets(rules)
    return rules.compile()


def _allow_plain_sockets(rules: Rules) -> None:
    """Allow Unix sockets, TCP and UDP, less the rare features where kernels' flaws are found."""
    lib = libseccomp()
    for name in ("socket", "socketpair"):
        rules.add(lib.ALLOW, name, lib.Arg(0, lib.EQ, socket.AF_UNIX))
    protocols = {socket.SOCK_STREAM: socket.IPPROTO_TCP, socket.SOCK_DGRAM: socket.IPPROTO_UDP}
    for family, kind in product((socket.AF_INET, socket.AF_INET6), protocols):
        is_of_kind = lib.Arg(1, lib.MASKED_EQ, _SOCKET_TYPE_BITS, kind)
        for protocol in (0, protocols[kind]):
            is_of_protocol = lib.Arg(2, lib.EQ, protocol)
            rules.add(lib.ALLOW, "socket", lib.Arg(0, lib.EQ, family), is_of_kind, is_of_protocol)
    for level, options in _SOCKET_OPTIONS.items():
        is_at_level = lib.Arg(1, lib.EQ, getattr(socket, level))
        for option in options.split():
            is_option = lib.Arg(2, lib.EQ, getattr(socket, option))
            rules.add(lib.ALLOW, "setsockopt", is_at_level, is_option)
    for name, place_of_flags in (("sendto", 3), ("sendmsg", 2)):
        rules.add(lib.ALLOW, name, lib.Arg(place_of_flags, lib.MASKED_EQ, socket.MSG_OOB, 0))


def _cell_filter() -> bytes:
    lib = libseccomp()
    rules, denied = Rules(lib, lib.ALLOW), lib.ERRNO(errno.EPERM)
    for name in _WARM_ONLY:
        rules.add(denied, name)
    for flag in (1 << bit for bit in range(32) if CLONE_NAMESPACES >> bit & 1):
        rules.add(denied, "clone", lib.Arg(0, lib.MASKED_EQ, flag, flag))
    rules.add(denied, "prctl", lib.Arg(0, lib.EQ, _PR_SET_DUMPABLE))
    rules.add(denied, "ioctl", lib.Arg(1, lib.EQ, SET_INTERFACE_FLAGS))
    return rules.compile()


def _gate_filter() -> bytes:
    """Make each start ask the controller, since RLIMIT_NPROC does not bind root."""
    lib = libseccomp()
    rules = Rules(lib, lib.ALLOW)
    for name in ("clone", "fork", "vfork"):
        rules.add(lib.NOTIFY, name)
    # A later filter could otherwise answer in the gate's place.
    rules.add(lib.ERRNO(errno.EPERM), "seccomp")
    rules.add(lib.ERRNO(errno.EPERM), "prctl", lib.Arg(0, lib.EQ, _PR_SET_SECCOMP))
    return rules.compile()


@cache
def full_filters() -> dict[str, bytes | int]:
    lib = libseccomp()
    return {
        "seccomp_call": compile_filters()["seccomp_call"],
        "clone_call": lib.resolve_syscall(lib.Arch.NATIVE, "clone"),
        "warm": _warm_filter(),
        "cell": _cell_filter(),
        "gate": _gate_filter(),
    }
