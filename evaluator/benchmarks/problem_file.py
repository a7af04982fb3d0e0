"""A user's own problems, in HumanEval's format: reading their file, and checking its form."""

import gzip
import hashlib
import io
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from evaluator.benchmarks import team_settings
from evaluator.benchmarks.benchmark import Benchmark
from evaluator.benchmarks.humaneval import HUMANEVAL, SHA256
from evaluator.benchmarks.pytest_suites import (
    PytestSetup,
    defines_check,
    has_pytest_tests,
    place_of,
)
from evaluator.benchmarks.team_problems import (
    Row,
    in_one_process,
    parsed,
    problem_from,
    problems_from,
    with_empty_body,
)
from evaluator.benchmarks.team_settings import TeamSettings
from evaluator.errors import BadInput
from evaluator.sandbox.roomy.workspace import Workspace

__all__ = [
    "Row",
    "as_lines",
    "as_written",
    "check_rows",
    "from_file",
    "from_prompts",
    "in_one_process",
    "problem_from",
    "read",
    "read_rows",
    "unpacked",
    "with_empty_body",
]

MAX_BYTES, MAX_CODE_CHARACTERS = 64 * 2**20, 500_000
_NEEDED = ("task_id", "prompt", "entry_point", "test")
COLUMNS = (*_NEEDED, "canonical_solution", "topic", "diagram_description")
# Only in the rows that have them.
OPTIONAL_COLUMNS = ("files", "path", "class_name", "tests")
_OWN_FILES = ("solution.py", "test_solution.py")
_MAX_FAULTS = 10


def from_file(content: bytes, title: str) -> Benchmark:
    content = unpacked(content, MAX_BYTES)
    digest = hashlib.sha256(content).hexdigest()
    if digest == SHA256:
        return HUMANEVAL
    settings, rows = read(content)
    problems = problems_from(rows, settings)
    return Benchmark("custom", title, digest[:12], lambda: problems, packages=settings.packages)


def from_prompts(content: bytes) -> Benchmark:
    """Problems that can be answered but not judged, as a site gives those with hidden tests."""
    no_tests = {"test": "def check(candidate): raise NotImplementedError"}
    found = _documents(content.decode(errors="replace"))
    problems = (pair for pair in found if not _is_settings(pair[1]))
    rows = check_rows(
        (at, row | no_tests if isinstance(row, dict) else row) for at, row in problems
    )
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


def read_rows(content: bytes, most: int = 100_000) -> list[Row]:
    return read(content, most)[1]


def read(content: bytes, most: int = 100_000) -> tuple[TeamSettings, list[Row]]:
    """From JSONL or a JSON array. Raises BadInput with the first few faults."""
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        raise BadInput(f"Byte {error.start:,} is not text. Save the file as UTF-8.") from None
    documents = list(islice(_documents(text), most + 2))
    settings = _settings_among([each for each in documents if _is_settings(each[1])])
    documents = [each for each in documents if not _is_settings(each[1])]
    if len(documents) > most:
        raise BadInput(f"The file is over the limit of {most:,} problems.")
    rows = check_rows(documents)
    _check_places(rows, settings)
    return settings, rows


def as_lines(settings: TeamSettings, rows: Iterable[Row]) -> Iterator[str]:
    """A problem file, without what vetting added to its rows."""
    if record := settings.as_record():
        yield json.dumps({team_settings.KEY: record}) + "\n"
    for row in rows:
        yield json.dumps(as_written(row)) + "\n"


def as_written(row: Row) -> Row:
    return {name: row[name] for name in (*COLUMNS, *OPTIONAL_COLUMNS) if name in row}


def _is_settings(document: object) -> bool:
    return (
        isinstance(document, dict) and team_settings.KEY in document and "task_id" not in document
    )


def _settings_among(found: list[tuple[str, Any]]) -> TeamSettings:
    if not found:
        return TeamSettings()
    place, document = found[-1]
    try:
        if len(found) > 1 or len(document) > 1:
            raise BadInput(f'put all settings inside one line\'s "{team_settings.KEY}".')
        return TeamSettings.from_record(document[team_settings.KEY])
    except BadInput as fault:
        raise BadInput(f"{place}: {fault}") from None


