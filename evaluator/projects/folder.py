"""Reads a project's folder. None of its code runs here, not even its `setup.py`."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from evaluator.errors import BadInput, as_bad_input
from evaluator.projects.ignored import ignored_in
from evaluator.sandbox.inside.full.paths import SETTINGS_FILES

MAX_FILE_BYTES, MAX_PROJECT_BYTES = 2**20, 40 * 2**20
_NOT_ITS_OWN = {"__pycache__", "node_modules", "venv", "site-packages"}
_NOT_NEEDED_AT_TOP = {"build", "dist", "docs", "doc", "htmlcov"}
_TESTS_ITS_DOCS = re.compile(rb"(?m)^(?:testpaths|addopts)\s*=(?:.|\n[ \t])*?(?<![\w=/-])(docs?)\b")
# setuptools-scm and hatch-vcs write it, and the project cannot be imported without it.
_GENERATED_AND_NEEDED = "_version.py"


@dataclass(frozen=True)
class Folder:
    path: Path
    files: dict[str, bytes]
    # Those that are over the limit for one file.
    too_large: list[str]
    # The files that were left out because git ignores them.
    ignored: list[str]


def read(folder: Path, without: Collection[Path] = ()) -> Folder:
    """Read its files, less links, and where secrets are kept: dot files and what git ignores.

    `without` has files and folders to leave out too, such as the output of an earlier build.
    """
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder. Name the top folder of a Python project.")
    files: dict[str, bytes] = {}
    too_large, size = [], 0
    paths, ignored = _paths_in(folder)
    unwanted = [path.resolve() for path in without]
    for path in paths:
        name = path.relative_to(folder).as_posix()
        if any(map(path.resolve().is_relative_to, unwanted)):
            continue
        if path.stat().st_size > MAX_FILE_BYTES:
            too_large.append(name)
            continue
        with as_bad_input(f"{path} cannot be read"):
            files[name] = path.read_bytes()
        if (size := size + len(files[name])) > MAX_PROJECT_BYTES:
            raise BadInput(
                f"{folder} holds over {MAX_PROJECT_BYTES >> 20} MB. Make a copy with only its "
                "code, its tests and their data."
            )
    if not any(name.endswith(".py") for name in files):
        raise BadInput(f"{folder} holds no Python file. Name the top folder of a Python project.")
    return Folder(folder, files, too_large, ignored)


def _paths_in(folder: Path) -> tuple[list[Path], list[str]]:
    """Return the files to pack, and the names of those that git ignores."""
    paths, ignored = set[Path](), set[Path]()
    for parent, folders, names in os.walk(folder):
        if Path(parent) == folder or ".git" in (*folders, *names):
            ignored |= ignored_in(Path(parent))
        unwanted = _NOT_ITS_OWN | (_not_needed_in(folder) if Path(parent) == folder else set())
        folders[:] = [
            name
            for name in folders
            if name not in unwanted and not name.startswith(".") and not name.endswith(".egg-info")
            if not Path(parent, name, "pyvenv.cfg").exists()
        ]
        found = (Path(parent, name) for name in names if not name.startswith("."))
        paths |= {path for path in found if path.is_file() and not path.is_symlink()}
    # Git names an ignored repository by its folder alone.
    left_out = {path for path in paths if not ignored.isdisjoint([path, *path.parents])}
    left_out = {path for path in left_out if path.name != _GENERATED_AND_NEEDED}
    return sorted(paths - left_out), sorted(str(path.relative_to(folder)) for path in left_out)


def _not_needed_in(top: Path) -> set[str]:
    settings = (top / name for name in SETTINGS_FILES)
    text = b"\n".join(path.read_bytes() for path in settings if path.is_file())
    return _NOT_NEEDED_AT_TOP - {name.decode() for name in _TESTS_ITS_DOCS.findall(text)}
