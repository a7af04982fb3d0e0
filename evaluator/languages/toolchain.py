"""What the compiled languages share: finding their tools, caching, and reading a failure."""

import hashlib
import os
import re
import shutil
import signal
import subprocess
import sysconfig
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evaluator.cleanup.parts import Parts
from evaluator.errors import CannotJudge
from evaluator.home import data_folder
from evaluator.languages import failing_call
from evaluator.sandbox.cells import Bubblewrap, Cell, ExitStatus
from evaluator.sandbox.inside.failure import Failure, our_fault, too_much_cpu
from evaluator.sandbox.jobs import Limits
from evaluator.sandbox.verdicts import Verdict

COMPILE_LIMITS = Limits(cpu_seconds=20, wall_seconds=120)
# Where the tools are, as plain data, since it crosses to the examiner.
Tools = Mapping[str, Any]
_PREPARE_SECONDS = 900
# How the compilers say that a part of the standard library was not imported.
_UNIMPORTED = re.compile(
    r"undefined: (?:strings|strconv|sort|math|fmt|regexp|unicode|bytes|md5|hex)$"
    r"|cannot find symbol symbol: (?:variable|class) (?:Collectors|IntStream|Stream|BigInteger"
    r"|BigDecimal|Pattern|Matcher|MessageDigest)\b"
    r"|'(?:stack|queue|set|map|unordered_map|unordered_set|bitset|accumulate)' was not declared"
)


@dataclass(frozen=True)
class Given:
    """What a program's imports depend on, beside its answer."""

    prompt: str
    test: str
    # What Go's tests need above the prompt.
    setup: str
    is_cleaned: bool


class Builder(ABC):
    def __init__(self, bubblewrap: Bubblewrap, tools: Tools) -> None:
        self._bubblewrap, self._tools = bubblewrap, tools

    @abstractmethod
    def build(self, program: str, test: str, proof: str) -> Cell:
        """Return a cell that runs the tests, and prints `proof` after the last. Raises Failure."""

    def close(self) -> None:  # noqa: B027
        """End a compiler that is kept warm."""


@dataclass(frozen=True)
class Probe:
    """A program for the self-test. Its function must return 7 to pass."""

    name: str
    program: str
    expected: Verdict


@dataclass(frozen=True)
class Toolchain:
    """How one language is put together, built and run. Each has a module that makes one."""

    programs: Sequence[str]
    install: str
    # What comes before the answer.
    preface: Callable[[Given, Parts], str]
    prepare: Callable[[], Tools]
    builder: Callable[[Bubblewrap, Tools], Builder]
    # From the error output and the whole source: a failed test, or a lack of memory.
    explain: Callable[[str, str], Failure | None]
    probe_test: str
    # Given the path of a file that none of them may read.
    probes: Callable[[str], Sequence[Probe]]
    fails_on_output: bool = False
    # From the tests and the function's name: the tests, made to report each call of it.
    watch: Callable[[str, str], str] = lambda test, function: test
    # From a failure's assertion, the error output and the function's name: the call and its values.
    find_call: Callable[[str, str, str], dict[str, str]] = lambda assertion, errors, function: (
        failing_call.from_reports(errors, assertion)
    )


def locate(program: str) -> str:
    if (path := shutil.which(program)) is None:
        raise CannotJudge(f"{program} is not installed.")
    return os.path.realpath(path)


