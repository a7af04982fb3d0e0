"""What a format's reader is given, and what it yields."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from evaluator.errors import BadInput
from evaluator.files.limits import FileLimits, WorkMeter

EXAMPLE_ROW = '{"task_id": "...", "completion": "..."}'


@dataclass(frozen=True)
class Row:
    """A row as it stands in the file, before anyone knows which field is which."""

    place: str
    fields: Mapping[str, Any]
    # What the file says around the row: its key, its position, the fields of what encloses it.
    around: Mapping[str, Any] = field(default_factory=dict)
    # The list, or the archive's member, that it is in. Blank for a file that has only rows.
    section: str = ""

    @cached_property
    def everything(self) -> dict[str, Any]:
        """Its own fields, and then those around it that have other names."""
        return {**self.fields, **self.around, **self.fields}


@dataclass(frozen=True)
class Skip:
    """Something in the file that is no sample. It is counted, and the user is told."""

    # A plural that says why, such as "files that are not samples".
    reason: str
    example: str = ""
    count: int = 1


def plain_data(
    value: object, convert: Callable[[object], object], limits: FileLimits, depth: int = 0
) -> Any:
    """Return a copy with only JSON's types, as a row has. `convert` replaces any other value."""
    if value is None or isinstance(value, (str, int, float)):
        return value
    if depth > limits.nesting:
        raise limits.refusal("nesting", "A row")
    if isinstance(value, Mapping):
        return {str(key): plain_data(value[key], convert, limits, depth + 1) for key in value}
    if isinstance(value, (list, tuple)):
        return [plain_data(item, convert, limits, depth + 1) for item in value]
    return plain_data(convert(value), convert, limits, depth + 1)


class Fault(BadInput):
    """A row that cannot be read. A reader yields it if it can go on, and else raises it."""

    def __init__(self, place: str, message: str) -> None:
        super().__init__(f"{place}: {message}")
        self.place, self.message = place, message


Found = Iterator[Row | Skip | Fault]


@dataclass(frozen=True)
class PathReading:
    """What the path of an archive's member says."""

    # What could be its problem's id, by the part of the path that gives it.
    ids: dict[str, str]
    is_explicit: bool
    # The path with the numbers taken out, which is the same for all the files of one run.
    pattern: str
    run_folder: str


@dataclass(frozen=True)
class Clues:
    """What the caller knows of its rows, by which a reader tells them from what is around them."""

    # Whether a value can only be a problem's id, and whether it is a number that could be one.
    is_id: Callable[[object], bool]
    is_number: Callable[[object], bool]
    holds_code: Callable[[object], bool]
    # What a model said in a chat message or a conversation. None for any other value.
    model_turns: Callable[[object], list[str] | None] = lambda value: None
    read_path: Callable[[str], PathReading | None] = lambda name: None
    problem_count: int = 0
    # A JSON object that has one of these keys is one row, whatever it holds.
    row_keys: tuple[str, ...] = ()


class Context:
    def __init__(self, limits: FileLimits, clues: Clues) -> None:
        self.limits, self.clues, self.meter = limits, clues, WorkMeter(limits)
        # As in "JSONL, in a zip". The readers fill it in as they go.
        self.format = ""

    def add_to_format(self, words: str) -> None:
        if words not in self.format:
            self.format += f", {words}"
