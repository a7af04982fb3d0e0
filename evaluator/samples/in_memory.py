"""Rows that a program gives in place of a file."""

import io
import os
from collections.abc import Iterable, Mapping
from datetime import date
from itertools import islice
from typing import Any

from evaluator.errors import BadInput
from evaluator.files.limits import SPARE_ROWS, FileLimits
from evaluator.files.rows import EXAMPLE_ROW, plain_data
from evaluator.samples.sample import Sample


def plain_rows(given: object, limits: FileLimits) -> list[dict[str, Any]]:
    if isinstance(given, io.IOBase):
        raise BadInput("Give the file's path, and not an open file.")
    if hasattr(given, "to_dict"):  # A pandas data frame, which would iterate its columns' names.
        given = given.to_dict("records")
    if not isinstance(given, Iterable) or isinstance(given, bytes):
        raise BadInput("The samples must be a path, or rows such as {'task_id', 'completion'}.")
    # Enough of an endless iterator for reading to refuse it.
    taken = (
        [given] if isinstance(given, Mapping) else islice(given, limits.samples + SPARE_ROWS + 2)
    )
    rows = [plain_data(row, _converted, limits) for row in taken]
    for number, row in enumerate(rows, start=1):
        if not isinstance(row, dict):
            raise BadInput(f"Line {number}: this is not a mapping. Give rows like {EXAMPLE_ROW}.")
    return rows


def _converted(value: object) -> object:
    if isinstance(value, Sample):
        return {**value.fields, "task_id": value.task_id, "completion": value.text}
    if hasattr(value, "tolist"):  # numpy's arrays and numbers.
        return value.tolist()
    if hasattr(value, "model_dump"):  # A provider's own objects, such as a chat message.
        return value.model_dump()
    kind = type(value).__name__
    if isinstance(value, (date, os.PathLike)) or kind == "NAType":
        return None  # A time, a path, or pandas' blank: none of them is an answer.
    raise BadInput(f"A row holds a value of type {kind}. Make it text, or leave it out.")
