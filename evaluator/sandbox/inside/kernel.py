"""The Linux calls that `os` lacks. Those that confine the calling process cannot be undone."""

import ctypes
import errno
import os
import stat
import struct
import sys
from collections.abc import Callable

# The command line imports this module on every system, and only judging needs it to work.
try:
    import resource

    _libc = ctypes.CDLL(None, use_errno=True)
    _syscall, _prctl, _ioctl = _libc.syscall, _libc.prctl, _libc.ioctl
except (ImportError, AttributeError, TypeError):
    IS_LINUX = False
else:
    IS_LINUX = sys.platform == "linux"
    _number, _address = ctypes.c_ulong, ctypes.c_void_p
    _syscall.restype = ctypes.c_long
    _prctl.argtypes = [ctypes.c_int, _number, _address, _number, _number]
    _ioctl.argtypes = [ctypes.c_int, _number, _address]
    # Without Python's own steps around a fork, which only a process with threads needs. They touch
    # dozens of pages, and every page that a child touches is copied.
    bare_fork = ctypes.PyDLL(None).fork

_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 4, 22, 38
_PR_SET_CHILD_SUBREAPER = 36
_SIGKILL, _MFD_CLOEXEC = 9, 1
_CAPABILITY_VERSION_3 = 0x20080522

# These four have the same numbers on every architecture.
_PIDFD_OPEN = 434
_LANDLOCK_CREATE_RULESET, _LANDLOCK_ADD_RULE, _LANDLOCK_RESTRICT_SELF = 444, 445, 446
_READ_FILE, _READ_DIR = 1 << 2, 1 << 3

_SECCOMP_MODE_FILTER, _SECCOMP_SET_MODE_FILTER, _SECCOMP_NEW_LISTENER = 2, 1, 1 << 3
NOTIFICATION_RECEIVE, NOTIFICATION_SEND = 0xC0502100, 0xC0182101
_NOTIFICATION_BYTES, _NOTIFICATION_CONTINUE = 80, 1


def checked(result: int, call: str) -> int:
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{call}: {os.strerror(number)}")
    return result


def call(number: int, *arguments: object) -> int:
    widened = [
        ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments
    ]
    return int(_syscall(ctypes.c_long(number), *widened))


# `os` has these two only if it was built against a recent C library, and conda's Python was not.
def memory_file(name: bytes) -> int:
    return checked(_libc.memfd_create(name, _MFD_CLOEXEC), "memfd_create")


def process_descriptor(pid: int) -> int:
    return checked(call(_PIDFD_OPEN, pid, 0), "pidfd_open")


def die_with_parent(parent: int, signal_number: int = _SIGKILL) -> None:
    checked(_prctl(_PR_SET_PDEATHSIG, signal_number, None, 0, 0), "prctl")
    if os.getppid() != parent:
        os._exit(1)


def adopt_orphans() -> None:
    checked(_prctl(_PR_SET_CHILD_SUBREAPER, 1, None, 0, 0), "prctl")


def set_limit(which: int, value: int) -> None:
    resource.setrlimit(which, (value, value))


def forbid_new_privileges() -> None:
    checked(_prctl(_PR_SET_NO_NEW_PRIVS, 1, None, 0, 0), "no_new_privs")


def drop_capabilities() -> None:
    header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION_3, 0))
    checked(_libc.capset(header, ctypes.create_string_buffer(24)), "capset")
    # A core-dump handler ignores RLIMIT_CORE, and would write a crashing sample to the disk.
    checked(_prctl(_PR_SET_DUMPABLE, 0, None, 0, 0), "prctl")
    set_limit(resource.RLIMIT_CORE, 0)


def drop_privileges() -> None:
    drop_capabilities()
    set_limit(resource.RLIMIT_FSIZE, 0)
    set_limit(resource.RLIMIT_NOFILE, 64)


def landlock_version() -> int:
    """Return Landlock's version, or 0 where the kernel does not offer it."""
    return max(0, call(_LANDLOCK_CREATE_RULESET, None, 0, 1))


def enter_landlock(readable: list[str]) -> None:
    """Deny all that this kernel's Landlock can deny, except reading the given paths."""
    version = landlock_version()
    # Versions 2, 3 and 5 each added one right to the first thirteen.
    file_rights = 13 + len([added for added in (2, 3, 5) if version >= added])
    tcp = 0b11 if version >= 4 else 0
    signals_and_abstract_sockets = 0b11 if version >= 6 else 0
    handled = struct.pack("QQQ", (1 << file_rights) - 1, tcp, signals_and_abstract_sockets)
    ruleset = checked(call(_LANDLOCK_CREATE_RULESET, handled, len(handled), 0), "Landlock")
    for path in readable:
        target = os.open(path, os.O_PATH)
        rights = _READ_FILE | (_READ_DIR if stat.S_ISDIR(os.fstat(target).st_mode) else 0)
        checked(call(_LANDLOCK_ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, target), 0), path)
        os.close(target)
    checked(call(_LANDLOCK_RESTRICT_SELF, ruleset, 0), "Landlock")
    os.close(ruleset)


class SyscallFilter:
    """A compiled seccomp program, laid out once so that a fork can load it cheaply."""

    def __init__(self, instructions: bytes) -> None:
        self._instructions = ctypes.create_string_buffer(instructions)
        address = ctypes.addressof(self._instructions)
        self._program = struct.pack("HP", len(instructions) // 8, address)

    def load(self) -> None:
        checked(_prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, self._program, 0, 0), "seccomp")

    def load_and_listen(self, seccomp_call: int) -> int | None:
        """Return a descriptor on which the filter's questions arrive.

        Some container runtimes hold the one listener that a process may have. The filter is
        loaded all the same, and the calls that it would have asked about fail.
        """
        listener = call(
            seccomp_call, _SECCOMP_SET_MODE_FILTER, _SECCOMP_NEW_LISTENER, self._program
        )
        if listener >= 0:
            return listener
        self.load()
        return None


def answer_notification(listener: int, allows: Callable[[int], bool]) -> int | None:
    """Decide on one call by its number. Return that number if the call then went ahead."""
    question = ctypes.create_string_buffer(_NOTIFICATION_BYTES)
    if _ioctl(listener, NOTIFICATION_RECEIVE, question) < 0:
        return None  # The asker has died.
    identifier, number = struct.unpack_from("Q8xi", question)
    error, flags = (0, _NOTIFICATION_CONTINUE) if allows(number) else (-errno.EAGAIN, 0)
    answer = struct.pack("QqiI", identifier, 0, error, flags)
    return number if _ioctl(listener, NOTIFICATION_SEND, answer) == 0 and not error else None
