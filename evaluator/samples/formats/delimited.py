"""CSV and TSV, as programs and spreadsheets write them."""

import ast
import csv
import io
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from evaluator.benchmarks import HUMANEVAL, Benchmark
from evaluator.cleanup import code_text
from evaluator.files import names
from evaluator.samples import task_ids
from evaluator.samples.formats.record import Context, Fault, Found, Row, Skip
from evaluator.samples.streams import Text

_DELIMITERS = ",\t;|"
_HEADER_WITHIN = 30
_MAX_LITERAL_CHARACTERS = 500_000


@dataclass(frozen=True)
class _Header:
    delimiter: str
    # Whether spaces follow the delimiters. Only a header can show it: in a cell they may indent.
    is_spaced: bool
    # How many records stand above it. None for a file that has no header.
    position: int | None
    names: list[str]


def _find_header(head: str, benchmark: Benchmark) -> _Header | None:
    first_lines = head.split("\n", _HEADER_WITHIN)[:_HEADER_WITHIN]
    candidates = []
    for delimiter in _DELIMITERS:
        is_spaced = any(line.startswith('"') and f'"{delimiter} "' in line for line in first_lines)
        reader = csv.reader(
            io.StringIO(head, newline=""), delimiter=delimiter, skipinitialspace=is_spaced
        )
        records: list[list[str]] = []
        with suppress(csv.Error):
            records.extend(islice(reader, 2 * _HEADER_WITHIN))
        if found := _header_among(records, benchmark):
            likelihood, position, header = found
            is_spaced = is_spaced and position is not None
            candidates.append((likelihood, _Header(delimiter, is_spaced, position, header)))
    return max(candidates, key=lambda pair: pair[0])[1] if candidates else None


def _header_among(
    records: list[list[str]], benchmark: Benchmark
) -> tuple[tuple[int, ...], int | None, list[str]] | None:
    """The likeliest: it names no problem and holds no code, and rows of its width follow it."""
    is_row = [_is_row(cells, benchmark) for cells in records]
    best = None
    for position, cells in enumerate(records[:_HEADER_WITHIN]):
        header = [cell.strip() for cell in cells]
        if is_row[position] or sum(map(bool, header)) < 2:
            continue
        if any(is_row[:position]) and not any(map(names.id_rank, header)):
            continue
        below = zip(records[position + 1 :], is_row[position + 1 :], strict=True)
        rows_below = sum(is_one and len(other) == len(cells) for other, is_one in below)
        has_id = any(names.plain(name) in names.ID_COLUMNS for name in header)
        has_answer = any(names.plain(name) in names.ANSWER_NAMES for name in header)
        is_repeat = best is not None and header == best[2]
        likelihood = (has_id and has_answer, rows_below, has_id, position)
        if (has_id or rows_below) and not is_repeat and (best is None or likelihood > best[0]):
            best = likelihood, position, header
    if best is None and any(is_row):
        cells = records[is_row.index(True)]
        if any(task_ids.is_explicit(cell, benchmark) for cell in cells):
            numbered = [f"column {number}" for number in range(1, len(cells) + 1)]
            return (False, sum(is_row), False, 0), None, numbered
    return best


def _is_row(cells: list[str], benchmark: Benchmark) -> bool:
    if sum(bool(cell.strip()) for cell in cells) < 2:
        return len(cells) > 1 and any(task_ids.is_explicit(cell, benchmark) for cell in cells)
    return any(task_ids.is_explicit(cell, benchmark) for cell in cells) or (
        any(task_ids.bare_number(cell) is not None for cell in cells)
        and any(code_text.has_code(code_text.clipped(cell)) for cell in cells)
    )


def recognises(head: str, benchmark: Benchmark = HUMANEVAL) -> bool:
    return _find_header(head, benchmark) is not None


def read(text: Text, context: Context) -> Found:
    header = _find_header(text.head, context.benchmark)
    if header is None:
        yield Fault("Line 1", "there is no header. Name the columns task_id and completion.")
        return
    context.findings.format = "TSV" if header.delimiter == "\t" else "CSV"
    named = [name for name in header.names if name]
    row_count = 0
    for position, record in enumerate(_records(text, header, context)):
        if isinstance(record, Fault):
            yield record
            return
        place, cells = record
        if position == header.position and len(set(named)) < len(named):
            yield Fault(place, "two columns have the same name. Put each sample in its own row.")
            return
        if not any(map(str.strip, cells)) or [cell.strip() for cell in cells] == header.names:
            continue
        if position < (header.position or 0) and not _is_row(cells, context.benchmark):
            yield Skip("lines above the header", place.lower())
        elif any(header.names[len(cells) :]) or any(cells[len(header.names) :]):
            counts = f"the header has {len(header.names)} columns, and this row {len(cells)}"
            yield Fault(
                place, f"{counts}. Put quotes round any cell with a delimiter or line break."
            )
        else:
            pairs = zip(header.names, cells, strict=False)
            fields = {name: _decoded(cell) for name, cell in pairs if name}
            unnamed_index = {names.KEY: cells[0]} if not header.names[0] else {}
            yield Row(place, fields, {names.POSITION: row_count, **unnamed_index})
            row_count += 1


def _records(
    text: Text, header: _Header, context: Context
) -> Iterator[tuple[str, list[str]] | Fault]:
    limit = context.limits.row_characters
    csv.field_size_limit(max(csv.field_size_limit(), limit))
    place, room = "", limit

    def lines() -> Iterator[str]:
        nonlocal room
        while line := text.readline(limit + 1):
            room -= len(line)
            if room < 0:
                raise context.limits.row_refusal(place)
            yield line

    reader = csv.reader(
        lines(), delimiter=header.delimiter, strict=True, skipinitialspace=header.is_spaced
    )
    while True:
        place, room = f"Line {reader.line_num + 1}", limit
        try:
            yield place, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            yield Fault(place, f"the quotes do not pair up ({error}). Write it with a CSV library.")


def _decoded(cell: str) -> Any:
    """pandas writes a list of replies, or a provider's whole response, into a cell as text."""
    is_list = cell.startswith(('["', "['", "[{", '[["', "[['")) and cell.endswith("]")
    is_response = cell.startswith("{") and "choices" in cell and cell.endswith("}")
    if (is_list or is_response) and len(cell) < _MAX_LITERAL_CHARACTERS:
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return json.loads(json.dumps(parse(cell)))
    return cell
