"""CSV and TSV, as programs and spreadsheets write them."""

import csv
import re
from collections.abc import Iterator

from evaluator.samples.formats import rows
from evaluator.samples.formats.record import Context, Fault, Record
from evaluator.samples.streams import Text

_DELIMITERS = ",\t;|"
_TITLE_LINES = 30


def _find_header(head: str) -> tuple[int, str] | None:
    """How many lines stand above it, and its delimiter."""
    candidates = []
    for number, line in enumerate(
        re.split(r"\r\n|\r|\n", head, maxsplit=_TITLE_LINES)[:_TITLE_LINES]
    ):
        for delimiter in sorted(_DELIMITERS, key=line.count, reverse=True):
            names = [name for name in map(rows.plain, line.split(delimiter)) if name]
            if len(names) > 1 and any(name in rows.ID_COLUMNS for name in names):
                if rows.ANSWER_NAMES.intersection(names):
                    return number, delimiter
                candidates.append((number, delimiter))  # Or a title that has "task" in it.
    return candidates[0] if candidates else None


def recognises(head: str) -> bool:
    return _find_header(head) is not None


def read(text: Text, context: Context) -> Iterator[Record | Fault]:
    above, delimiter = _find_header(text.head) or (0, ",")
    context.findings.format = "TSV" if delimiter == "\t" else "CSV"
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

    for _ in range(above):
        text.readline(limit)
    # Only a header can show that spaces follow the delimiters. In a cell they may be indentation.
    header_line = re.split(r"\r\n|\r|\n", text.head, maxsplit=above + 1)[above]
    is_spaced = f'{delimiter} "' in header_line
    reader = csv.reader(lines(), delimiter=delimiter, strict=True, skipinitialspace=is_spaced)
    header: list[str] = []
    while True:
        place, room = f"Line {above + reader.line_num + 1}", limit
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            yield Fault(place, f"the quotes do not pair up ({error}). Write it with a CSV library.")
            return
        if not header:
            header = [cell.strip() for cell in cells]
            named = [name for name in header if name]
            if len(set(named)) < len(named):
                yield Fault(
                    place, "two columns have the same name. Put each sample in its own row."
                )
                return
        elif any(map(str.strip, cells)) and [cell.strip() for cell in cells] != header:
            yield _read_cells(header, cells, place, context)


def _read_cells(
    header: list[str], cells: list[str], place: str, context: Context
) -> Record | Fault:
    if any(header[len(cells) :]) or any(cells[len(header) :]):
        counts = f"the header has {len(header)} columns, and this row {len(cells)}"
        return Fault(place, f"{counts}. Put quotes round any cell with a delimiter or line break.")
    row = {name: cell for name, cell in zip(header, cells, strict=False) if name}
    return rows.read_row(row, place, context)
