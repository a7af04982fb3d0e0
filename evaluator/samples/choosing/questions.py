"""What the reader asks where a file can be read in two ways."""

from collections.abc import Iterable

from evaluator.errors import BadInput
from evaluator.files.names import plain
from evaluator.samples import columns
from evaluator.samples.columns import Column
from evaluator.samples.findings import Question
from evaluator.text import printable

MAX_CHOICES = 50
_TEXTS = {
    "field": ("Which field holds the answers?", "Name the answer's field"),
    "id_field": ("Which field names the problem?", "Name the id's field"),
    "select": ("Which run is to be judged?", "Choose one"),
}


class Unclear(BadInput):
    """The file can be read once the user has answered the question."""

    def __init__(self, option: str, reason: str, choices: dict[str, str], text: str = "") -> None:
        usual_text, remedy = _TEXTS[option]
        offered = dict(list(choices.items())[:MAX_CHOICES])
        self.question = Question(option, text or usual_text, offered)
        listed, separator = list(offered), ", "
        if option == "select":
            listed, separator = [f"{name} ({about})" for name, about in offered.items()], "; "
        if len(choices) > MAX_CHOICES:
            listed.append(f"and {len(choices) - MAX_CHOICES:,} more")
        flag = "--" + option.replace("_", "-")
        super().__init__(f"{reason} {remedy} ({flag}): {separator.join(listed)}.")


def which_column(option: str, reason: str, examples: dict[Column, str]) -> Unclear:
    choices = {choice_name(columns.name_of(key)): excerpt(text) for key, text in examples.items()}
    return Unclear(option, reason, choices)


def choice_name(text: str) -> str:
    """Make a name short and printable, so that it can be typed, stored and sent back."""
    return " ".join(printable(text[-100:]).split())[-100:]


def excerpt(value: object) -> str:
    text = " ".join(str(value)[:200].split())
    return printable(text if len(text) <= 70 else f"{text[:69]}…")


def quoted(chosen: Iterable[Column]) -> str:
    return " and ".join(f'"{columns.name_of(column):.60}"' for column in list(chosen)[:4])


def columns_called(name: str, known: Iterable[Column]) -> list[Column]:
    """Return the columns that a name means: as their whole path, its start, or its last key."""
    known, wanted = list(known), plain(name)
    tests = (
        lambda column: choice_name(columns.name_of(column)) == name,
        lambda column: any(plain("".join(column[:end])) == wanted for end in range(1, 9)),
        lambda column: plain(column[-1]) == wanted,
    )
    for test in tests:
        if found := list(filter(test, known)):
            return found
    return []
