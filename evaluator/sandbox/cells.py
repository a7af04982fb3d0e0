"""Runs one compiler or compiled program under bubblewrap, and keeps its limits from outside."""

import contextlib
import json
import math
import os
import select
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from evaluator.sandbox.inside import kernel
from evaluator.sandbox.inside.clock import Allowance, cpu_seconds_of
from evaluator.sandbox.inside.failure import Failure, our_fault, printed_too_much
from evaluator.sandbox.jobs import Limits

if kernel.IS_LINUX:
    import resource

# Processes and threads together. RLIMIT_NPROC does not bind root, so each one is asked for.
MAX_STARTED = 256
MAX_FILE_BYTES, MAX_OUTPUT_BYTES = 64 * 2**20, 8 * 2**20
_STACK_BYTES = 8 * 2**20
_TICK_MILLISECONDS = 20
LISTENER_IS_TAKEN = "WSL or a container's runtime already listens to this process's system calls"
LISTENER_REMEDY = (
    "On WSL 2, set networkingMode=nat in .wslconfig and run `wsl --shutdown`. "
    "Otherwise, judge outside the container."
)


@dataclass(frozen=True)
class Cell:
    """A command, and all that it can see."""

    command: Sequence[str]
    # The machine's own files and folders, read-only.
    readable: Sequence[str]
    files: Mapping[str, bytes] = field(default_factory=dict)
    links: Mapping[str, str] = field(default_factory=dict)
    environment: Mapping[str, str] = field(default_factory=dict)
    # A compiler may start processes and write to a /tmp of its own. A sample may do neither.
    is_compiler: bool = False


@dataclass(frozen=True)
class ExitStatus:
    status: int
    output: bytes
    errors: bytes
    cpu_seconds: float
    peak_memory_bytes: int
    # Why it was stopped, or never started, if so.
    overrun: Failure | None


class Bubblewrap:
    """From its making, every process or thread that a cell starts must ask at this one's gate."""

    def __init__(self, program: str, filters: Mapping[str, Any], lifeline: int) -> None:
        self.program, self.filters = program, filters
        # A pipe that hangs up when nobody wants the outcome any more.
        self.lifeline = lifeline
        kernel.forbid_new_privileges()
        gate = kernel.SyscallFilter(filters["gate"]).load_and_listen(filters["seccomp_call"])
        if gate is None:
            raise OSError(LISTENER_IS_TAKEN)
        self.gate = gate

    def run(self, cell: Cell, limits: Limits) -> ExitStatus:
        running = Running(self, cell, limits)
        try:
            running.wait(limits)
        except Failure as overrun:
            return running.end(overrun)
        except BaseException:
            running.end()
            raise
        return running.end()


