"""A benchmark's packages, installed once from wheels into a folder that the sandbox can read."""

import hashlib
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from evaluator.errors import BadInput, CannotJudge
from evaluator.home import data_folder

if TYPE_CHECKING:
    from importlib.metadata import Distribution

MAX_PACKAGES = 300
_INSTALL_SECONDS = 900
_PIP = ["install", "--only-binary=:all:", "--no-input", "--disable-pip-version-check", "--quiet"]
_NOT_FOUND = re.compile(r"No matching distribution found for (\S+)|(conflicting dependencies)")
_MODULE_FILE = re.compile(r"([\w/]+?)(?:/__init__)?\.py")
_UNREACHABLE = re.compile("Retrying|Could not fetch URL")


class CannotInstall(BadInput):
    """One of the packages has no wheel, or their versions conflict."""

    def __init__(self, message: str, without_wheel: str = "") -> None:
        super().__init__(message)
        self.without_wheel = without_wheel


def _checked_one(text: object) -> str:
    """Accept only a name and versions. An address or an option could make pip run anything."""
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        requirement = Requirement(text) if isinstance(text, str) else None
    except InvalidRequirement:
        requirement = None
    if not requirement or requirement.url or requirement.name.endswith((".whl", ".gz", ".zip")):
        raise BadInput(f"{text!r:.80} is not a package. Write it as pandas, or as pandas>=2.2.")
    return str(requirement)


def checked(requirements: Iterable[object]) -> tuple[str, ...]:
    found = set(map(_checked_one, requirements))
    if len(found) > MAX_PACKAGES:
        raise BadInput(f"A benchmark may name {MAX_PACKAGES} packages at most.")
    return tuple(sorted(found, key=str.casefold))


def folder_for(requirements: Sequence[str]) -> Path:
    """Return the folder for those packages. It exists only once all of them are in it."""
    wanted = f"{sysconfig.get_config_var('SOABI')} {sorted(requirements)}"
    return data_folder() / "packages" / hashlib.sha256(wanted.encode()).hexdigest()[:20]


def install(requirements: Sequence[str]) -> tuple[str, ...]:
    """Return the exact version of each, and of all that they need. No package's code runs.

    Raises CannotInstall, or CannotJudge if the index cannot be reached.
    """
    if not requirements:
        return ()
    if not (folder := folder_for(requirements)).is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
            _run_pip(list(map(_checked_one, requirements)), draft := Path(scratch, "packages"))
            draft.mkdir(exist_ok=True)
            exact = folder_for(_versions_in(draft))
            _put(draft, exact)
            with suppress(FileExistsError):  # They were exact already, or another process did this.
                folder.symlink_to(exact.name)
    return _versions_in(folder)


def try_to_resolve(requirements: Sequence[str]) -> None:
    """Raise what `install` would, but install nothing."""
    with tempfile.TemporaryDirectory() as scratch:
        _run_pip(list(map(_checked_one, requirements)), Path(scratch, "packages"), "--dry-run")


def _put(draft: Path, folder: Path) -> None:
    try:
        draft.rename(folder)
    except OSError:
        if not folder.is_dir():  # Otherwise another process has just installed the same.
            raise


def _run_pip(requirements: list[str], target: Path, *options: str) -> None:
    command = [sys.executable, "-m", "pip", *_PIP, *options, f"--target={target}"]
    command += ["--", *requirements]
    try:
        done = subprocess.run(
            command,
            cwd=target.parent,
            env=os.environ | {"TMPDIR": str(target.parent)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_INSTALL_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise CannotJudge("Installing the benchmark's packages took over 15 minutes.") from None
    if done.returncode == 0:
        return
    # pip's own words may hold the address of a private index, so they are not passed on.
    if (found := _NOT_FOUND.search(done.stderr)) and not _UNREACHABLE.search(done.stderr):
        if found[2]:
            raise CannotInstall(
                "The versions of the benchmark's packages conflict with each other."
            )
        python = ".".join(map(str, sys.version_info[:2]))
        raise CannotInstall(
            f"The package {found[1]} has no wheel for Python {python} on this machine. Check its "
            "name and version.",
            without_wheel=found[1],
        )
    raise CannotJudge(
        "The benchmark's packages could not be installed. Check that `pip download "
        f"{requirements[0]}` works on this machine."
    )


def _installed_in(folder: Path) -> "list[Distribution]":
    from importlib.metadata import distributions  # Slow to load, and `score` seldom needs it.

    return list(distributions(path=[str(folder)]))


def _versions_in(folder: Path) -> tuple[str, ...]:
    exact = (f"{package.name}=={package.version}" for package in _installed_in(folder))
    return tuple(sorted(exact, key=str.casefold))


def modules_in(requirements: Sequence[str]) -> set[str]:
    """Return the full names of their modules, other than those of pytest's plug-ins."""
    installed = _installed_in(folder_for(requirements)) if requirements else []
    libraries = (
        package for package in installed if not package.entry_points.select(group="pytest11")
    )
    paths = (path.as_posix() for library in libraries for path in library.files or ())
    found = (_MODULE_FILE.fullmatch(path) for path in paths)
    return {module[1].replace("/", ".") for module in found if module}
