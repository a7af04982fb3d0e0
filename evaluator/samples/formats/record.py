"""What a format's reader is given, and what it yields."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from evaluator.benchmarks import Benchmark
from evaluator.samples.limits import FileLimits


@dataclass(frozen=True, slots=True)
class Record:
    """The answers to one problem that stand together in the file."""

    place: str
    task_id: object  # As written.
    texts: Sequence[str]
    fields: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Fault:
    """A record that cannot be read. Reading goes on, so that several can be reported at once."""

    place: str
    message: str


@dataclass
class Findings:
    """What a file says about itself. It is whole only once the file has been read."""

    format: str = ""
    field: str = ""
    model: str = ""
    temperature: float | None = None
    prompt_style: str = ""
    notes: list[str] | None = None
    # Set when the answer's column is unclear: those that it could be.
    field_choices: list[str] | None = None

    def note(self, text: str) -> None:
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
