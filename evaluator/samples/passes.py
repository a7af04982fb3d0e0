"""Goes through a file's rows as often as choosing and reading need, within the limits."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO

from evaluator.files import names
from evaluator.samples import columns, task_ids
from evaluator.samples.formats import json_shapes
from evaluator.samples.formats.record import Context, Fault, Row, Skip
from evaluator.samples.opening import rows_in

MAX_FAULTS = 10
# A file of up to this size is parsed only once.
_KEPT_BYTES, _KEPT_ROWS = 8 * 2**20, 5000
# Beyond the limit on samples, for rows that are left out.
_SPARE_ROWS = 10_000


class Passes:
    def __init__(self, source: IO[bytes] | Path, context: Context) -> None:
        self._source, self._context = source, context
        self._kept: list[Row | Skip | Fault] | None = None
        # The format's own faults, as of the last pass.
        self.faults: list[str] = []

    def rows(self) -> Iterator[Row]:
        """For choosing. Each row that could be a sample earns the file more time."""
        for found in self.everything():
            if isinstance(found, Row):
                if self._could_be_sample(found):
                    self._context.meter.allow_for_sample()
                yield found

    def everything(self) -> Iterator[Row | Skip | Fault]:
        if self._kept is not None:
            yield from self._kept
            return
        limits, meter = self._context.limits, self._context.meter
        kept: list[Row | Skip | Fault] | None = []
        self.faults = []
        for count, item in enumerate(rows_in(self._source, self._context)):
            if count > limits.samples + _SPARE_ROWS:
                raise limits.refusal("samples")
            meter.check()
            if kept is not None:
                kept.append(item)
                kept = kept if count < _KEPT_ROWS and meter.byte_count < _KEPT_BYTES else None
            if isinstance(item, Fault):
                self.faults.append(str(item))
            yield item
            if len(self.faults) == MAX_FAULTS:
                break
        self._kept = kept

    def _could_be_sample(self, row: Row) -> bool:
        fields = row.everything
        if "task_id" in fields and not names.ANSWER_NAMES.isdisjoint(fields):
            return True
        cells = columns.cells_of(fields)
        has_id = any(
            task_ids.bare_number(value) is not None
            or task_ids.is_explicit(value, self._context.benchmark)
            for column, value in cells.scalars.items()
            if column != (names.POSITION,)
        )
        is_answer = (
            column in cells.messages or names.answer_rank(column[-1]) < names.NO_HINT
            for column in cells.texts
        )
        return has_id and (any(is_answer) or json_shapes.holds_code(fields))
