"""HumanEval-V, whose problems are diagrams. It is read from its makers' Parquet file."""

import hashlib
import io
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evaluator.benchmarks import diagram_shapes, sources
from evaluator.benchmarks.benchmark import Benchmark
from evaluator.benchmarks.humaneval import script_problem
from evaluator.benchmarks.problem import Problem
from evaluator.benchmarks.problem_rows import check_rows
from evaluator.benchmarks.team_problems import Row, in_one_process
from evaluator.cleanup.parsing import with_empty_body
from evaluator.errors import BadInput, DataUnavailable
from evaluator.home import data_folder
from evaluator.sandbox.jobs import Limits

FAMILY = "humaneval-v"
# How a model gets from the diagram to code. Each is ranked apart.
SETTINGS = {
    FAMILY: "V2C",
    f"{FAMILY}-v2c-cot": "V2C-CoT",
    f"{FAMILY}-v2t2c": "V2T2C",
    f"{FAMILY}-v2t2c-4o": "V2T2C-4o",
    f"{FAMILY}-gt-t2c": "GT-T2C",
}
_MEANINGS = {
    "V2C": "The model writes the code from the diagram.",
    "V2C-CoT": "The model reasons about the diagram, and then writes the code.",
    "V2T2C": "The model describes the diagram, and then writes the code from its description.",
    "V2T2C-4o": "The model describes the diagram, and GPT-4o writes the code.",
    "GT-T2C": "The model writes the code from the authors’ description, with no diagram.",
}
_SHAPES = {
    "V2C": diagram_shapes.FROM_DIAGRAM,
    "V2C-CoT": diagram_shapes.AFTER_REASONING,
    "V2T2C": diagram_shapes.FROM_OWN_DESCRIPTION,
    "V2T2C-4o": diagram_shapes.FROM_OWN_DESCRIPTION,
    "GT-T2C": diagram_shapes.FROM_DESCRIPTION,
}
_LIMITS = Limits(cpu_seconds=2, wall_seconds=15)
_PARQUET_MAGIC = b"PAR1"
_OFFICIAL_TASKS, _OFFICIAL_BYTES = 253, 32_012_630
_COLUMNS = {
    "qid": "task_id",
    "function_signature": "prompt",
    "ground_truth_solution": "canonical_solution",
    "test_script": "test",
    "task_type": "topic",
}


@dataclass(frozen=True)
class _HubFile(sources.PinnedFile):
    """Its revision fixes its content. No checksum has been recorded for it, only its size."""

    @property
    def url(self) -> str:
        base = os.environ.get("LEADERBOARD_FILES_URL") or "https://huggingface.co"
        return f"{base}/datasets/{self.repo}/resolve/{self.commit}/{self.path}"

    def matches(self, content: bytes) -> bool:
        return len(content) == _OFFICIAL_BYTES and content.startswith(_PARQUET_MAGIC)


SOURCE = _HubFile(
    repo="HumanEval-V/HumanEval-V-Benchmark",
    commit="8a3465c8cdcd25f65b3e13651e21cef9406e1799",
    path="data/test-00000-of-00001.parquet",
    sha256="",
)


def is_its_file(content: bytes) -> bool:
    """Whether it is Parquet that does not have the columns of HumanEval's format."""
    return content.startswith(_PARQUET_MAGIC) and b"entry_point" not in content


def imported_path() -> Path:
    """Return where the site's import leaves a copy, which the command line then uses too."""
    return data_folder() / "downloads" / "humaneval-v.parquet"


def fetch() -> bytes:
    try:
        return sources.fetch(SOURCE, "HumanEval-V")
    except DataUnavailable as error:
        raise DataUnavailable(f"{error} Or name a copy of the Parquet file.") from error


def version_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def read_parquet(content: bytes) -> tuple[list[Row], dict[str, bytes]]:
    """Return the problems as rows in HumanEval's format, and each one's diagram."""
    import pyarrow.parquet  # Slow to load, and few runs need it.

    try:
        table = pyarrow.parquet.ParquetFile(io.BytesIO(content)).read(use_threads=False)
    except (pyarrow.ArrowException, OSError) as error:
        raise BadInput(f"This is not a whole Parquet file ({error!s:.100}).") from error
    if "image" in table.column_names and "diagram" not in table.column_names:
        raise BadInput("This is HumanEval-V's 2024 version, of 108 tasks. Use the current one.")
    if missing := [name for name in (*_COLUMNS, "diagram") if name not in table.column_names]:
        raise BadInput(f"This is not HumanEval-V's file: it lacks the column {', '.join(missing)}.")
    found = table.to_pylist()
    placed = ((f"Row {number}", _row(official)) for number, official in enumerate(found, 1))
    rows = check_rows(placed, is_humaneval_v=True)
    return rows, {official["qid"]: _diagram(official) for official in found}


def _row(official: dict[str, Any]) -> Row:
    row = {ours: official[theirs] for theirs, ours in _COLUMNS.items()}
    if isinstance(row["prompt"], str) and isinstance(row["canonical_solution"], str):
        row["prompt"] = row["prompt"].rstrip() + "\n"
        row["canonical_solution"] = "\n" + row["canonical_solution"]
    description = official.get("ground_truth_diagram_description") or ""
    return row | {"entry_point": "solution", "diagram_description": description}


def _diagram(official: dict[str, Any]) -> bytes:
    cell = official["diagram"]
    content = cell.get("bytes") if isinstance(cell, dict) else cell
    if not isinstance(content, bytes) or not diagram_shapes.image_type(content):
        raise BadInput(f"The diagram of {official['qid']} is neither a PNG nor a JPEG image.")
    return content


def problem_from(row: Row, diagram: bytes = b"") -> Problem:
    """Make a problem from a row that `read_parquet` gave, and that vetting may have marked."""
    script = row["test"] + "\ndef check(candidate): pass\n"
    problem = replace(
        script_problem(row, _LIMITS, with_empty_body(row["prompt"]), script),
        shape=diagram_shapes.FROM_DIAGRAM,
        has_check=False,
        diagram=diagram,
        diagram_description=row["diagram_description"],
        topic=row["topic"],
        erratum=row.get("erratum", ""),
    )
    return in_one_process(problem) if row.get("shares_process") else problem


def benchmark(name: str, version: str, count: int, load: Callable[[], list[Problem]]) -> Benchmark:
    track = SETTINGS[name]
    about = f"{_MEANINGS[track]} HumanEval-V is under Apache-2.0."
    if count != _OFFICIAL_TASKS:
        about += f" These are {count} problems, where the official file has {_OFFICIAL_TASKS}."
    return Benchmark(
        name,
        f"HumanEval-V {track}",
        version,
        lambda: [replace(problem, shape=_SHAPES[track]) for problem in load()],
        family=FAMILY,
        track=track,
        about=about,
        ks=(1, 3),
        group="Diagrams",
        topic_label="Task type",
        has_diagrams=True,
        uses_descriptions="T2C" in track,
        coder_model="gpt-4o" if track == "V2T2C-4o" else None,
    )


def from_file(content: bytes, name: str = FAMILY) -> Benchmark:
    rows, diagrams = read_parquet(content)
    problems = [problem_from(row, diagrams[row["task_id"]]) for row in rows]
    return benchmark(name, version_of(content), len(rows), lambda: problems)
