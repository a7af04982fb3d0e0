"""Runs the strict sandbox's tests on a sample that needs more room.

The examiner has one cell and the sample another, so a pass is as hard to fake as it is there.
"""

import json
import os
import socket
import struct
import sys
from contextlib import suppress
from types import ModuleType
from typing import Any

from .. import examiner, frames, sample
from ..child import Child
from ..failure import Failure
from .isolated import MODULE

# How the controller tells the examiner the CPU time that the sample's cell has used.
CPU_SECONDS = struct.Struct("d")


def serve_sample(its_examiner: socket.socket) -> None:
    # In a module, so that it can hand its own functions to other processes.
    module = sys.modules[MODULE] = ModuleType(MODULE)
    sys.path.insert(0, os.getcwd())
    sample.run_in_cell(its_examiner.fileno(), vars(module))


def examine(controller: socket.socket, its_sample: socket.socket, order: dict[str, Any]) -> None:
    definition = order["suite"]
    suite = examiner.SUITES[definition["kind"]][order["part"]](definition)
    child = _SampleInCell(its_sample, controller)
    outcome = examiner.examine(suite, order["program"], order["limits"], child)
    report = {"event": "outcome", "proof": order["proof"]}
    report |= {name: outcome[name] for name in ("verdict", "detail", "reusable")}
    controller.sendall(frames.pack(frames.VALUE, json.dumps(report).encode()))


class _SampleInCell(Child):
    def __init__(self, link: socket.socket, controller: socket.socket) -> None:
        super().__init__(link.fileno(), os.dup(link.fileno()))
        self._controller = controller

    def _cpu_seconds_so_far(self) -> float:
        with suppress(BlockingIOError):
            while news := self._controller.recv(CPU_SECONDS.size, socket.MSG_DONTWAIT):
                (self.cpu_seconds,) = CPU_SECONDS.unpack(news)
        return self.cpu_seconds

    def _end(self) -> None:
        """Do nothing, since the controller ends both cells."""

    def _explain_silence(self) -> Failure:
        return Failure("runtime_error", "It exited or crashed before it answered.")
