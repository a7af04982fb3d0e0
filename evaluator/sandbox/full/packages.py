"""A benchmark's packages, installed once from wheels into a folder that the sandbox can read."""

import hashlib
import json
import re
import sysconfig
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evaluator.errors import BadInput, CannotJudge
from evaluator.home import data_folder
from evaluator.sandbox.full.installer import install_by_hash, run_pip, scratch_for

if TYPE_CHECKING:
    from importlib.metadata import Distribution

MAX_PACKAGES = 300
_MODULE_FILE = re.compile(r"([\w/]+?)(?:/__init__)?\.py")
# A wheel may suit only one version of Python, on one kind of processor.
_PLATFORM = sysconfig.get_config_var("SOABI")
# As `pinned` writes a package: its version, its hash, and the platform that it was chosen for.
_PINNED = re.compile(r"([\w.-]+==[\w.!+-]+)#(sha256:[0-9a-f]{64})@(\S+)")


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
    wanted = f"{_PLATFORM} {sorted(requirements)}"
    return data_folder() / "packages" / hashlib.sha256(wanted.encode()).hexdigest()[:20]


def install(requirements: Sequence[str]) -> tuple[str, ...]:
    """Return the exact version of each, and of all that they need. No package's code runs.

    Raises CannotInstall, or CannotJudge if the machine or the index is at fault.
    """
    if not requirements:
        return ()
    if not (folder := folder_for(requirements)).is_dir():
        with scratch_for(folder) as scratch:
            if not folder.is_dir():
                _install_through(scratch, requirements, folder)
    return _versions_in(folder)


def _install_through(scratch: Path, requirements: Sequence[str], folder: Path) -> None:
    if all((found := _PINNED.fullmatch(one)) and found[3] == _PLATFORM for one in requirements):
        lock_file = scratch / "lock.txt"
        lock_file.write_text(_PINNED.sub(r"\1 --hash=\2", "\n".join(requirements)))
        install_by_hash(lock_file, scratch).rename(folder)
        return
    draft = run_pip(["--", *map(_checked_one, without_hashes(requirements))], scratch)
    # Kept under its exact versions, since a problem file that `build` writes asks for those.
    exact = folder_for(_versions_in(draft))
    try:
        draft.rename(exact)
    except OSError:
        if not exact.is_dir():  # Otherwise other requirements have come to the same versions.
            raise
    with suppress(FileExistsError):  # They were exact already.
        folder.symlink_to(exact.name)


def pinned(requirements: Sequence[str]) -> tuple[str, ...]:
    """Choose a file for each, and for all that they need. Raise what `install` would.

    Given what this returns, `install` takes those very files on every machine of this platform,
    and the same versions on any other.
    """
    if not requirements:
        return ()
    with scratch_for(folder_for(requirements)) as scratch:
        choose = ["--dry-run", f"--report={scratch / 'report'}"]
        run_pip([*choose, "--", *map(_checked_one, requirements)], scratch)
        chosen = json.loads((scratch / "report").read_bytes())["install"]
    return tuple(sorted(map(_as_pinned, chosen), key=str.casefold))


def _as_pinned(chosen: dict[str, Any]) -> str:
    digest = chosen["download_info"]["archive_info"].get("hashes", {}).get("sha256")
    package = f"{chosen['metadata']['name']}=={chosen['metadata']['version']}"
    if not _PINNED.fullmatch(found := f"{package}#sha256:{digest}@{_PLATFORM}"):
        raise CannotJudge(f"The package index gives no SHA-256 hash for {package:.80}.")
    return found


def without_hashes(requirements: Iterable[str]) -> tuple[str, ...]:
    return tuple(_PINNED.sub(r"\1", requirement) for requirement in requirements)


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
