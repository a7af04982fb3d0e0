"""Which of a project's files git ignores. Git is not run, since its settings can run code."""

import os
from collections.abc import Callable
from pathlib import Path

from dulwich.errors import NotGitRepository
from dulwich.ignore import IgnoreFilterManager
from dulwich.repo import Repo

from evaluator.errors import BadInput

# setuptools-scm and hatch-vcs write it, and the project cannot be imported without it.
_GENERATED_AND_NEEDED = "_version.py"


def ignored_in(folder: Path) -> Callable[[str], bool]:
    """Return a test of a path from `folder`. A folder's path ends with a slash."""
    top = folder.resolve()
    # For a copy with no repository, or one that lies where another repository ignores it.
    rules, start, tracked = IgnoreFilterManager(str(top), [], ignorecase=False), "", set[str]()
    try:
        with Repo.discover(top) as repository:
            all_rules = IgnoreFilterManager.from_repo(repository)
            inside = "".join(f"{part}/" for part in top.relative_to(repository.path).parts)
            if not (inside and all_rules.is_ignored(inside)):
                rules, start = all_rules, inside
                tracked = set(map(os.fsdecode, repository.open_index()))
    except NotGitRepository:
        pass
    except Exception as error:  # The library has no one class for a repository that it cannot read.
        raise BadInput(
            f"The git repository of {folder} cannot be read ({error!r:.100}), so what it ignores "
            "is not known. Build from a copy that `git archive` made."
        ) from None
    tracked |= {f"{parent.as_posix()}/" for path in tracked for parent in Path(path).parents}

    def is_ignored(path: str) -> bool:
        if start + path in tracked or path.rpartition("/")[2] == _GENERATED_AND_NEEDED:
            return False
        return bool(rules.is_ignored(start + path))

    return is_ignored