def ask(*command: str, **environment: str) -> str:
    """Run a tool outside the sandbox. It is only ever given this project's own code."""
    try:
        done = subprocess.run(
            command,
            env=os.environ | environment,
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_PREPARE_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CannotJudge(f"{Path(command[0]).name} did not run: {error}.") from error
    if done.returncode:
        raise CannotJudge(f"{Path(command[0]).name} failed: {' '.join(done.stderr.split())[:300]}.")
    return done.stdout.strip()


def cached(name: str, version: object, fill: Callable[[Path], object]) -> str:
    """Return a folder that is filled once for each version, however many processes ask."""
    caches = (data_folder() / "cache" / "toolchains").resolve()
    # With its own place, which Go's holds, in case the data folder is moved.
    digest = hashlib.sha256(repr((version, str(caches))).encode()).hexdigest()[:12]
    folder = caches / f"{name}-{digest}"
    try:
        if not (folder / "whole").exists():
            folder.mkdir(parents=True, exist_ok=True)
            from filelock import FileLock  # It is slow to load, and a folder is filled only once.

            with FileLock(folder / "lock"):
                if not (folder / "whole").exists():
                    fill(folder)
                    (folder / "whole").touch()
    except OSError as error:
        raise CannotJudge(f"{folder} cannot be written: {error.strerror}.") from error
    return str(folder)


def stamp(*paths: str) -> list[object]:
    """Return a value that changes when any of the files is upgraded."""
    return [(path, os.stat(path).st_size, os.stat(path).st_mtime_ns) for path in paths]


def existing(*paths: str) -> list[str]:
    return [path for path in dict.fromkeys(paths) if os.path.exists(path)]


def system_libraries() -> list[str]:
    """Return their folders. Never /usr/lib whole: the solutions may be installed there."""
    kind = sysconfig.get_config_var("MULTIARCH") or "none"
    loaders = map(str, Path("/lib").glob("ld-linux*"))
    return existing(f"/usr/lib/{kind}", f"/lib/{kind}", "/usr/lib64", "/lib64", *loaders)


def compiled(run: ExitStatus, source: str) -> bytes:
    """Return what a compiler wrote to its output. Raises Failure if it had to give up."""
    if run.overrun:
        raise run.overrun
    if run.status == 0:
        return run.output
    said = (run.errors[:20_000] + run.output[:20_000]).decode(errors="replace")
    if run.cpu_seconds >= COMPILE_LIMITS.cpu_seconds:
        raise too_much_cpu(COMPILE_LIMITS.cpu_seconds, " to compile")
    if run.status == 128 + signal.SIGKILL or re.match(r"\S*\+\+\S*: fatal error: Killed", said):
        raise our_fault(f"The compiler was stopped. {said}")
    if re.search(r"^\S*: out of memory|^virtual memory exhausted", said, re.MULTILINE):
        raise Failure("out_of_memory", "The compiler ran out of memory.")
    raise compile_error(said, source)


def compile_error(said: str, source: str) -> Failure:
    found = re.search(r"(?i:main)\w*\.\w+:(\d{1,7}):(?:\d+:)? (?:fatal )?error: (.*)", said)
    found = found or re.search(r"main_test\.go:(\d{1,7}):(?:\d+:)? (.*)", said)
    if found is None:  # Such as the linker's. A temporary file's name would differ from run to run.
        reason = re.sub(r"/tmp/cc\w+\.o", "main.o", said.strip())
        return Failure("syntax_error", "It did not compile.", reusable=False, traceback=reason)
    failure = Failure("syntax_error", found[2], traceback=place(int(found[1]), source, found[2]))
    return failure.adding(reason="missing_import") if _UNIMPORTED.match(found[2]) else failure


def place(line: int, source: str, message: str) -> str:
    """Describe a line as a Python sample's traceback does, so that pages mark it."""
    return f"line {line}\n    {from_line(source, line).partition(chr(10))[0][:120]}\n{message}"


def from_line(source: str, line: int) -> str:
    return source.split("\n", max(line - 1, 0))[-1].lstrip()


def crash(message: str, line: str | None, source: str) -> Failure:
    """Return the failure for a runtime's message, which may start with an exception's class."""
    failure, error = Failure("runtime_error", message), message.partition(":")[0]
    if error.isidentifier() and error != "panic":
        failure.detail["error"] = error
    if line:
        failure.detail["traceback"] = place(int(line), source, message)
    return failure
