from collections.abc import Mapping
from dataclasses import dataclass, field

from evaluator.providers.usage import Usage


@dataclass(frozen=True, slots=True)
class Sample:
    """One answer to one problem, as submitted."""

    task_id: str
    text: str
    # The row that it came from, for `--out`.
    fields: Mapping[str, object] = field(default_factory=dict)
    # What a HumanEvalNext row wants before the prompt.
    imports: str = ""
    # What its row states, if the reader was asked for that.
    usage: Usage | None = None
