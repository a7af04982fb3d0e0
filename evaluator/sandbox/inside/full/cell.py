"""A cell: files, a network and processes of its own, for one run of tests or of an answer."""

import os
import resource
import shutil
import socket
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from .. import frames, kernel, wire
from . import commands, examining, isolated, namespaces, placing, pytest_run
from .paths import PROJECT, WORK

DISK_BYTES, MOST_FILES, MOST_OPEN_FILES = 256 * 2**20, 20_000, 512
_STACK_BYTES = 8 * 2**20


def run(
    filters: dict[str, Any], channel: socket.socket, other_cell: socket.socket | None = None
) -> NoReturn:
    """Make the cell, and wait for its work. `channel` brings the order and takes the reports."""
    try:
        order = wire.decode(frames.FrameReader(channel.fileno()).wait()[1])
        _mount(order)
        namespaces.start_loopback()
        os.setsid()
        kernel.drop_capabilities()
        kernel.SyscallFilter(filters["cell"]).load()
        _write(order["files"])
    except Exception as error:
        channel.sendall(frames.pack(frames.FAULT, f"{type(error).__name__}: {error}".encode()))
        os._exit(1)
    if (child := os.fork()) == 0:
        _work(filters, order, channel, other_cell)
    for end in filter(None, (channel, other_cell)):
        end.close()
    while (ended := os.wait())[0] != child:
        pass
    code = os.waitstatus_to_exitcode(ended[1])
    os._exit(code if code >= 0 else 128 - code)


def _mount(order: dict[str, Any]) -> None:
    """Mount the cell's folders. Only a project's own code runs where a change to it lasts."""
    namespaces.mount_scratch("/tmp", DISK_BYTES, MOST_FILES)
    os.mkdir(WORK)
    if order["project"] == "itself":
        namespaces.mount_itself(PROJECT, WORK)
    elif order["project"] == "copy":
        namespaces.mount_copy(PROJECT, WORK, "/tmp/.changes")
        namespaces.hide("/tmp/.changes")
    namespaces.hide(PROJECT)
    # Packages that were preloaded expect what they then put in the home folder.
    shutil.copytree(namespaces.HOME, "/tmp/.home", symlinks=True)
    namespaces.mount_itself("/tmp/.home", namespaces.HOME)
    namespaces.mount_own_proc()
    if order["role"] != "sample":  # Only a team's code has reason to look its user up.
        Path(namespaces.USERS_FILE).write_text(namespaces.USERS)
    os.chdir(WORK)


def _write(files: dict[str, bytes]) -> None:
    for name, content in files.items():
        path = Path(WORK, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        if content.startswith(b"#!"):
            path.chmod(0o755)


def _work(
    filters: dict[str, Any],
    order: dict[str, Any],
    channel: socket.socket,
    other_cell: socket.socket | None,
) -> NoReturn:
    try:
        _take_limits(order["memory_bytes"])
        # From here on, each new process or thread must ask the controller.
        gate = kernel.SyscallFilter(filters["gate"]).load_and_listen(filters["seccomp_call"])
        socket.send_fds(channel, [frames.pack(frames.CONFINED)], [] if gate is None else [gate])
        if gate is not None:
            os.close(gate)
        if order["role"] == "answer":
            assert other_cell
            channel.close()
            isolated.answer_calls(other_cell, order)
        elif order["role"] == "sample":
            assert other_cell
            channel.close()
            examining.serve_sample(other_cell)
        elif order["role"] == "examiner":
            assert other_cell
            examining.examine(channel, other_cell, order)
        elif order["role"] == "files":
            commands.write_all()
        elif order["role"] == "tests":
            if order["place"]:
                placing.put_in_place(order.pop("program"), order["entry_point"], order["place"])
            pytest_run.run(channel, order, other_cell)
    finally:
        os._exit(0)


def _take_limits(memory_bytes: int) -> None:
    kernel.set_limit(resource.RLIMIT_AS, memory_bytes)
    kernel.set_limit(resource.RLIMIT_NOFILE, MOST_OPEN_FILES)
    kernel.set_limit(resource.RLIMIT_SIGPENDING, 1024)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_STACK, (_STACK_BYTES, memory_bytes))
