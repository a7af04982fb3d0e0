"""The examiner's hold on one sample's process. Nothing that comes from it is trusted."""

import _socket
import marshal
import math
import os
import select
import signal
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from . import frames, sample, warm, wire
from .clock import Allowance, cpu_seconds_of
from .failure import (
    Failure,
    crashed,
    our_fault,
    protocol_failure,
    read_raised,
    refusal,
    result_too_large,
)

MAX_REPLY_BYTES = 2 * 2**20
_TICK_SECONDS = 0.02
_PRECOMPILED_CHARACTERS = 10_000


def _compiled(program: str) -> bytes | str:
    """Compile the program here, for a fraction of what it costs a fresh fork. None of it runs.

    A long or faulty program is left to the sample's own process, with its own limits.
    """
    if len(program) > _PRECOMPILED_CHARACTERS:
        return program
    try:
        return marshal.dumps(compile(program, sample.FILE_NAME, "exec", dont_inherit=True))
    except Exception:
        return program


class Child(ABC):
    """The exchange with a sample. Each kind of sandbox says how its process is timed and ended."""

    def __init__(self, replies: int, requests: int, can_move: bool = False) -> None:
        """With `can_move`, it is stopped at the first refusal, to be run in the full sandbox."""
        self._requests, self._can_move = requests, can_move
        os.set_blocking(self._requests, False)
        self.reader = frames.FrameReader(replies, MAX_REPLY_BYTES)
        self._events = select.poll()
        self._events.register(replies, select.POLLIN)
        self._unsent = memoryview(b"")
        self._confined = self._loaded = self._ended = False
        self._current_step: Callable[[], tuple[int, float, float]] | None = None
        self._step: tuple[int, Allowance] | None = None
        self.output = b""
        self.cpu_seconds = 0.0
        self.peak_memory_bytes = 0

    @abstractmethod
    def _cpu_seconds_so_far(self) -> float: ...

    @abstractmethod
    def _end(self) -> None: ...

    @abstractmethod
    def _explain_silence(self) -> Failure: ...

    def start(self, program: str, entry_point: str, limits: dict[str, Any]) -> None:
        self.program = program
        self._whole = Allowance(limits["cpu_seconds"], limits["wall_seconds"], 0.0, "")
        self._next_check = time.monotonic() + _TICK_SECONDS
        # The kernel's CPU limit is only a backstop, in case the examiner itself is stuck.
        # The kernel counts by ticks, and on a crowded machine can be several per cent ahead.
        rlimits = [2 * math.ceil(limits["cpu_seconds"]) + 2, limits["memory_bytes"]]
        self.send(
            frames.pack(frames.LIMITS, wire.encode([*rlimits, self._can_move]))
            + frames.pack(frames.PROGRAM, wire.encode([_compiled(program), entry_point]))
        )

    def limit_each_step(self, current_step: Callable[[], tuple[int, float, float]]) -> None:
        """Limit each step too, by a function that gives its number, CPU and wall seconds.

        That is asked at each tick, and not at each step, since most steps take microseconds.
        """
        self._current_step = current_step

    def send(self, data: bytes) -> None:
        """Send without blocking. What the pipe cannot hold goes out while a reply is awaited."""
        self._unsent = memoryview(bytes(self._unsent) + data)
        self._flush()

    def await_loaded(self) -> None:
        if self._loaded:
            return
        self._confined = self.receive()[0] == frames.CONFINED
        kind, content = self.receive()
        if kind == frames.RAISED:
            raise read_raised(content, self.program)[0]
        if kind != frames.LOADED:
            raise protocol_failure()
        self._loaded = True

    def receive(self) -> tuple[int, bytes]:
        while True:
            try:
                frame = self.reader.take()
            except frames.FrameTooLarge:
                raise result_too_large(f"{self.reader.max_bytes / 2**20:.0f} MB") from None
            if frame is None:
                self._wait()
            elif frame[0] == frames.REFUSED:
                raise refusal()
            elif frame[0] != frames.OUTPUT:
                return frame
            elif (
                len(self.output) + len(frame[1]) > 4 * sample.MAX_OUTPUT_CHARACTERS or not frame[1]
            ):
                raise protocol_failure()
            else:
                self.output += frame[1]

    def read_value(self, kind: int, content: bytes) -> Any:
        if kind == frames.RAISED:
            raise read_raised(content, self.program)[0]
        if kind == frames.ENDLESS:
            raise result_too_large(f"{wire.MAX_ITERATOR_ITEMS:,} items")
        if kind == frames.UNSENDABLE:
            message = "It returned a value that holds itself, or nests too deeply."
            raise Failure("wrong_answer", message)
        if kind != frames.VALUE:
            raise protocol_failure()
        try:
            return wire.decode(content)
        except wire.WireError:
            raise Failure("wrong_answer", "It returned a value that is not plain data.") from None

    def finish(self) -> None:
        """Kill the process. A sample that went past its limit between two checks fails here."""
        if not self._ended:
            self._end()
        self._whole.check_cpu(self.cpu_seconds)

    def _flush(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._requests, self._unsent) :]
        except BlockingIOError:
            pass
        except ConnectionError:
            self._unsent = memoryview(b"")  # Its last words, or its silence, will say why.

    def _wait(self) -> None:
        if sending := bool(self._unsent):
            self._events.register(self._requests, select.POLLOUT)
        events = self._events.poll(_TICK_SECONDS * 1000)
        if sending:
            self._events.unregister(self._requests)
        for descriptor, _ in events:
            if descriptor == self._requests:
                self._flush()
            elif not self.reader.fill():
                raise self._explain_silence()
        now = time.monotonic()
        if now >= self._next_check:
            self._next_check = now + _TICK_SECONDS
            self._check_time(self._cpu_seconds_so_far(), now)

    def _check_time(self, cpu_used: float, now: float) -> None:
        self._whole.check(cpu_used, now)
        if self._current_step:
            number, cpu_seconds, wall_seconds = self._current_step()
            if self._step is None or self._step[0] != number:
                self._step = number, Allowance(cpu_seconds, wall_seconds, cpu_used, " on one input")
            self._step[1].check(cpu_used, now)


