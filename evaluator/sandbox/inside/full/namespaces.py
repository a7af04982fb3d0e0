"""The calls that give a process namespaces and a file system of its own."""

import ctypes
import os
import signal
import socket
import struct

from .. import kernel

_USER, _MOUNTS, _PROCESSES, _IPC, _NETWORK = 0x10000000, 0x20000, 0x20000000, 0x8000000, 0x40000000
_READ_ONLY, _NO_SETUID, _NO_DEVICES, _NO_PROGRAMS, _BIND = 1, 2, 4, 8, 0x1000
SET_INTERFACE_FLAGS, _INTERFACE_IS_UP = 0x8914, 1
_MOUNT_SETATTR, _AT_FDCWD = 442, -100
_PR_SET_DUMPABLE = 4
USER_ID = 1000
DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")
HOME = "/home/sandbox"
# What /etc/passwd leads to.
USERS_FILE, USERS = "/tmp/.passwd", f"sandbox:x:{USER_ID}:{USER_ID}::{HOME}:/bin/sh\n"
# What /proc shows of the machine as a whole. Libraries read these to size their work.
_OPEN_IN_PROC = {"cpuinfo", "meminfo", "stat", "uptime", "loadavg"}

if kernel.IS_LINUX:
    _libc = ctypes.CDLL(None, use_errno=True)
    # Through PyDLL, so that the child starts with the interpreter's lock held.
    _clone = ctypes.PyDLL(None, use_errno=True).syscall
    _clone.restype = ctypes.c_long


def fork_into_namespaces(clone_call: int) -> int:
    """Fork a child that is the first process of namespaces which it alone controls."""
    flags = _USER | _MOUNTS | _PROCESSES | _IPC | _NETWORK | signal.SIGCHLD
    child = kernel.checked(_clone(*map(ctypes.c_long, (clone_call, flags, 0, 0, 0, 0))), "clone")
    if child == 0:
        _take_user_id()
    return child


def leave_for_own_mounts() -> None:
    kernel.checked(_libc.unshare(_USER | _MOUNTS), "unshare")
    _take_user_id()


def _take_user_id() -> None:
    """Map a user id in the new namespace, without which a process can create no file."""
    _libc.prctl(_PR_SET_DUMPABLE, 1, 0, 0, 0)  # Or its files in /proc would not be its own.
    same_id = f"{USER_ID} {USER_ID} 1"
    for name, text in (("setgroups", "deny"), ("uid_map", same_id), ("gid_map", same_id)):
        with open(f"/proc/self/{name}", "w") as file:
            file.write(text)


def start_loopback() -> None:
    """Start the only interface of the cell's network, so that 127.0.0.1 is the cell itself."""
    request = struct.pack("16sH22x", b"lo", _INTERFACE_IS_UP)
    with socket.socket(socket.AF_UNIX) as any_socket:
        result = _libc.ioctl(any_socket.fileno(), ctypes.c_ulong(SET_INTERFACE_FLAGS), request)
    kernel.checked(result, "starting the loopback")


def make_read_only(path: str) -> None:
    """Keep a device's mode and times from being changed. It still works."""
    attributes = struct.pack("QQQQ", _READ_ONLY, 0, 0, 0)
    arguments = (path.encode(), 0, attributes, len(attributes))
    kernel.checked(kernel.call(_MOUNT_SETATTR, _AT_FDCWD, *arguments), f"making {path} read-only")


def _mount(source: str, path: str, kind: str, flags: int, options: str = "") -> None:
    texts = (text.encode() for text in (source, path, kind))
    kernel.checked(_libc.mount(*texts, ctypes.c_ulong(flags), options.encode()), f"mounting {path}")


def mount_scratch(path: str, size_bytes: int, most_files: int) -> None:
    options = f"size={size_bytes},nr_inodes={most_files}"
    _mount("scratch", path, "tmpfs", _NO_SETUID | _NO_DEVICES, options)


def mount_copy(original: str, path: str, changes: str) -> None:
    """Mount what looks like a copy. Only what is changed is written, under `changes`."""
    for part in ("upper", "work"):
        os.makedirs(f"{changes}/{part}")
    options = f"lowerdir={original},upperdir={changes}/upper,workdir={changes}/work,userxattr"
    _mount("copy", path, "overlay", _NO_SETUID | _NO_DEVICES, options)


def mount_itself(original: str, path: str) -> None:
    _mount(original, path, "", _BIND)


def mount_own_proc() -> None:
    """Show the cell's own processes, or nothing where the kernel refuses a new /proc."""
    try:
        _mount("proc", "/proc", "proc", _READ_ONLY | _NO_SETUID | _NO_DEVICES | _NO_PROGRAMS)
    except OSError:
        hide("/proc")
        return
    for entry in list(os.scandir("/proc")):
        if entry.name.isdecimal() or entry.is_symlink() or entry.name in _OPEN_IN_PROC:
            continue
        if entry.is_dir():
            hide(entry.path)
        else:
            mount_itself(os.devnull, entry.path)


def hide(path: str) -> None:
    _mount("hidden", path, "tmpfs", _READ_ONLY | _NO_SETUID | _NO_DEVICES)
