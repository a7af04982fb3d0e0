"""Reads a project's folder. None of its code runs here, not even its `setup.py`."""

import os
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evaluator.errors import BadInput
from evaluator.projects.ignored import ignored_in

MAX_FILE_BYTES, MAX_PROJECT_BYTES = 2**20, 40 * 2**20
_NOT_ITS_OWN = {"__pycache__", "node_modules", "venv", "site-packages"}
_NOT_NEEDED_AT_TOP = {"build", "dist", "docs", "doc", "htmlcov"}
# setuptools-scm and hatch-vcs write it, and the project cannot be imported without it.
_GENERATED_AND_NEEDED = "_version.py"
_GROUPS_FOR_TESTS = ("test", "tests", "testing")
# The sandbox has its own pytest, and these only change how tests are started or reported.
_NOT_FOR_TESTS = re.compile(
    r"(pytest|pytest[-_](cov|xdist|randomly|timeout|sugar)|coverage|tox|nox|mypy|ruff|black|flake8)"
    r"(?![\w-])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Project:
    name: str
    files: dict[str, bytes]
    # Those that are over the limit for one file.
    too_large: list[str]
    # The files that were left out because git ignores them.
    ignored: list[str]
    import_folders: tuple[str, ...]
    # What its pyproject.toml says that it needs to run, and what its tests need besides.
    needs: list[str]
    needs_for_tests: list[str]


def read(folder: Path) -> Project:
    """Leave out links, and where secrets are kept: dot files, and whatever git ignores."""
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder. Name the top folder of a Python project.")
    files: dict[str, bytes] = {}
    too_large, size = [], 0
    paths, ignored = _paths_in(folder)
    for path in paths:
        name = path.relative_to(folder).as_posix()
        if path.stat().st_size > MAX_FILE_BYTES:
            too_large.append(name)
            continue
        files[name] = path.read_bytes()
        if (size := size + len(files[name])) > MAX_PROJECT_BYTES:
            raise BadInput(
                f"{folder} holds over {MAX_PROJECT_BYTES >> 20} MB. Make a copy with only its "
                "code, its tests and their data."
            )
    declared = _declarations(files.get("pyproject.toml", b""))
    about = declared.get("project", {})
    name = re.sub(r"[^\w.-]+", "-", str(about.get("name") or folder.resolve().name))
    groups = about.get("optional-dependencies", {}) | declared.get("dependency-groups", {})
    has_src = any(file.startswith("src/") for file in files)
    return Project(
        name,
        files | _as_if_installed(name, str(about.get("version", "0"))),
        too_large,
        ignored,
        ("src", ".") if has_src else (".",),
        _needed(about.get("dependencies", []), name, groups),
        _needed([{"include-group": group} for group in _GROUPS_FOR_TESTS], name, groups),
    )


def _paths_in(folder: Path) -> tuple[list[Path], list[str]]:
    """Return the files to pack, and the names of those that git ignores."""
    paths, ignored = set[Path](), set[Path]()
    for parent, folders, names in os.walk(folder):
        if Path(parent) == folder or ".git" in (*folders, *names):
            ignored |= ignored_in(Path(parent))
        unwanted = _NOT_ITS_OWN | (_NOT_NEEDED_AT_TOP if Path(parent) == folder else set())
        folders[:] = [
            name
            for name in folders
            if name not in unwanted and not name.startswith(".")
            if not Path(parent, name, "pyvenv.cfg").exists()
        ]
        found = (Path(parent, name) for name in names if not name.startswith("."))
        paths |= {path for path in found if path.is_file() and not path.is_symlink()}
    # Git names an ignored repository by its folder alone.
    left_out = {path for path in paths if not ignored.isdisjoint([path, *path.parents])}
    left_out = {path for path in left_out if path.name != _GENERATED_AND_NEEDED}
    return sorted(paths - left_out), sorted(str(path.relative_to(folder)) for path in left_out)


def _declarations(content: bytes) -> dict[str, Any]:
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise BadInput(f"pyproject.toml cannot be read: {error}.") from None


def _needed(requirements: list[Any], project: str, groups: dict[str, Any]) -> list[str]:
    """Return the packages that these stand for, following groups and extras such as `shop[cli]`."""
    own_name = "[-_.]+".join(map(re.escape, re.split(r"[-_.]+", project)))
    waiting, groups, found = list(requirements), dict(groups), []
    while waiting:
        requirement = waiting.pop()
        if isinstance(requirement, dict):
            waiting += groups.pop(requirement.get("include-group", ""), [])
        elif own := re.match(rf"(?i){own_name}(?![\w.-])\s*(?:\[(.*?)\])?", str(requirement)):
            waiting += [{"include-group": extra.strip()} for extra in (own[1] or "").split(",")]
        elif not _NOT_FOR_TESTS.match(str(requirement)):
            found.append(str(requirement))
    return found


def _as_if_installed(name: str, version: str) -> dict[str, bytes]:
    """Return the file from which `importlib.metadata` gives a project its own version."""
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    return {f"{re.sub(r'[-.]', '_', name)}-0.dist-info/METADATA": metadata.encode()}
