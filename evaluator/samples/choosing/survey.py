"""A first look at a file: for each of its sections, a fair sample of the rows, laid flat."""

import random
from dataclasses import dataclass, field

from evaluator.cleanup import code_text
from evaluator.errors import BadInput
from evaluator.files import names
from evaluator.samples import columns
from evaluator.samples.columns import Cells
from evaluator.samples.formats.record import Row

_ROWS_PER_SECTION, _ROWS_PER_SHAPE = 120, 3
_MAX_SECTIONS, _MAX_SHAPES = 2000, 20
_CHARACTERS_PER_ROW, _CHARACTERS_IN_ALL = 60_000, 30_000_000


@dataclass
class Section:
    name: str
    first_place: str
    row_count: int = 0
    last_position: int = 0
    _fair_sample: list[Cells] = field(default_factory=list)
    # The first rows of each set of fields, which a fair sample could miss.
    _by_shape: dict[tuple[str, ...], list[Cells]] = field(default_factory=dict)

    @property
    def rows(self) -> list[Cells]:
        firsts = (cells for group in self._by_shape.values() for cells in group)
        return [*firsts, *self._fair_sample]


class Survey:
    def __init__(self) -> None:
        self.sections: dict[str, Section] = {}
        self._random = random.Random(0)
        self._characters = 0

    def add(self, row: Row) -> None:
        if row.section not in self.sections:
            if len(self.sections) == _MAX_SECTIONS:
                raise BadInput(
                    f"The file has over {_MAX_SECTIONS:,} lists, or kinds of file name. "
                    "Put the samples in one list."
                )
            self.sections[row.section] = Section(row.section, row.place)
        section = self.sections[row.section]
        section.row_count += 1
        section.last_position = max(section.last_position, row.around.get(names.POSITION, 0))
        shape, sample = tuple(row.fields), section._fair_sample
        is_full = self._characters > _CHARACTERS_IN_ALL
        if len(section._by_shape) < (1 if is_full else _MAX_SHAPES):
            section._by_shape.setdefault(shape, [])
        if shape in section._by_shape and len(section._by_shape[shape]) < _ROWS_PER_SHAPE:
            section._by_shape[shape].append(self._kept(row))
        elif is_full:
            return
        elif len(sample) < _ROWS_PER_SECTION:
            sample.append(self._kept(row))
        elif (slot := self._random.randrange(section.row_count)) < _ROWS_PER_SECTION:
            self._characters -= _size(sample[slot])
            sample[slot] = self._kept(row)

    def _kept(self, row: Row) -> Cells:
        cells = columns.cells_of(row.everything)
        for texts in cells.texts.values():
            texts[:] = map(code_text.clipped, texts)
        if _size(cells) > _CHARACTERS_PER_ROW:
            share = _CHARACTERS_PER_ROW // (1 + sum(len(text) > 200 for text in _texts(cells)))
            for texts in cells.texts.values():
                texts[:] = (text[-max(share, 200) :] for text in texts)
        self._characters += _size(cells)
        return cells


def _texts(cells: Cells) -> list[str]:
    return [text for texts in cells.texts.values() for text in texts]


def _size(cells: Cells) -> int:
    return sum(map(len, _texts(cells)))
