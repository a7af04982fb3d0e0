"""Which of a project's files git ignores."""

import os
import subprocess
import tempfile
from pathlib import Path

from evaluator.errors import BadInput

# A repository's own settings could name a program for fsmonitor, and git would run it.
_GIT = ("git", "-c", "core.fsmonitor=false", "-c", "safe.directory=*")
_LIST_IGNORED = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard")


def ignored_in(folder: Path) -> set[Path]:
    """Return the ignored files under a folder, except those of any repository inside it."""
    if (folder / ".git").exists() or _git(folder, "check-ignore", "--quiet", ".").returncode == 1:
        listing = _git(folder, *_LIST_IGNORED)
    else:  # It is a copy with no repository, or lies where another repository ignores it.
        with tempfile.TemporaryDirectory() as empty:
            _git(folder, "init", "--bare", empty)
            listing = _git(folder, f"--git-dir={empty}", "--work-tree=.", *_LIST_IGNORED)
    if listing.returncode:
        said = os.fsdecode(listing.stderr).strip()[:200]
        raise BadInput(f"git cannot say what {folder} ignores: {said}")
    return {folder / os.fsdecode(name) for name in listing.stdout.split(b"\0") if name}


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run([*_GIT, *arguments], cwd=folder, capture_output=True, check=False)
    except FileNotFoundError:
        raise BadInput("Install git. It says which files to keep out of a benchmark.") from None
