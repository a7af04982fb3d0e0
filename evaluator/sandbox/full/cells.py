"""Starts cells through the warm process, and keeps their limits from outside."""

import json
import os
import select
import socket
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from evaluator.sandbox.cells import kills_for_memory
from evaluator.sandbox.inside import frames, kernel, wire
from evaluator.sandbox.inside.clock import Allowance
from evaluator.sandbox.inside.failure import Failure, our_fault, protocol_failure
from evaluator.sandbox.inside.full.examining import CPU_SECONDS
from evaluator.sandbox.jobs import Limits

# Threads and processes together.
MAX_AT_ONCE, MAX_EVER = 128, 5000
_MAX_REPORT_BYTES = 64 * 2**20
_TICK_SECONDS = 0.1
# What the kernel may hold for one socket, with Linux's usual settings. A few go uncounted.
_SOCKET_BYTES, _FREE_SOCKETS, _FEW_SOCKETS = 2**19, 64, 8
_CLOCK_TICKS, _PAGE_BYTES = os.sysconf("SC_CLK_TCK"), os.sysconf("SC_PAGE_SIZE")


@dataclass
class CellReport:
    # What the tests' cell said, as far as it bears the order's proof.
    reports: list[dict[str, Any]] = field(default_factory=list)
    # Why it was stopped, if it was.
    overrun: Failure | None = None
    status: int = 0
    cpu_seconds: float = 0
    peak_memory_bytes: int = 0


@dataclass(frozen=True)
class _Use:
    cpu_seconds: float
    # By process. Pages that several share are counted for each.
    resident_bytes: dict[int, int]
    threads: int


class WarmProcess:
    def __init__(self, setup: dict[str, Any], lifeline: int) -> None:
        """`lifeline` is a pipe that hangs up when nobody wants an outcome any more."""
        self.lifeline = lifeline
        preloaded = list(setup["preloaded"])
        # An import that fails leaves parts of its package behind, which only a new process lacks.
        while failed := self._start(setup, preloaded):
            # The later modules of its package are likely to fail too, as Django's do.
            at, package = preloaded.index(failed), failed.partition(".")[0]
            preloaded[at:] = [name for name in preloaded[at:] if name.partition(".")[0] != package]

    def _start(self, setup: dict[str, Any], preloaded: list[str]) -> str:
        """Return the name of the package that it died importing, or nothing once it is ready."""
        self.link, its_link = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with its_link:
            self._process = subprocess.Popen(
                [*setup["command"], str(its_link.fileno())],
                env=setup["environment"],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                pass_fds=[its_link.fileno()],
            )
        needed = {
            "filters": setup["filters"],
            "has_project": bool(setup["project"]),
            "environment": setup["project_environment"],
            "preloaded": preloaded,
        }
        importing = ""
        with suppress(ConnectionError):
            self.link.send(wire.encode(needed))
            while news := self.link.recv(frames.PACKET_BYTES):
                if news == frames.WARM_READY:
                    return ""
                importing = news.decode()
        if not importing:
            raise SystemExit(self._process.communicate()[1].decode(errors="replace")[-1000:])
        self.close()
        return importing

    def run(
        self, limits: Limits, tests: dict[str, Any], answer: dict[str, Any] | None
    ) -> CellReport:
        """Run the tests in one cell, and the answer in another if it is to be isolated."""
        running = _Running(self, tests["proof"], has_examiner=tests["role"] == "examiner")
        try:
            if answer is None:
                running.start(tests, [])
            else:
                for order, end in zip((tests, answer), socket.socketpair(), strict=True):
                    running.start(order, [end])
            running.watch(limits)
        except Failure as overrun:
            running.cell.overrun = overrun
        finally:
            running.end()
        return running.cell

    def close(self) -> None:
        self.link.close()
        self._process.kill()
        self._process.wait()