class Running:
    def __init__(
        self,
        bubblewrap: Bubblewrap,
        cell: Cell,
        limits: Limits,
        pipes: tuple[int, int] | None = None,
    ) -> None:
        """Start a cell. With `pipes` for its input and output it is a server, with no CPU limit."""
        self._bubblewrap, self._cell, self._kills_before = bubblewrap, cell, kills_for_memory()
        self._output, self._errors, self._info = (_memory_file() for _ in range(3))
        files = {path: _memory_file(content) for path, content in cell.files.items()}
        rules = _memory_file(bubblewrap.filters["compiler" if cell.is_compiler else "program"])
        try:
            self._process = subprocess.Popen(
                self._command(files, rules),
                env={"LC_ALL": "C.UTF-8", "MALLOC_ARENA_MAX": "1", **cell.environment},
                stdin=pipes[0] if pipes else subprocess.DEVNULL,
                stdout=pipes[1] if pipes else self._output,
                stderr=self._errors,
                pass_fds=(*files.values(), rules, self._info),
            )
        finally:
            for descriptor in (*files.values(), rules):
                os.close(descriptor)
        # bubblewrap's first step is to start a process, so it waits at the gate meanwhile.
        _set_limits(self._process.pid, limits, is_server=bool(pipes))
        self._gate = bubblewrap.gate
        self._exit = kernel.process_descriptor(self._process.pid)

    def wait(self, limits: Limits, readable: int | None = None) -> bool:
        """Return True once `readable` is, or False once it ends. Raises Failure at a limit."""
        events = select.poll()
        events.register(self._bubblewrap.lifeline, 0)
        for descriptor in (self._gate, self._exit, *([] if readable is None else [readable])):
            events.register(descriptor, select.POLLIN)
        before = 0.0 if readable is None else self.cpu_seconds()
        scope = " to compile" if self._cell.is_compiler else ""
        allowance = Allowance(limits.cpu_seconds, limits.wall_seconds, before, scope)
        started = 0
        while True:
            happened = dict(events.poll(_TICK_MILLISECONDS))
            if self._bubblewrap.lifeline in happened:
                raise EOFError
            if self._exit in happened or readable in happened:
                return self._exit not in happened
            if happened.get(self._gate, 0) & select.POLLIN:
                started += 1
                if started > MAX_STARTED:
                    raise Failure("runtime_error", f"It started more than {MAX_STARTED} threads.")
                kernel.answer_notification(self._gate, lambda call: True)
            allowance.check(self.cpu_seconds(), time.monotonic())
            printed = sum(os.fstat(stream).st_size for stream in (self._output, self._errors))
            if printed > MAX_OUTPUT_BYTES and not self._cell.is_compiler:
                raise printed_too_much(MAX_OUTPUT_BYTES)

    def cpu_seconds(self) -> float:
        with contextlib.suppress(OSError):
            return cpu_seconds_of(pid) if (pid := self._first_process()) else 0
        return 0

    def end(self, overrun: Failure | None = None) -> ExitStatus:
        """End the cell by killing its first process, which ends all that are in its namespace."""
        if not select.select([self._exit], [], [], 0)[0]:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self._first_process() or self._process.pid, signal.SIGKILL)
        _, status, usage = os.wait4(self._process.pid, 0)
        code = self._process.returncode = os.waitstatus_to_exitcode(status)
        output, errors = (
            os.pread(stream, MAX_FILE_BYTES, 0) for stream in (self._output, self._errors)
        )
        has_run = b'"exit-code"' in os.pread(self._info, 4096, 0)
        for descriptor in (self._output, self._errors, self._info, self._exit):
            os.close(descriptor)
        # A sample can exit with any status and print anything, so neither shows a fault of ours.
        if overrun is None and not has_run:
            said = errors[:300].decode(errors="replace")
            overrun = our_fault(f"Its cell failed. {said}")
        elif overrun is None and code and kills_for_memory() > self._kills_before:
            overrun = our_fault("The machine ran out of memory.")
        elif len(output) + len(errors) > MAX_OUTPUT_BYTES and not self._cell.is_compiler:
            overrun = printed_too_much(MAX_OUTPUT_BYTES)
        seconds = usage.ru_utime + usage.ru_stime
        return ExitStatus(code, output, errors, seconds, usage.ru_maxrss * 1024, overrun)

    def _first_process(self) -> int | None:
        """Return the id that bubblewrap reports, on a descriptor that the command does not get."""
        try:
            return int(json.loads(os.pread(self._info, 4096, 0).split(b"\n")[0])["child-pid"])
        except ValueError:
            return None

    def _command(self, files: Mapping[str, int], rules: int) -> list[str]:
        cell = self._cell
        command = [self._bubblewrap.program, "--unshare-all", "--as-pid-1", "--die-with-parent"]
        command += ["--new-session", "--cap-drop", "ALL", "--hostname", "sandbox"]
        command += ["--seccomp", str(rules), "--json-status-fd", str(self._info)]
        command += ["--tmpfs" if cell.is_compiler else "--dir", "/tmp", "--chdir", "/tmp"]
        for path in cell.readable:
            real = os.path.realpath(path)
            is_alias = real != path and real in cell.readable  # A link is cheaper than a mount.
            command += ["--symlink", real, path] if is_alias else ["--ro-bind", path, path]
        for path, target in cell.links.items():
            command += ["--symlink", target, path]
        for path, descriptor in files.items():
            command += ["--perms", "0555", "--file", str(descriptor), path]
        return [*command, "--remount-ro", "/", "--", *cell.command]


def kills_for_memory() -> int:
    with contextlib.suppress(OSError, IndexError), open("/proc/vmstat") as counts:
        return int(counts.read().split("\noom_kill ")[1].partition("\n")[0])
    return 0


def _memory_file(content: bytes = b"") -> int:
    descriptor = kernel.memory_file(b"cell")
    with open(descriptor, "wb", closefd=False) as file:
        file.write(content)
    os.lseek(descriptor, 0, os.SEEK_SET)
    return descriptor


def _set_limits(pid: int, limits: Limits, *, is_server: bool) -> None:
    chosen = {
        resource.RLIMIT_AS: limits.memory_bytes,
        resource.RLIMIT_STACK: _STACK_BYTES,
        resource.RLIMIT_FSIZE: MAX_FILE_BYTES,
        resource.RLIMIT_NOFILE: 256,
        resource.RLIMIT_SIGPENDING: 1024,
        resource.RLIMIT_CORE: 1,  # The one value that also stops a core-dump handler.
    }
    if not is_server:  # This also binds a compiler's children, which the clock does not watch.
        chosen[resource.RLIMIT_CPU] = math.ceil(limits.cpu_seconds) + 1
    for which, value in chosen.items():
        ceiling = resource.getrlimit(which)[1]
        resource.prlimit(pid, which, (value if ceiling < 0 else min(value, ceiling),) * 2)
