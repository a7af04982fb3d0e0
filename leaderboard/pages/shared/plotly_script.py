"""Serves plotly.js from the plotly package, so that no page needs another host."""

import gzip
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from typing import Any

from django.conf import settings
from django.contrib.staticfiles.finders import BaseFinder
from django.core.files.storage import FileSystemStorage

from evaluator.home import write_atomically
from evaluator.sandbox.runtime import package_folder

SCRIPT = f"vendor/plotly-{version('plotly')}.min.js"


@cache
def _storage() -> FileSystemStorage:
    """Copy the script, with a gzipped twin that WhiteNoise sends: 1.4 MB rather than 4.7."""
    folder = settings.HOME / "cache" / "static"
    if not (folder / f"{SCRIPT}.gz").exists():
        script = (package_folder("plotly") / "package_data" / "plotly.min.js").read_bytes()
        write_atomically(folder / SCRIPT, script)
        write_atomically(folder / f"{SCRIPT}.gz", gzip.compress(script, 6))
    return FileSystemStorage(folder)


class PlotlyFinder(BaseFinder):
    def check(self, **options: Any) -> list[Any]:
        return []

    def find(self, path: str, find_all: bool = False, **options: Any) -> Any:
        if path != SCRIPT:
            return []
        return [_storage().path(path)] if find_all else _storage().path(path)

    def list(self, ignore_patterns: object) -> Iterator[tuple[str, FileSystemStorage]]:
        yield SCRIPT, _storage()
        yield f"{SCRIPT}.gz", _storage()
