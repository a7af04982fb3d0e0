"""Why a submission is held for staff, as data, and the sentence that is made from it."""

from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, Self

from django.urls import reverse

from evaluator.statistics.wording import percent

_EXAMPLES_SHOWN = 8


class FlagKind(StrEnum):
    REFERENCES = "references"
    COPY = "copy"
    STITCHED = "stitched"
    LOOKUPS = "lookups"
    UNREADABLE = "unreadable"
    UNCHECKED = "unchecked"
    # Free text from staff. Stored flags may have this kind, but the site makes no new one.
    NOTE = "note"


@dataclass(frozen=True)
class Source:
    """A listed submission in which some of the answers were found."""

    key: str
    title: str
    share: float

    @property
    def path(self) -> str:
        return reverse("submission", args=[self.key])


@dataclass(frozen=True)
class Flag:
    kind: FlagKind
    # Of the answers that were looked at, those that it is about.
    share: float | None = None
    # The one with the largest share comes first.
    sources: list[Source] = field(default_factory=list)
    # By task_id, what was seen of some of those answers.
    evidence: dict[str, str] = field(default_factory=dict)
    note: str = ""

    def __str__(self) -> str:
        """Return the sentence with the path of the original, for where no link can be."""
        if self.kind is FlagKind.COPY:
            return f"{self.sentence.removesuffix('.')}, at {self.sources[0].path}."
        return self.sentence

    @property
    def sentence(self) -> str:
        share = f"{percent(self.share or 0)}%"
        match self.kind:
            case FlagKind.REFERENCES:
                return (
                    "Most of its answers are the reference solutions, up to names, comments and "
                    "layout."
                )
            case FlagKind.COPY:
                return f"{share} of its longer answers are those of {self.sources[0].title}."
            case FlagKind.STITCHED:
                return (
                    f"Where models seldom write the same code, {share} of its passing answers are "
                    "already on the leaderboard, under other names."
                )
            case FlagKind.LOOKUPS:
                return (
                    f"{len(self.evidence)} of its answers pass the published tests, and fail on "
                    "nearly every other input."
                )
            case FlagKind.UNREADABLE:
                return (
                    f"{share} of its passing answers are too long to compare with others, or run "
                    "code that they hold as text."
                )
            case FlagKind.UNCHECKED:
                return "The site failed to compare its answers with others."
        return self.note

    @property
    def examples(self) -> list[tuple[str, str]]:
        return list(self.evidence.items())[:_EXAMPLES_SHOWN]

    def as_record(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        sources = [Source(**source) for source in record.get("sources", ())]
        return cls(**{**record, "kind": FlagKind(record["kind"]), "sources": sources})
