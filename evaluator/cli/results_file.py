"""The file that `--out` writes: one line per sample, in input order."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evaluator.errors import BadInput
from evaluator.scoring import Judged
from evaluator.verdicts import official_result


def result_row(judged: Judged) -> dict[str, object]:
    outcome = judged.outcome
    fields = dict(judged.sample.fields)
    if judged.sample.text not in fields.values():
        fields.setdefault("completion", judged.sample.text)
    return {
        **fields,
        "task_id": judged.sample.task_id,
        "passed": outcome.passed,
        "verdict": outcome.verdict.value,
        "result": official_result(outcome.verdict, outcome.detail),
        "detail": outcome.detail,
        "cleanup": list(judged.program.steps),
        "cpu_seconds": round(outcome.cpu_seconds, 6),
        "peak_memory_bytes": outcome.peak_memory_bytes,
    } | ({"tests": list(outcome.tests)} if outcome.tests else {})


@contextmanager
def results_writer(path: str | None, source: str) -> Iterator[Callable[[Judged], object]]:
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
                    file.write(json.dumps(result_row(judged)) + "\n")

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
