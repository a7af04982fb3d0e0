"""Reads JSONL in which each row has a `task_id`, and a `completion` or a `solution`."""

import json
from collections.abc import Iterator
from typing import IO

from evaluator.benchmarks import Benchmark
from evaluator.errors import BadInput
from evaluator.samples.sample import Sample

MAX_FAULTS = 10
MAX_LINE_BYTES = 8 * 2**20
_EXAMPLE = '{"task_id": "HumanEval/0", "completion": "..."}'


def read_samples(file: IO[bytes], benchmark: Benchmark) -> Iterator[Sample]:
    """Raises BadInput with the first few faults, possibly after yielding good samples."""
    faults: list[str] = []
    found = False
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES + 1), b""), start=1):
        if len(line) > MAX_LINE_BYTES:
            raise BadInput(
                [*faults, f"Line {number} is over 8 MB. Put each sample on its own line."]
            )
        if not line.strip():
            continue
        try:
            sample = _read_row(line, benchmark)
        except BadInput as fault:
            faults.append(f"Line {number}: {fault}")
            if len(faults) == MAX_FAULTS:
                break
        else:
            found = True
            yield sample
    if faults:
        raise BadInput(faults)
    if not found:
        raise BadInput(f"The file holds no samples. Each line should look like {_EXAMPLE}.")


def _read_row(line: bytes, benchmark: Benchmark) -> Sample:
    try:
        row = json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        row = None
    if not isinstance(row, dict):
        raise BadInput(f"this is not a JSON object. Each line should look like {_EXAMPLE}.")
    if "task_id" not in row:
        raise BadInput('there is no "task_id". Add one, such as "HumanEval/0".')
    task_id = row["task_id"]
    if not isinstance(task_id, str) or task_id not in benchmark.problems:
        first, *_, last = benchmark.problems
        raise BadInput(f"unknown task_id {task_id!r:.60}. Use {first} to {last}.")
    text = row.get("solution", row.get("completion"))
    if not isinstance(text, str):
        raise BadInput('there is no "completion" or "solution". Put the model\'s answer in one.')
    return Sample(task_id, text, row)
