"""What a format's reader is given, and what it yields."""

import dataclasses
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from evaluator.benchmarks import Benchmark
from evaluator.files import names
from evaluator.files.limits import FileLimits
from evaluator.samples.work import WorkMeter

_PLACES = {
    names.KEY: "from its keys",
    names.POSITION: "from the order of its entries",
    names.FILE_NAME: "from the files' names",
    names.FOLDER_NAME: "from the folders' names",
}


@dataclass(frozen=True, slots=True)
class Row:
    """A row as it stands in the file, before anyone knows which field is which."""

    place: str
    fields: Mapping[str, Any]
    # What the file says around the row: its key, its position, the fields of what encloses it.
    around: Mapping[str, Any] = field(default_factory=dict)
    # The list, or the archive's member, that it is in. Blank for a file that has only rows.
    section: str = ""

    @property
    def everything(self) -> Mapping[str, Any]:
        return {**self.fields, **self.around, **self.fields} if self.around else self.fields


@dataclass(frozen=True, slots=True)
class Skip:
    """Something in the file that is no sample. It is counted, and the user is told."""

    # A plural that says why, such as "files that are not samples".
    reason: str
    example: str = ""
    count: int = 1


@dataclass
class Fault(Exception):
    """A row that cannot be read. Reading goes on, so that several can be reported at once."""

    place: str
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


Found = Iterator[Row | Skip | Fault]


@dataclass(frozen=True)
class Question:
    """What the user must say before the file can be read."""

    # The argument of `Reading` that answers it: "field", "id_field" or "select".
    option: str
    text: str
    # From each answer to a few words on it.
    choices: dict[str, str]


@dataclass
class Findings:
    """What a file says about itself. It is whole only once the file has been read."""

    format: str = ""
    field: str = ""
    model: str = ""
    temperature: float | None = None
    prompt_style: str = ""
    notes: list[str] | None = None
    id_field: str = ""
    # The run that was taken, of a file that holds several.
    selection: str = ""
    # How many things were left out, by reason. Each reason has a note too.
    skipped: dict[str, int] | None = None
    question: Question | None = None

    @property
    def how_read(self) -> str:
        """As in: JSONL, with ids in "task_id" and answers in "completion"."""
        ids = _PLACES.get(self.id_field) or f'in "{self.id_field:.100}"'
        chosen = [f"ids {ids}"] if self.id_field else []
        chosen += [f'answers in "{self.field:.100}"'] if self.field else []
        how = f"{self.format}, with {' and '.join(chosen)}" if chosen else self.format
        return f'{how}, taking "{self.selection}"' if self.selection else how

    def note(self, text: str) -> None:
        if text not in (self.notes or ()):
            self.notes = [*(self.notes or []), text]

    def learn(
        self, model: object = None, temperature: object = None, prompt_style: object = None
    ) -> None:
        if not self.prompt_style and isinstance(prompt_style, str):
            self.prompt_style = "".join(filter(str.isprintable, prompt_style[:100])).strip()
        if not self.model and isinstance(model, str):
            self.model = "".join(each for each in model[:100] if each.isprintable()).strip()
        if self.temperature is None and isinstance(temperature, (str, int, float)):
            try:
                value = float(
                    temperature.replace(",", ".") if isinstance(temperature, str) else temperature
                )
            except (ValueError, OverflowError):
                return
            self.temperature = value if 0 <= value <= 10 else None


@dataclass(frozen=True)
class Context:
    benchmark: Benchmark
    limits: FileLimits
    # The column that the user named, if any.
    field: str
    findings: Findings
    # A reader whose work does not go through a `Text` calls its `check` as it goes.
    meter: WorkMeter = dataclasses.field(default_factory=lambda: WorkMeter(FileLimits()))
    # A JSON object that has one of these keys is one row, whatever it holds.
    row_keys: frozenset[str] = frozenset()
