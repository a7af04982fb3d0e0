"""The unusual ways in which a model's reply can end. Such a reply is judged like any other."""

from enum import StrEnum


class Ending(StrEnum):
    CUT_OFF = "cut_off"
    REFUSED = "refused"
    EMPTY = "empty"
    RECITED = "recited"

    @property
    def label(self) -> str:
        return _LABELS[self]


def stated_ending(finish_reason: object) -> Ending | None:
    """From a provider's or a file's `finish_reason`."""
    reason = str(finish_reason).lower()
    if reason in ("length", "max_tokens", "max_output_tokens", "model_length", Ending.CUT_OFF):
        return Ending.CUT_OFF
    return Ending.REFUSED if reason in ("refusal", Ending.REFUSED) else None


_LABELS = {
    Ending.CUT_OFF: "Cut off by the token limit",
    Ending.REFUSED: "The model refused to answer",
    Ending.EMPTY: "The model gave an empty answer",
    Ending.RECITED: "Withheld, because the model recited published text",
}
