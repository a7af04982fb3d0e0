"""The warm process: loads pytest and the benchmark's packages once, and forks a cell for each run.

It reads no test and no answer. It only passes a cell the sockets on which they arrive.
"""

import gc
import importlib
import os
import signal
import socket
import sys
from typing import Any, NoReturn

from .. import frames, kernel, wire
from . import cell, namespaces, pytest_run


def main(link_descriptor: int) -> NoReturn:
    link = socket.socket(fileno=link_descriptor)
    setup = wire.decode(link.recv(frames.PACKET_BYTES))
    # As the first process of its namespace, it then takes no signal from within.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    namespaces.leave_for_own_mounts()
    for device in namespaces.DEVICES:
        namespaces.make_read_only(device)
    null = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1):
        os.dup2(null, standard)
    os.close(null)
    kernel.drop_capabilities()
    kernel.SyscallFilter(setup["filters"]["warm"]).load()
    pytest_run.prepare(has_project=setup["has_project"])
    os.dup2(1, 2)  # Until here it reached the host, to explain a failure to start.
    os.environ.update(setup["environment"])
    for name in setup["preloaded"]:
        # If this fails, the controller starts another warm process that leaves it out.
        link.send(name.encode())
        importlib.import_module(name)
    gc.freeze()
    link.send(frames.WARM_READY)
    _serve(link, setup["filters"])


def _serve(link: socket.socket, filters: dict[str, Any]) -> NoReturn:
    cells: list[int] = []
    while True:
        order, descriptors, _, _ = socket.recv_fds(link, 1, 2)
        if order == frames.START_CELL:
            cells.append(_start(link, filters, descriptors))
        elif order == frames.END_CELLS:
            link.send(wire.encode([_end(cells.pop(0)) for _ in range(len(cells))]))
        else:
            sys.exit()


def _start(link: socket.socket, filters: dict[str, Any], descriptors: list[int]) -> int:
    if (child := namespaces.fork_into_namespaces(filters["clone_call"])) == 0:
        try:
            link.close()
            cell.run(filters, *(socket.socket(fileno=descriptor) for descriptor in descriptors))
        finally:
            os._exit(1)
    handle = kernel.process_descriptor(child)
    socket.send_fds(link, [frames.START_CELL], [handle])
    for descriptor in (*descriptors, handle):
        os.close(descriptor)
    return child


def _end(child: int) -> list[float]:
    """End a cell by killing its first process, and return its status, CPU time and memory."""
    os.kill(child, signal.SIGKILL)
    _, status, usage = os.wait4(child, 0)
    seconds = usage.ru_utime + usage.ru_stime
    return [os.waitstatus_to_exitcode(status), seconds, usage.ru_maxrss * 1024]
