"""The rows of a user's own problems, in HumanEval's format, and the checks of their form."""

import re
from collections.abc import Iterable

from evaluator.benchmarks import stored_files
from evaluator.benchmarks.pytest_suites import defines_check, has_function, has_pytest_tests
from evaluator.benchmarks.team_problems import Row
from evaluator.benchmarks.team_settings import TeamSettings
from evaluator.cleanup.parsing import parsed, with_empty_body
from evaluator.errors import BadInput
from evaluator.sandbox.inside.full.paths import ANSWER_FILE, TESTS_FILE

MAX_CODE_CHARACTERS = 500_000
_NEEDED = ("task_id", "prompt", "entry_point", "test")
COLUMNS = (*_NEEDED, "canonical_solution", "topic", "diagram_description")
# Only in the rows that have them.
OPTIONAL_COLUMNS = ("files", "project", "path", "class_name", "tests")
_OWN_FILES = (ANSWER_FILE, TESTS_FILE)
_MAX_FAULTS = 10


def as_written(row: Row) -> Row:
    return {name: row[name] for name in (*COLUMNS, *OPTIONAL_COLUMNS) if name in row}


def check_places(rows: list[Row], settings: TeamSettings) -> None:
    """Raise BadInput unless the project has each problem's function."""
    projects = {
        name: stored_files.contents_of(project.files) for name, project in settings.projects.items()
    }
    for row in rows:
        if ("path" in row) != bool(projects):
            raise BadInput(
                f'{row["task_id"]}: in a file with "projects", every problem needs a "path" and '
                '"tests". In any other, none may have them.'
            )
        if "path" in row and not _is_in_project(row, projects.get(row.get("project", ""), {})):
            message = f"the project has no function {row['entry_point']} in {row['path']:.80}."
            raise BadInput(f"{row['task_id']}: {message}")


def _is_in_project(row: Row, project: dict[str, bytes]) -> bool:
    try:
        return has_function(project[row["path"]], row["class_name"], row["entry_point"])
    except (LookupError, SyntaxError, ValueError):
        return False


def check_rows(found: Iterable[tuple[str, object]], *, is_humaneval_v: bool = False) -> list[Row]:
    rows: dict[str, Row] = {}
    faults: list[str] = []
    for place, document in found:
        try:
            row = _checked(document, is_humaneval_v=is_humaneval_v)
            if rows.setdefault(row["task_id"], row) is not row:
                raise BadInput(f"{row['task_id']:.60} appears twice. Keep one.")
        except BadInput as fault:
            faults.append(f"{place}: {fault}")
            if len(faults) == _MAX_FAULTS:
                break
    if faults or not rows:
        raise BadInput(faults or "The file holds no problems.")
    return list(rows.values())


def _checked(row: object, *, is_humaneval_v: bool) -> Row:
    if isinstance(row, dict) and type(row.get("task_id")) in (int, float):
        row = row | {"task_id": str(row["task_id"]).removesuffix(".0")}
    if isinstance(row, dict) and "tests" in row and "path" in row:
        row = {"test": "", **row}
    if not isinstance(row, dict) or not all(isinstance(row.get(name), str) for name in _NEEDED):
        raise BadInput(f"each problem needs the texts {', '.join(_NEEDED)}.")
    kept = {name: row.get(name) or "" for name in COLUMNS}
    for name, text in kept.items():
        if not stored_files.is_plain_text(text):
            raise BadInput(f'"{name}" must be plain text.')
        if len(text) > (MAX_CODE_CHARACTERS if name not in ("task_id", "topic") else 100):
            raise BadInput(f'"{name}" is too long.')
    # A fault in the tests would otherwise look like a wrong answer.
    tests = parsed(kept["test"])
    extras = {} if is_humaneval_v else _checked_extras(row)
    may_be_any_code = is_humaneval_v or "path" in extras
    if not tests or not (may_be_any_code or defines_check(tests) or has_pytest_tests(tests)):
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
        extras["files"] = stored_files.checked_files(row["files"], "files")
        if taken := [path for path in extras["files"] if path.partition("/")[0] in _OWN_FILES]:
            raise BadInput(f"{taken[0]} is where the answer or its tests go. Rename that file.")
        for path, content in extras["files"].items() if "path" not in row else ():
            is_named_so = re.search(r"(^|/)test_[^/]*\.py$|_test\.py$", path)
            if is_named_so and (tests := parsed(str(content))) and has_pytest_tests(tests):
                raise BadInput(f'the tests in {path} would not be run. Move them into "test".')
    if "path" in row and "tests" in row:
        extras |= {"path": row["path"], "class_name": row.get("class_name", "")}
        if "project" in row:
            extras["project"] = row["project"]
        ids = extras["tests"] = row["tests"]
        texts = [extras["path"], extras["class_name"], extras.get("project", "")]
        texts += ids if isinstance(ids, list) else [None]
        is_text = all(isinstance(text, str) and text.isprintable() for text in texts)
        if not (is_text and ids) or any(test_id.startswith(("-", "@")) for test_id in ids):
            raise BadInput('"path" must be text, and "tests" a list of pytest\'s ids of tests.')
    return extras
