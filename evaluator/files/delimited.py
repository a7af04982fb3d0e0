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

from evaluator.files import names
from evaluator.files.decoding import Text
from evaluator.files.limits import FileLimits
from evaluator.files.rows import Clues, Context, Fault, Found, Row, Skip, plain_data

_DELIMITERS = ",\t;|"
_HEADER_WITHIN = 30
_MAX_LITERAL_CHARACTERS = 500_000


@dataclass(frozen=True)
class Header:
    names: list[str]
    likelihood: tuple[int, ...]
    delimiter: str
    # How many records stand above it. None for a file that has no header.
    position: int | None = None
    # Whether spaces follow the delimiters. Only a header can show it: in a cell they may indent.
    is_spaced: bool = False


def find_header(head: str, clues: Clues) -> Header | None:
    """Return the likeliest header in the start of a text, or None if the text is no table."""
    headers = [header for delimiter in _DELIMITERS for header in _headers(head, delimiter, clues)]
    return max(headers, key=lambda header: header.likelihood, default=None)


def _headers(head: str, delimiter: str, clues: Clues) -> list[Header]:
    """Return the records that name no problem and hold no code, with rows of their width below."""
    first_lines = head.split("\n", _HEADER_WITHIN)[:_HEADER_WITHIN]
    is_spaced = any(line.startswith('"') and f'"{delimiter} "' in line for line in first_lines)
    lines = io.StringIO(head, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=is_spaced)
    records: list[list[str]] = []
    with suppress(csv.Error):
        records.extend(islice(reader, 2 * _HEADER_WITHIN))
    rows = {position: cells for position, cells in enumerate(records) if _is_row(cells, clues)}
    found: list[Header] = []
    for position, cells in enumerate(records[:_HEADER_WITHIN]):
        titles = [cell.strip() for cell in cells]
        is_repeat = any(titles == header.names for header in found)
        if position in rows or is_repeat or sum(map(bool, titles)) < 2:
            continue
        if any(at < position for at in rows) and not any(map(names.id_rank, titles)):
            continue
        rows_below = sum(at > position and len(row) == len(cells) for at, row in rows.items())
        has_id = any(names.plain(title) in names.ID_COLUMNS for title in titles)
        has_answer = any(names.plain(title) in names.ANSWER_NAMES for title in titles)
        if has_id or rows_below:
            likelihood = (has_id and has_answer, rows_below, has_id, position)
            found.append(Header(titles, likelihood, delimiter, position, is_spaced))
    first_row = next(iter(rows.values()), [])
    if not found and any(map(clues.is_id, first_row)):
        titles = [f"column {number}" for number in range(1, len(first_row) + 1)]
        return [Header(titles, (False, len(rows), False, 0), delimiter)]
    return found


def _is_row(cells: list[str], clues: Clues) -> bool:
    if len(cells) > 1 and any(map(clues.is_id, cells)):
        return True
    return any(map(clues.is_number, cells)) and any(map(clues.holds_code, cells))


def read(text: Text, header: Header, context: Context) -> Found:
    context.format = "TSV" if header.delimiter == "\t" else "CSV"
    named = [name for name in header.names if name]
    row_count = 0
    for position, (place, cells) in enumerate(_records(text, header, context.limits)):
        if position == header.position and len(set(named)) < len(named):
            raise Fault(place, "two columns have the same name. Put each sample in its own row.")
        if not any(map(str.strip, cells)) or [cell.strip() for cell in cells] == header.names:
            continue
        if position < (header.position or 0) and not _is_row(cells, context.clues):
            yield Skip("lines above the header", place.lower())
        elif any(header.names[len(cells) :]) or any(cells[len(header.names) :]):
            counts = f"the header has {len(header.names)} columns, and this row {len(cells)}"
            remedy = "Put quotes round any cell with a delimiter or line break"
            yield Fault(place, f"{counts}. {remedy}.")
        else:
            pairs = zip(header.names, cells, strict=False)
            fields = {name: _parsed(cell, context.limits) for name, cell in pairs if name}
            unnamed_index = {names.KEY: cells[0]} if not header.names[0] else {}
            yield Row(place, fields, {names.POSITION: row_count, **unnamed_index})
            row_count += 1


def _records(text: Text, header: Header, limits: FileLimits) -> Iterator[tuple[str, list[str]]]:
    """Yield each record's place and cells, and refuse one that is over the limit for a row."""
    limit = limits.row_characters
    csv.field_size_limit(max(csv.field_size_limit(), limit))
    place, room = "Line 1", limit

    def lines() -> Iterator[str]:
        nonlocal room
        while line := text.readline(limit + 1):
            room -= len(line)
            if room < 0:
                raise limits.row_refusal(place)
            yield line

    reader = csv.reader(
        lines(), delimiter=header.delimiter, strict=True, skipinitialspace=header.is_spaced
    )
    try:
        for cells in reader:
            yield place, cells
            place, room = f"Line {reader.line_num + 1}", limit
    except csv.Error as error:
        message = f"the quotes do not pair up ({error}). Write it with a CSV library."
        raise Fault(place, message) from None


def _parsed(cell: str, limits: FileLimits) -> Any:
    """Return the list of replies, or provider's response, that pandas wrote there as text."""
    is_list = cell.startswith(('["', "['", "[{", '[["', "[['")) and cell.endswith("]")
    is_response = cell.startswith("{") and "choices" in cell and cell.endswith("}")
    if (is_list or is_response) and len(cell) < _MAX_LITERAL_CHARACTERS:
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return plain_data(parse(cell), str, limits)
    return cell
