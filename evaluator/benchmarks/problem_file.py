"""Reads and writes a file of a user's own problems. It may be in any format that samples may."""

import gzip
import hashlib
import io
import json
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from evaluator.benchmarks import HUMANEVAL, Benchmark, team_settings
from evaluator.benchmarks.humaneval import SHA256
from evaluator.benchmarks.problem_rows import COLUMNS, as_written, check_places, check_rows
from evaluator.benchmarks.team_problems import Row, problem_from, problems_from
from evaluator.benchmarks.team_settings import TeamSettings
from evaluator.cleanup.code_text import has_code
from evaluator.errors import BadInput
from evaluator.files import names
from evaluator.files import rows as file_rows
from evaluator.files.limits import FileLimits
from evaluator.files.opening import Passes
from evaluator.sandbox.full.workspace import Workspace

MAX_BYTES = 64 * 2**20
# One line may hold a whole project.
_LIMITS = FileLimits(file_bytes=MAX_BYTES, unpacked_bytes=MAX_BYTES, sample_bytes=MAX_BYTES)
_COLUMNS_BY_PLAIN_NAME = {names.plain(name): name for name in COLUMNS}
# A place in the file, and the fields of the row there.
Placed = tuple[str, dict[str, Any]]


def from_file(content: bytes, title: str) -> Benchmark:
    content = unpacked(content, MAX_BYTES)
    digest = hashlib.sha256(content).hexdigest()
    if digest == SHA256:
        return HUMANEVAL
    settings, rows = read(content)
    problems = problems_from(rows, settings)
    workspaces = tuple(map(Workspace, filter(None, settings.package_sets)))
    return Benchmark("custom", title, digest[:12], lambda: problems, workspaces=workspaces)


def from_prompts(content: bytes) -> Benchmark:
    """Read problems that can be answered but not judged, as a site gives them without tests."""
    no_tests = {"test": "def check(candidate): raise NotImplementedError"}
    found = _rows_in(content)
    rows = check_rows((place, row | no_tests) for place, row in found if not _is_settings(row))
    return Benchmark("custom", "The prompts", "", lambda: [problem_from(row) for row in rows])


def unpacked(content: bytes, limit: int) -> bytes:
    try:
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise BadInput(f"The file is damaged or cut off ({error}).") from error
    if len(content) > limit:
        raise BadInput(f"The file is over the limit of {limit >> 20} MB, unpacked.")
    return content


def read(content: bytes, most: int = 100_000) -> tuple[TeamSettings, list[Row]]:
    """Return the settings and the problems. Raise BadInput with the first few faults."""
    found = list(islice(_rows_in(content), most + 2))
    settings = _settings_among([(place, row) for place, row in found if _is_settings(row)])
    problems = [(place, row) for place, row in found if not _is_settings(row)]
    if len(problems) > most:
        raise BadInput(f"The file is over the limit of {most:,} problems.")
    rows = check_rows(problems)
    check_places(rows, settings)
    return settings, rows


def as_lines(settings: TeamSettings, rows: Iterable[Row]) -> Iterator[str]:
    """Return a problem file, without what vetting added to its rows."""
    if settings_record := settings.as_record():
        yield json.dumps({team_settings.KEY: settings_record}, ensure_ascii=False) + "\n"
    for row in rows:
        yield json.dumps(as_written(row), ensure_ascii=False) + "\n"


def _rows_in(content: bytes) -> Iterator[Placed]:
    clues = file_rows.Clues(
        is_id=lambda value: value in HUMANEVAL.task_ids,
        is_number=lambda value: isinstance(value, (int, str)) and str(value).isdecimal(),
        holds_code=_holds_problem,
        row_keys=("prompt", team_settings.KEY),
    )
    file = Passes(io.BytesIO(content), file_rows.Context(_LIMITS, clues))
    for row in file.rows():
        yield from ((row.place, _with_usual_names(fields)) for fields in _problems_in(row))
    if file.faults:
        raise BadInput(file.faults)


def _holds_problem(value: object) -> bool:
    if isinstance(value, list):
        return any(map(_holds_problem, value[:3]))
    if isinstance(value, dict):
        return "prompt" in _with_usual_names(value)
    return isinstance(value, str) and has_code(value)


def _problems_in(row: file_rows.Row) -> list[dict[str, Any]]:
    """Return the row's fields. In an object of problems, each key is the id of its value."""
    keyed = {row.around[names.KEY]: row.fields} if names.KEY in row.around else row.fields
    if all(isinstance(value, dict) and "prompt" in value for value in keyed.values()):
        return [{**value, "task_id": value.get("task_id") or key} for key, value in keyed.items()]
    return [dict(row.fields)]


def _with_usual_names(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        _COLUMNS_BY_PLAIN_NAME.get(names.plain(name), name): value
        for name, value in fields.items()
        if value is not None
    }


def _is_settings(row: dict[str, Any]) -> bool:
    return team_settings.KEY in row and "task_id" not in row


def _settings_among(found: list[Placed]) -> TeamSettings:
    if not found:
        return TeamSettings()
    place, row = found[-1]
    try:
        if len(found) > 1 or len(row) > 1:
            raise BadInput(f'put all settings inside one line\'s "{team_settings.KEY}".')
        return TeamSettings.from_record(row[team_settings.KEY])
    except BadInput as fault:
        raise BadInput(f"{place}: {fault}") from None
