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


_LABELS = {
    Ending.CUT_OFF: "Cut off by the token limit",
    Ending.REFUSED: "The model refused to answer",
    Ending.EMPTY: "The model gave an empty answer",
    Ending.RECITED: "Withheld, because the model recited published text",
}
