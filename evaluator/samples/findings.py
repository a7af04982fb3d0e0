"""What reading found out about a file, to tell the user."""

import dataclasses
from contextlib import suppress
from dataclasses import dataclass

from evaluator.files import names
from evaluator.files.rows import Skip
from evaluator.text import printable

_PLACES = {
    names.KEY: "from its keys",
    names.POSITION: "from the order of its entries",
    names.FILE_NAME: "from the files' names",
    names.FOLDER_NAME: "from the folders' names",
}
_MAX_REASONS = 20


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
    id_field: str = ""
    model: str = ""
    temperature: float | None = None
    prompt_style: str = ""
    # The run that was taken, of a file that holds several.
    selection: str = ""
    notes: list[str] = dataclasses.field(default_factory=list)
    # How many things were left out, by reason. Each reason has a note too.
    skipped: dict[str, int] = dataclasses.field(default_factory=dict)
    question: Question | None = None

    @property
    def how_read(self) -> str:
        """As in: JSONL, with ids in "task_id" and answers in "completion"."""
        ids = _PLACES.get(self.id_field) or f'in "{self.id_field:.100}"'
        chosen = [f"ids {ids}"] if self.id_field else []
        chosen += [f'answers in "{self.field:.100}"'] if self.field else []
        how = f"{self.format}, with {' and '.join(chosen)}" if chosen else self.format
        return f'{how}, taking "{self.selection}"' if self.selection else how

    def note(self, *texts: str) -> None:
        self.notes += [text for text in texts if text and text not in self.notes]

    def learn(
        self, model: object = None, temperature: object = None, prompt_style: object = None
    ) -> None:
        """Keep the first usable value that it is given of each."""
        self.model = self.model or _as_name(model)
        self.prompt_style = self.prompt_style or _as_name(prompt_style)
        if self.temperature is None and isinstance(temperature, (str, int, float)):
            with suppress(ValueError):
                value = float(str(temperature).replace(",", "."))
                self.temperature = value if 0 <= value <= 10 else None


def _as_name(value: object) -> str:
    return "".join(filter(str.isprintable, value[:100])).strip() if isinstance(value, str) else ""


class Skips:
    """Counts what a file holds besides its samples."""

    def __init__(self) -> None:
        self.counts: dict[str, int] = {}
        self._examples: dict[str, str] = {}

    def add(self, skip: Skip) -> None:
        reason = skip.reason if skip.reason in self.counts else printable(skip.reason)
        if reason not in self.counts and len(self.counts) >= _MAX_REASONS:
            reason = "other things that are no samples"
        self.counts[reason] = self.counts.get(reason, 0) + skip.count
        self._examples.setdefault(reason, f", such as {skip.example}" if skip.example else "")

    def notes(self) -> list[str]:
        counts = self.counts.items()
        return [
            f"Left out {reason}: {count:,}{self._examples[reason]}." for reason, count in counts
        ]