def _check_places(rows: list[Row], settings: TeamSettings) -> None:
    workspace = Workspace(project=team_settings.contents_of(settings.project))
    for row in rows:
        if ("path" in row) != bool(settings.project):
            raise BadInput(
                f'{row["task_id"]}: in a file with a "project", every problem needs a "path" and '
                '"tests". In any other, none may have them.'
            )
        if "path" in row:
            place = {name: row.get(name, "") for name in ("path", "class_name")}
            try:
                place_of(PytestSetup(workspace, row["entry_point"], **place))
            except (LookupError, SyntaxError, ValueError):
                message = f"the project has no function {row['entry_point']} in {row['path']:.80}."
                raise BadInput(f"{row['task_id']}: {message}") from None


def _documents(text: str) -> Iterator[tuple[str, object]]:
    if text.lstrip().startswith("[") and isinstance(whole := _json(text), list):
        yield from ((f"Entry {number}", row) for number, row in enumerate(whole, start=1))
    else:
        lines = enumerate(text.split("\n"), start=1)
        yield from ((f"Line {number}", _json(line)) for number, line in lines if line.strip())


def _json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def check_rows(found: Iterable[tuple[str, object]], *, is_v: bool = False) -> list[Row]:
    rows: dict[str, Row] = {}
    faults: list[str] = []
    for place, document in found:
        try:
            row = _checked(document, is_v=is_v)
            if rows.setdefault(row["task_id"], row) is not row:
                raise BadInput(f"{row['task_id']:.60} appears twice. Keep one.")
        except BadInput as fault:
            faults.append(f"{place}: {fault}")
            if len(faults) == _MAX_FAULTS:
                break
    if faults or not rows:
        raise BadInput(faults or "The file holds no problems.")
    return list(rows.values())


def _checked(row: object, *, is_v: bool) -> Row:
    if isinstance(row, dict) and "tests" in row and "path" in row:
        row = {"test": "", **row}
    if not isinstance(row, dict) or not all(isinstance(row.get(name), str) for name in _NEEDED):
        raise BadInput(f"each line must be a JSON object with the texts {', '.join(_NEEDED)}.")
    kept = {name: row.get(name) or "" for name in COLUMNS}
    for name, text in kept.items():
        if (
            not isinstance(text, str)
            or "\0" in text
            or text != text.encode(errors="replace").decode()
        ):
            raise BadInput(f'"{name}" must be plain text.')
        if len(text) > (MAX_CODE_CHARACTERS if name not in ("task_id", "topic") else 100):
            raise BadInput(f'"{name}" is too long.')
    # A fault in the tests would otherwise look like a wrong answer.
    tests = parsed(kept["test"])
    extras = {} if is_v else _checked_extras(row)
    if not tests or not (
        is_v or "path" in extras or defines_check(tests) or has_pytest_tests(tests)
    ):
        raise BadInput(
            '"test" must be Python that defines check(candidate), pytest functions or unittest '
            "classes."
        )
    if not kept["entry_point"].isidentifier() or not kept["task_id"].strip():
        raise BadInput(
            '"entry_point" must be the name of a function or class, and "task_id" not blank.'
        )
    if with_empty_body(kept["prompt"]) is None:
        raise BadInput('"prompt" must be Python that ends with a function\'s header or docstring.')
    return kept | extras


def _checked_extras(row: Row) -> Row:
    if misplaced := row.keys() & {"packages", "cpu_seconds", "memory_mb"}:
        raise BadInput(
            f'"{min(misplaced)}" is for the whole benchmark. Give it a line of its own, as in '
            '{"benchmark": {"packages": ["pandas"]}}.'
        )
    extras: Row = {}
    if row.get("files"):
        extras["files"] = team_settings.checked_files(row["files"], "files")
        if taken := [path for path in extras["files"] if path.partition("/")[0] in _OWN_FILES]:
            raise BadInput(f"{taken[0]} is where the answer or its tests go. Rename that file.")
        for path, content in extras["files"].items() if "path" not in row else ():
            is_named_so = re.search(r"(^|/)test_[^/]*\.py$|_test\.py$", path)
            if is_named_so and (tests := parsed(str(content))) and has_pytest_tests(tests):
                raise BadInput(f'the tests in {path} would not be run. Move them into "test".')
    if "path" in row and "tests" in row:
        extras |= {"path": row["path"], "class_name": row.get("class_name", "")}
        ids = extras["tests"] = row["tests"]
        texts = [extras["path"], extras["class_name"], *(ids if isinstance(ids, list) else [0])]
        is_text = all(isinstance(each, str) and each.isprintable() for each in texts)
        if not (is_text and ids) or any(each.startswith(("-", "@")) for each in ids):
            raise BadInput('"path" must be text, and "tests" a list of pytest\'s ids of tests.')
    return extras
