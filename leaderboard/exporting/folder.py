"""Puts an export in a folder, in place of any earlier one. Other files there are left alone."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from evaluator.errors import BadInput
from leaderboard.exporting.crawling import Crawl

# It names what an export wrote, so that the next can remove the pages of what has been withdrawn.
_CONTENTS = ".exported"
_DRAFT = ".export-draft"


def export_site(folder: Path, on_page: Callable[[int], object]) -> int:
    """Return how many pages it wrote. If the crawl fails, the earlier export is as it was."""
    contents, draft = folder / _CONTENTS, folder / _DRAFT
    earlier = set(contents.read_text().split()) if contents.exists() else set()
    _require_room(folder, {"index.html"} - earlier)
    shutil.rmtree(draft, ignore_errors=True)  # What an export that was killed left.
    draft.mkdir(parents=True)
    try:
        pages = Crawl(draft).run(on_page)
        written = {
            path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file()
        }
        _require_room(folder, written - earlier)
        contents.write_text("\n".join(sorted(written | earlier)))
        for name in written:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).replace(folder / name)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    for name in earlier - written:
        _remove(folder, name)
    contents.write_text("\n".join(sorted(written)))
    (folder / ".nojekyll").touch()  # GitHub Pages then serves the files as they are.
    return pages


def _remove(folder: Path, name: str) -> None:
    """Remove the file, and each folder that is then empty, whose name may be a model's."""
    if (path := folder / name).resolve().is_relative_to(folder.resolve()):
        path.unlink(missing_ok=True)
        with suppress(OSError):
            os.removedirs(path.parent)


def _require_room(folder: Path, names: set[str]) -> None:
    for path in (folder / name for name in sorted(names)):
        if path.exists():
            raise BadInput(
                f"{path} is in the way, and no export wrote it. Move it, or name another folder."
            )