class ForkedChild(Child):
    """The next fork of the warm process."""

    def __init__(self, link: _socket.socket, can_move: bool) -> None:
        message, rights, _, _ = link.recvmsg(16, _socket.CMSG_SPACE(warm.DESCRIPTORS.size))
        (self._pid,) = warm.CHILD.unpack(message)
        self._link = link
        replies, requests = warm.DESCRIPTORS.unpack(rights[0][2])
        super().__init__(replies, requests, can_move)

    def _cpu_seconds_so_far(self) -> float:
        return cpu_seconds_of(self._pid)

    def _end(self) -> None:
        self._have_reaped(warm.END_NOW)

    def _have_reaped(self, order: bytes) -> tuple[bool, int]:
        self._ended = True
        os.write(self._link.fileno(), order)
        ending = os.read(self._link.fileno(), warm.ENDING.size)
        by_itself, status, self.cpu_seconds, peak_kib = warm.ENDING.unpack(ending)
        self.peak_memory_bytes = peak_kib * 1024
        os.close(self._requests)
        os.close(self.reader.descriptor)
        return by_itself, status

    def _explain_silence(self) -> Failure:
        by_itself, status = self._have_reaped(warm.END_AFTER_EXIT)
        if not self._confined:
            return our_fault("The sample's process could not take its limits and filters.")
        if not by_itself:
            return Failure("runtime_error", "It closed the pipe that carries its answers.")
        if os.WIFEXITED(status):
            code = os.WEXITSTATUS(status)
            return Failure("runtime_error", f"It exited with status {code} before it answered.")
        number = os.WTERMSIG(status)
        if number == signal.SIGSYS:
            return refusal()
        if number == signal.SIGKILL:  # A sample has no way to send itself this one.
            return our_fault("The sample was killed from outside; the machine may lack memory.")
        return crashed(number)
