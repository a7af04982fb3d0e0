"""The shell and the basic tools that a cell can start, taken from the host."""

import os
import shutil
from functools import cache
from pathlib import Path

from evaluator.sandbox.runtime import shared_libraries

FOLDER, OWN_FOLDER = "/usr/bin", "/judge/bin"
_NAMES = """
    sh bash env which test [ true false echo printf expr seq sleep timeout yes date
    cat head tail tee wc sort uniq cut tr paste comm join rev tac nl fold split od base64
    grep sed awk diff cmp find xargs tar gzip gunzip md5sum sha1sum sha256sum
    ls pwd cp mv rm ln mkdir rmdir touch chmod mktemp stat du basename dirname readlink realpath
    printenv uname hostname id whoami nproc kill
"""
_SYSTEM_PATH, _LOCALE = "/usr/bin:/bin", "/usr/lib/locale/C.utf8"
_SH = Path(__file__).resolve().parents[1] / "inside" / "full" / "sh"


@cache
def installed() -> dict[str, str]:
    """Return the file of each tool that the host has, by the tool's name."""
    paths = {name: shutil.which(name, path=_SYSTEM_PATH) for name in _NAMES.split()}
    files = {name: os.path.realpath(path) for name, path in paths.items() if path}
    return files | {"sh": str(_SH)} if "bash" in files else files


@cache
def needed_files() -> list[str]:
    """Return the libraries that the tools load, and their locale."""
    programs = set(installed().values()) - {str(_SH)}
    libraries = {library for program in programs for library in shared_libraries(program)}
    return [*sorted(libraries), _LOCALE]


def links_to(python: str) -> dict[str, str]:
    """Return the links by which programs expect to find Python and the shell, by their paths."""
    links = {f"{OWN_FOLDER}/{name}": python for name in ("python", "python3")}
    return links | {f"/bin/{name}": f"{FOLDER}/{name}" for name in installed()}