class _Running:
    def __init__(self, warm: WarmProcess, proof: str, *, has_examiner: bool) -> None:
        self._warm, self._proof, self._has_examiner = warm, proof, has_examiner
        self.cell, self._kills_before = CellReport(), kills_for_memory()
        self._channels: list[socket.socket] = []
        # Where the kernel asks whether a cell may start a process or a thread.
        self._gates: list[int] = []
        # A descriptor of each cell's first process.
        self._handles: list[int] = []
        self._started = self._report_bytes = 0
        self._use = _Use(0, {}, 0)
        self._started_since_look = 0

    def start(self, order: dict[str, Any], other_ends: list[socket.socket]) -> None:
        """Have the warm process make a cell, send that its order, and wait until it is confined."""
        channel, its_channel = socket.socketpair()
        self._channels.append(channel)
        theirs = [its_channel, *other_ends]
        socket.send_fds(self._warm.link, [frames.START_CELL], [end.fileno() for end in theirs])
        for end in theirs:
            end.close()
        if not (handles := socket.recv_fds(self._warm.link, 1, 1)[1]):
            raise RuntimeError("the warm process could not make a cell")
        self._handles += handles
        with suppress(ConnectionError):
            channel.sendall(frames.pack(frames.SETUP, wire.encode(order)))
        # Nothing of the answer's has run yet, so this first message is our own.
        confined = frames.pack(frames.CONFINED)
        said, gates, _, _ = socket.recv_fds(channel, len(confined), 1)
        self._gates += gates
        if said != confined:
            reason = channel.recv(1000).decode(errors="replace")
            raise our_fault(f"Its cell could not be made. {reason}")

    def watch(self, limits: Limits) -> None:
        """Wait until the tests' cell has ended. Raises Failure at a limit."""
        channel, ended = self._channels[0].fileno(), self._handles[0]
        reader = frames.FrameReader(channel, _MAX_REPORT_BYTES)
        events = select.poll()
        events.register(self._warm.lifeline, 0)
        for descriptor in (channel, ended, *self._gates):
            events.register(descriptor, select.POLLIN)
        allowance = Allowance(limits.cpu_seconds, limits.wall_seconds, 0, "")
        look_at = time.monotonic() + _TICK_SECONDS
        while True:
            happened = dict(events.poll(_TICK_SECONDS * 1000))
            if self._warm.lifeline in happened:
                raise EOFError
            if channel in happened:
                if not self._read(reader):
                    events.unregister(channel)
            elif ended in happened:
                return
            for gate in set(self._gates) & happened.keys():
                if happened[gate] & select.POLLIN:
                    kernel.answer_notification(gate, self._allows_start)
                else:
                    events.unregister(gate)
            if (now := time.monotonic()) >= look_at:
                look_at = now + _TICK_SECONDS
                self._look()
                allowance.check(self._use.cpu_seconds, now)
                if _is_over(self._use, limits.memory_bytes - self._bytes_in_sockets()):
                    raise Failure("out_of_memory", "Its processes together ran out of memory.")
                if self._has_examiner:
                    self._tell_examiner_the_time()

    def _bytes_in_sockets(self) -> int:
        return sum(_bytes_in_sockets_of(_pid_of(handle)) for handle in self._handles)

    def _tell_examiner_the_time(self) -> None:
        """Tell the examiner the sample's CPU time, which it cannot see and must limit."""
        seconds = _use_under([_pid_of(self._handles[-1])]).cpu_seconds
        with suppress(OSError):
            self._channels[0].send(CPU_SECONDS.pack(seconds), socket.MSG_DONTWAIT)

    def _read(self, reader: frames.FrameReader) -> bool:
        try:
            is_open = reader.fill()
            while frame := reader.take():
                self._report_bytes += len(frame[1]) + 1000
                report = json.loads(frame[1])
                if self._report_bytes > _MAX_REPORT_BYTES or report["proof"] != self._proof:
                    raise protocol_failure()
                self.cell.reports.append(report)
        except (frames.FrameTooLarge, ValueError, LookupError, TypeError, RecursionError):
            raise protocol_failure() from None
        return is_open

    def _allows_start(self, call: int) -> bool:
        if self._started >= MAX_EVER:
            raise Failure("runtime_error", f"It started over {MAX_EVER:,} threads and processes.")
        if self._use.threads + self._started_since_look >= MAX_AT_ONCE:
            self._look()
        self._started += 1
        has_room = self._use.threads + self._started_since_look < MAX_AT_ONCE
        if has_room:
            self._started_since_look += 1
        return has_room

    def _look(self) -> None:
        self._use, self._started_since_look = _use_under(list(map(_pid_of, self._handles))), 0

    def end(self) -> None:
        self._warm.link.send(frames.END_CELLS)
        by_cell = wire.decode(self._warm.link.recv(frames.PACKET_BYTES))
        for descriptor in (*self._gates, *self._handles):
            os.close(descriptor)
        for channel in self._channels:
            channel.close()
        cell = self.cell
        statuses, cpu_seconds, peaks = zip(*by_cell, strict=True)
        cell.status = int(statuses[0])
        cell.cpu_seconds = max(self._use.cpu_seconds, sum(cpu_seconds))
        cell.peak_memory_bytes = int(max(peaks))
        if cell.status and not cell.overrun and kills_for_memory() > self._kills_before:
            cell.overrun = our_fault("The machine ran out of memory.")


def _pid_of(handle: int) -> int:
    with open(f"/proc/self/fdinfo/{handle}") as facts:
        return int(facts.read().partition("\nPid:")[2].split()[0])


def _use_under(roots: list[int]) -> _Use:
    """Return what those processes and their descendants use. An orphan stays in its namespace."""
    children: dict[int, list[int]] = {}
    fields: dict[int, list[bytes]] = {}
    for name in filter(str.isdecimal, os.listdir("/proc")):
        with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as file:
            fields[int(name)] = own = file.read().rpartition(b") ")[2].split()
            children.setdefault(int(own[1]), []).append(int(name))
    family = [pid for pid in roots if pid in fields]
    first_count = len(family)
    for pid in family:
        family += children.get(pid, [])
    return _Use(
        sum(int(ticks) for pid in family for ticks in fields[pid][11:15]) / _CLOCK_TICKS,
        {pid: int(fields[pid][21]) * _PAGE_BYTES for pid in family[first_count:]},
        sum(int(fields[pid][17]) for pid in family),
    )


def _bytes_in_sockets_of(pid: int) -> int:
    """Return what the kernel may be holding for the sockets in that process's network."""
    held = 0
    with suppress(OSError), open(f"/proc/{pid}/net/sockstat") as file:
        sockets = int(file.readline().split()[-1])
        held = max(0, sockets - _FREE_SOCKETS) * _SOCKET_BYTES
        # A network socket can hold many times as much as another, so its queues are added.
        for table in ("tcp", "tcp6", "udp", "udp6") if sockets > _FEW_SOCKETS else ():
            with open(f"/proc/{pid}/net/{table}") as rows:
                queues = (row.split()[4].split(":") for row in islice(rows, 1, None))
                held += sum(int(size, 16) for sizes in queues for size in sizes)
    return held


def _is_over(use: _Use, room: int) -> bool:
    """Whether they need more memory than that. Shared pages are counted only if it could matter."""
    if sum(use.resident_bytes.values()) <= room:
        return False
    return sum(_own_share(pid) or size for pid, size in use.resident_bytes.items()) > room


def _own_share(pid: int) -> int | None:
    with suppress(OSError, IndexError), open(f"/proc/{pid}/smaps_rollup") as file:
        return int(file.read().partition("\nPss:")[2].split()[0]) * 1024
    return None
