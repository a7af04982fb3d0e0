"""Runs pip on wheels alone, so that no package's code runs, and says why it failed."""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Timer

from evaluator.errors import BadInput, CannotJudge

_PIP = "install --only-binary=:all: --no-user --no-input --disable-pip-version-check"
_LONGEST_SILENCE_SECONDS = 900
# It waits for its input to close, which happens however the process that started it ends.
_GUARD = 'read _; kill -s KILL -- "-$1"; rm -rf -- "$2"'
_FAILED = "The benchmark's packages could not be installed."
_HANGS = "The package index does not answer."
# The first that is found in pip's words is the cause. Those words are not passed on, since they
# may hold the address of a private index.
_CAUSES = {
    "No space left|Disk quota exceeded": "The disk is full.",
    "DO NOT MATCH THE HASHES": "The package index gave a file with the wrong hash.",
    "Could not fetch URL .*(Read timed out|ReadTimeout)": _HANGS,
    "Could not fetch URL .*40[13] Client Error": "The package index refuses this machine.",
    r"too many 5\d\d error|5\d\d Server Error": "The package index answers with a server error.",
    "Could not fetch URL (?!.*404 Client Error)": "The package index cannot be reached.",
    "ERROR: .*(Max retries|Connection broken)|\\.ReadTimeoutError:": "A download broke off.",
}


class CannotInstall(BadInput):
    """One of the packages has no wheel, or their versions conflict."""

    def __init__(self, message: str, without_wheel: str = "") -> None:
        super().__init__(message)
        self.without_wheel = without_wheel


@contextmanager
def scratch_for(folder: Path) -> Iterator[Path]:
    """Yield an empty folder beside that one. Of several processes, one has it and the rest wait."""
    from filelock import FileLock

    scratch = folder.with_name(f".{folder.name}")
    try:
        scratch.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{scratch}.lock"):
            shutil.rmtree(scratch, ignore_errors=True)  # What a machine that lost power left.
            scratch.mkdir()
            try:
                yield scratch
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise CannotJudge(f"{folder.parent} cannot be written: {error.strerror}.") from error


def install_by_hash(
    lock_file: Path,
    scratch: Path,
    python: str = "",
    on_line: Callable[[str], object] = lambda line: None,
) -> Path:
    """Install a lock file's packages, and return their folder. No fault is then the user's."""
    try:
        return run_pip(
            ["--require-hashes", "--no-deps", "-r", str(lock_file)], scratch, python, on_line
        )
    except CannotInstall as error:
        lacking = f"The package index lacks {error.without_wheel} for this machine."
        raise CannotJudge(f"{_FAILED} {lacking}") from None


def run_pip(
    arguments: Sequence[str],
    scratch: Path,
    python: str = "",
    on_line: Callable[[str], object] = lambda line: None,
) -> Path:
    """Return the folder in `scratch` that it installed into.

    Raises CannotInstall if the packages are at fault, and CannotJudge if the machine or index is.
    """
    target, log = scratch / "packages", scratch / "log"
    target.mkdir()
    log.touch()
    command = [sys.executable, "-m", "pip", *([f"--python={python}"] if python else [])]
    command += [*_PIP.split(), f"--target={target}", f"--log={log}", *arguments]
    said = ""
    with _guarded(command, scratch) as pip:
        while line := _next_line(pip):
            said += line
            on_line(line)
        status = pip.wait()
    if status:
        # Only the log tells an index that failed from one that has no such package.
        raise _failure(said + log.read_text(errors="replace"))
    return target


@contextmanager
def _guarded(command: list[str], scratch: Path) -> Iterator["subprocess.Popen[str]"]:
    """Start pip, and a shell that ends it and removes its folder if this process is killed."""
    with subprocess.Popen(
        command,
        cwd=scratch,
        env=os.environ | {"TMPDIR": str(scratch), "PYTHONUNBUFFERED": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        start_new_session=True,
    ) as pip:
        guarding = ["/bin/sh", "-c", _GUARD, "guard", str(pip.pid), str(scratch)]
        with subprocess.Popen(guarding, stdin=subprocess.PIPE, start_new_session=True) as guard:
            try:
                yield pip
            finally:
                _end(pip)
                guard.kill()


def _end(pip: "subprocess.Popen[str]") -> None:
    if pip.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(pip.pid, signal.SIGKILL)


def _next_line(pip: "subprocess.Popen[str]") -> str:
    assert pip.stdout
    deadline = Timer(_LONGEST_SILENCE_SECONDS, _end, [pip])
    deadline.start()
    try:
        line: str = pip.stdout.readline()
        if not line and pip.wait() == -signal.SIGKILL:
            raise CannotJudge(f"{_FAILED} pip stalled, or ran out of memory.")
        return line
    finally:
        deadline.cancel()


def _failure(said: str) -> Exception:
    for pattern, cause in _CAUSES.items():
        if re.search(pattern, said):
            return CannotJudge(f"{_FAILED} {cause}")
    if lacking := re.search(r"No matching distribution found for (\S+)", said):
        python = ".".join(map(str, sys.version_info[:2]))
        return CannotInstall(
            f"The package {lacking[1]} has no wheel for Python {python} on this machine. Check its "
            "name and version.",
            without_wheel=lacking[1],
        )
    if "conflicting dependencies" in said:
        return CannotInstall("The versions of the benchmark's packages conflict with each other.")
    return CannotJudge(f"{_FAILED} Check that `pip download numpy` works on this machine.")
