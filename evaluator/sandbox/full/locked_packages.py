"""A built-in benchmark's packages, which a lock file names by version and hash."""

import hashlib
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path

from evaluator.errors import CannotJudge
from evaluator.home import data_folder
from evaluator.sandbox.full.installer import install_by_hash, scratch_for
from evaluator.sandbox.runtime import find_runtime

_MEGABYTES_NEEDED = 2500


@dataclass(frozen=True)
class LockedPackages:
    lock_file: Path
    # The Python that they were built for. Every machine judges with it, so that scores agree.
    python_version: str

    @cached_property
    def versions(self) -> tuple[str, ...]:
        return tuple(re.findall(r"^\S+==\S+", self.lock_file.read_text(), re.MULTILINE))

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(f"{self.python_version} {self.versions}".encode()).hexdigest()[:20]

    @property
    def folder(self) -> Path:
        """It exists only once all of them are in it."""
        return data_folder() / "packages" / self.key

    def install(self, on_progress: Callable[[str], object]) -> None:
        """Install them unless that is done."""
        python, fetched = find_runtime(self.python_version).python, count(1)

        def report(line: str) -> None:
            if line.startswith(("Collecting", "Processing")):
                on_progress(f"Fetching package {next(fetched)} of {len(self.versions)}.")
            elif line.startswith("Installing collected"):
                on_progress("Unpacking the packages, which takes about a minute.")

        if self.folder.is_dir():
            return
        with scratch_for(self.folder) as scratch:
            if not self.folder.is_dir():
                _require_room(scratch.parent)
                install_by_hash(self.lock_file, scratch, python, report).rename(self.folder)


def _require_room(folder: Path) -> None:
    if shutil.disk_usage(folder).free < _MEGABYTES_NEEDED * 2**20:
        raise CannotJudge(
            f"Installing its packages needs {_MEGABYTES_NEEDED:,} MB free in {folder}."
        )
