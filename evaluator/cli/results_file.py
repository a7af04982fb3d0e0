"""The file that `--out` writes: one line per sample, in input order."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evaluator.errors import BadInput
from evaluator.scoring import Judged
from evaluator.scoring.records import result_row

__all__ = ["result_row", "results_writer"]


@contextmanager
def results_writer(
    path: str | None, source: str, judged_on: str
) -> Iterator[Callable[[Judged], object]]:
    """An earlier file of that name is replaced only by a whole new one."""
    if path is None:
        yield lambda judged: None
        return
    target = Path(path)
    if target.exists() and os.path.exists(source) and target.samefile(source):
        raise BadInput(f"--out {path} is the samples file itself. Choose another name.")
    in_place = target.is_symlink() or (target.exists() and not target.is_file())
    draft = target if in_place else target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        with _explained(path):
            file = draft.open("w", encoding="utf-8")
        try:

            def write(judged: Judged) -> None:
                with _explained(path):
                    file.write(json.dumps(result_row(judged) | {"judged_on": judged_on}) + "\n")

            yield write
            with _explained(path):
                file.flush()
                if not in_place:
                    draft.replace(target)
        finally:
            with suppress(OSError):
                file.close()
    finally:
        if not in_place:
            with suppress(OSError):
                draft.unlink()


@contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadInput(f"--out {path} cannot be written: {error.strerror}.") from error
