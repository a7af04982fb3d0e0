"""Puts an export in a folder, in place of any earlier one. Other files there are left alone."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from evaluator.errors import BadInput
from leaderboard.exporting.crawling import Crawl

# It names what an export wrote, so that the next can remove the pages of what has been withdrawn.
_CONTENTS = ".exported"


def export_site(folder: Path, on_page: Callable[[int], object]) -> int:
    """Return how many pages it wrote. If it fails, the earlier export is as it was."""
    folder.mkdir(parents=True, exist_ok=True)
    contents = folder / _CONTENTS
    earlier = set(contents.read_text().split()) if contents.exists() else set()
    if (folder / "index.html").exists() and "index.html" not in earlier:
        raise _in_the_way(folder / "index.html")
    with tempfile.TemporaryDirectory(dir=folder, prefix=".draft-") as scratch:
        draft = Path(scratch)
        pages = Crawl(draft).run(on_page)
        written = {path.name for path in draft.iterdir()}
        for name in sorted(written - earlier):
            if (folder / name).exists():
                raise _in_the_way(folder / name)
        contents.write_text("\n".join(sorted(written | earlier)))
        for path in folder.iterdir():
            if path.name in earlier:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        for name in written:
            (draft / name).rename(folder / name)
    (folder / ".nojekyll").touch()  # GitHub Pages then serves the files as they are.
    return pages


def _in_the_way(path: Path) -> BadInput:
    return BadInput(
        f"{path} is in the way, and no export wrote it. Move it, or name another folder."
    )
