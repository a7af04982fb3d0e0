"""A first look at a file: for each of its sections, a fair sample of the rows, laid flat."""

import random
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import chain

from evaluator.cleanup import code_text
from evaluator.errors import BadInput
from evaluator.files import names
from evaluator.files.rows import Row
from evaluator.samples.columns import Cells, Column

_ROWS_PER_SECTION, _ROWS_PER_SHAPE = 120, 3
_MAX_SECTIONS, _MAX_SHAPES = 2000, 20
_CHARACTERS_PER_ROW, _CHARACTERS_IN_ALL = 60_000, 30_000_000


class Section:
    def __init__(self, first_place: str) -> None:
        self.first_place, self.row_count, self.last_position = first_place, 0, 0
        self._fair_sample: list[Cells] = []
        # The first rows of each set of fields, which a fair sample could miss.
        self._by_shape: dict[tuple[str, ...], list[Cells]] = {}

    @cached_property
    def rows(self) -> list[Cells]:
        return [*chain(*self._by_shape.values()), *self._fair_sample]

    @cached_property
    def scalars(self) -> dict[Column, dict[int, str | int | float]]:
        """The short values of each column, by the number of the surveyed row."""
        found: dict[Column, dict[int, str | int | float]] = defaultdict(dict)
        for number, row in enumerate(self.rows):
            for column, value in row.scalars.items():
                found[column][number] = value
        return found

    def add(self, row: Row, chance: random.Random, *, has_room: bool) -> int:
        """Count the row and perhaps keep it. Return how many of its characters were kept."""
        self.row_count += 1
        self.last_position = max(self.last_position, row.around.get(names.POSITION, 0))
        shape = tuple(row.fields)
        if len(self._by_shape) < (_MAX_SHAPES if has_room else 1):
            self._by_shape.setdefault(shape, [])
        if shape in self._by_shape and len(self._by_shape[shape]) < _ROWS_PER_SHAPE:
            self._by_shape[shape].append(cells := _shortened(row))
        elif has_room and len(self._fair_sample) < _ROWS_PER_SECTION:
            self._fair_sample.append(cells := _shortened(row))
        elif has_room and (slot := chance.randrange(self.row_count)) < _ROWS_PER_SECTION:
            self._fair_sample[slot] = cells = _shortened(row)
        else:
            return 0
        return _size(cells)


def sections_of(rows: Iterable[Row]) -> dict[str, Section]:
    sections: dict[str, Section] = {}
    chance, characters = random.Random(0), 0
    for row in rows:
        if row.section not in sections:
            if len(sections) == _MAX_SECTIONS:
                raise BadInput(
                    f"The file has over {_MAX_SECTIONS:,} lists, or kinds of file name. "
                    "Put the samples in one list."
                )
            sections[row.section] = Section(row.place)
        has_room = characters <= _CHARACTERS_IN_ALL
        characters += sections[row.section].add(row, chance, has_room=has_room)
    return sections


def _shortened(row: Row) -> Cells:
    cells = Cells(row.everything)
    for texts in cells.texts.values():
        texts[:] = map(code_text.clipped, texts)
    if _size(cells) > _CHARACTERS_PER_ROW:
        long_texts = sum(len(text) > 200 for text in chain(*cells.texts.values()))
        share = max(_CHARACTERS_PER_ROW // (1 + long_texts), 200)
        for texts in cells.texts.values():
            texts[:] = (text[-share:] for text in texts)
    return cells


def _size(cells: Cells) -> int:
    return sum(map(len, chain(*cells.texts.values())))
