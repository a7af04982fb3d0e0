"""The unusual ways in which a model's reply can end. Such a reply is judged like any other."""

from enum import StrEnum


class FinishReason(StrEnum):
    CUT_OFF = "cut_off"
    REFUSED = "refused"
    EMPTY = "empty"
    RECITED = "recited"

    @property
    def label(self) -> str:
        return _LABELS[self]


def finish_reason_in(finish_reason: object) -> FinishReason | None:
    """Return what a provider's or a file's `finish_reason` means, if it is unusual."""
    reason = str(finish_reason).lower()
    if reason in ("length", "max_tokens", "max_output_tokens", "model_length", "cut_off"):
        return FinishReason.CUT_OFF
    return FinishReason.REFUSED if reason in ("refusal", "refused") else None


_LABELS = {
    FinishReason.CUT_OFF: "Cut off by the token limit",
    FinishReason.REFUSED: "The model refused to answer",
    FinishReason.EMPTY: "The model gave an empty answer",
    FinishReason.RECITED: "Withheld, because the model recited published text",
}
