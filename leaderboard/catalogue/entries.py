"""The catalogue: public files of real models' samples, and the project's own examples."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from evaluator.benchmarks import BENCHMARKS
from evaluator.benchmarks.sources import PinnedFile, PinnedFolder
from evaluator.home import examples_folder
from leaderboard.benchmarks import registry
from leaderboard.submissions.models import Model

DATA = Path(__file__).parent / "data"
TEMPLATE = "granite-4.0-350m"


@dataclass(frozen=True)
class Entry:
    key: str
    model: dict[str, Any]
    # Entries that share it are one model's answers to different benchmarks.
    model_slug: str
    # What the source calls the model. Nobody has checked that against the samples.
    identified_as: str
    # Blank where the source states none.
    licence: str
    temperature: float | None
    prompt_style: str
    # None for an example, which ships with the project.
    source: PinnedFile | None
    # As it is declared in the code.
    benchmark: str = registry.DEFAULT.name
    # What a reader of its score should know about how the answers were made.
    caveat: str = ""
    # Why its score is known to be lower than the model deserves, if it is.
    understated: str = ""
    # The run to take, where the file holds several.
    select: str = ""
    # The provider's id and the model's, in the library of prices. Blank unless both are certain.
    priced_as: str = ""
    # The setting for which its model is named, as in "o3 (high)".
    reasoning_effort: str = ""
    # The sum of what its rows state, as `Usage.as_record` gives it.
    usage: dict[str, float] | None = None
    # Problems whose rows were damaged in the source, which is a JSON list. They count as missing.
    damaged: Sequence[str] = ()
    # The entry that stays this model's row, where the two answer the same benchmark.
    second_to: str = ""

    @property
    def needs_packages(self) -> bool:
        return bool(BENCHMARKS[self.benchmark].workspaces)

    def without_damaged_rows(self, content: bytes) -> bytes:
        if not self.damaged:
            return content
        rows = [row for row in json.loads(content) if row["task_id"] not in self.damaged]
        return json.dumps(rows).encode()

    @property
    def example_path(self) -> Path:
        return examples_folder() / f"{self.key}.jsonl"

    @cached_property
    def sha256(self) -> str:
        if self.source:
            return self.source.sha256
        return hashlib.sha256(self.example_path.read_bytes()).hexdigest()

    @property
    def web_url(self) -> str:
        if self.source is None:
            return ""
        source = self.source
        return f"https://github.com/{source.repo}/tree/{source.commit}/{quote(source.path)}"

    def stored_model(self) -> Model:
        return Model.objects.get_or_create(slug=self.model_slug, defaults=self.model)[0]

    def submission_fields(self) -> dict[str, Any]:
        return {
            "model_id": self.stored_model().pk,
            "temperature": self.temperature,
            "prompt_style": self.prompt_style,
        }


@cache
def entries() -> dict[str, Entry]:
    found: dict[str, Entry] = {}
    for row in json.loads((DATA / "catalogue.json").read_text()):
        if source := row["source"]:
            source = (PinnedFolder if source.pop("is_folder") else PinnedFile)(**source)
        if first := found.get(row.pop("same_model_as", "")):
            row |= {"model": first.model, "model_slug": first.model_slug}
        else:
            row["model_slug"] = row["key"].replace(".", "-")
        found[row["key"]] = Entry(**{**row, "source": source})
    return found
