"""A row's columns. A column is a path of keys, which passes through any lists on its way."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from evaluator.cleanup import code_text
from evaluator.files.names import NO_HINT, answer_rank, is_label, plain
from evaluator.samples import replies

Column = tuple[str, ...]

_MAX_COLUMNS, _MAX_DEPTH, _TEXTS_KEPT = 300, 8, 3
_ABSENT = object()
_OTHER_TURNS = "the model's other turns in conversations, beside its last with code"
_VERDICTS = 'texts such as "pass" after a reply, which were taken for verdicts on it'
_VERDICT = re.compile(r"(?:passed|failed|pass|fail|timed out|timeout|correct|wrong)(?::.*)?", re.I)


def name_of(column: Column) -> str:
    return ".".join(column)


def last_key(column: Column) -> str:
    """Return "model" for a column such as ("config", "model") or ("config.model",)."""
    return column[-1].rpartition(".")[2]


def _as_list(value: object) -> object:
    """Return an object that is keyed "0", "1" and so on as a list, and anything else as it is."""
    if isinstance(value, dict) and value and all(key.isdecimal() for key in value):
        return list(value.values())
    return value


def _without_verdict(items: list[Any]) -> list[Any]:
    """Drop what another tool said of a reply, as in [reply, {"result": "passed"}]."""
    if not items or not isinstance(items[0], str):
        return items
    if len(items) == 2 and isinstance(items[1], str) and _VERDICT.fullmatch(items[1][:200]):
        return items[:1]
    return [item for item in items if item is None or _could_be_reply(item)]


def _could_be_reply(item: object) -> bool:
    if isinstance(item, dict):
        return any(answer_rank(key) < NO_HINT and isinstance(item[key], str) for key in item)
    return isinstance(item, (str, list))


class Cells:
    """A row laid flat, for choosing among its columns."""

    def __init__(self, fields: dict[str, Any]) -> None:
        # Short values that stand outside any list, as an id or a label does.
        self.scalars: dict[Column, str | int | float] = {}
        # The first few texts of each column. A null gives the column and no text.
        self.texts: dict[Column, list[str]] = {}
        # Columns that hold a model's messages, as a provider gives them.
        self.messages: set[Column] = set()
        self.add(fields)

    def add(self, value: Any, column: Column = (), *, is_in_list: bool = False) -> None:
        if len(self.texts) + len(self.scalars) > _MAX_COLUMNS or len(column) > _MAX_DEPTH:
            return
        if column and (turns := replies.model_turns(value)) is not None:
            if turns:
                self.messages.add(column)
                self._add_text(column, replies.answer_among(turns))
            if isinstance(value, dict) and isinstance(value.get("model"), str):
                self.add(value["model"], (*column, "model"), is_in_list=is_in_list)
            return
        value = _as_list(value) if column else value
        if isinstance(value, dict):
            for key, inner in list(value.items())[:_MAX_COLUMNS]:
                self.add(inner, (*column, key), is_in_list=is_in_list)
        elif isinstance(value, list):
            for item in _without_verdict(value[:_TEXTS_KEPT]) or [None]:
                self.add(item, column, is_in_list=True)
        elif value is None:
            self.texts.setdefault(column, [])
        else:
            if isinstance(value, str):
                self._add_text(column, value)
            if not is_in_list and is_label(column[-1], value):
                self.scalars[column] = value

    def _add_text(self, column: Column, text: str) -> None:
        texts = self.texts.setdefault(column, [])
        if len(texts) < _TEXTS_KEPT:
            texts.append(text)


def holds_code(value: object) -> bool:
    """Whether there is code anywhere in the value."""
    texts = Cells({"": value}).texts.values()
    return any(code_text.has_code(code_text.clipped(text)) for column in texts for text in column)


def _field(fields: Mapping[str, Any], key: str) -> Any:
    if key in fields:
        return fields[key]
    return next((value for name, value in fields.items() if plain(name) == plain(key)), _ABSENT)


def value_at(fields: Mapping[str, Any], column: Column) -> Any:
    """Return the value in a column that passes through no list, or None if the row lacks it."""
    value: Any = fields
    for key in column:
        value = _field(value, key) if isinstance(value, dict) else None
    return None if value is _ABSENT else value


@dataclass
class Replies:
    """All that one row holds in one column."""

    # None stands for a null.
    texts: list[str | None] = field(default_factory=list)
    # Why each of the requests that failed did so.
    failures: list[str] = field(default_factory=list)
    has_other_type: bool = False
    # By reason, how many texts beside the replies were taken for no samples.
    left_out: dict[str, int] = field(default_factory=lambda: defaultdict(int))

    @property
    def is_absent(self) -> bool:
        return not (self.texts or self.failures or self.has_other_type)

    def add(self, value: Any, rest: Column, *, is_in_list: bool = False) -> None:
        if value is None or (isinstance(value, str) and not rest):
            self.texts.append(value)
        elif not rest and (turns := replies.model_turns(value)) is not None:
            if replies.is_conversation(value) and len(turns) > 1:
                self.left_out[_OTHER_TURNS] += len(turns) - 1
                turns = [replies.answer_among(turns)]
            self.texts += turns or [None]
        elif isinstance(items := _as_list(value), list):
            kept = _without_verdict(items)
            if len(items) == 2 and len(kept) == 1 and isinstance(items[1], str):
                self.left_out[_VERDICTS] += 1
            for item in kept or [None]:
                self.add(item, rest, is_in_list=bool(items))
        elif isinstance(value, dict) and rest:
            self._add_field(value, rest, is_in_list=is_in_list)
        elif is_in_list and isinstance(value, dict) and _could_be_reply(value):
            self.add(value[min(value, key=answer_rank)], ())
        elif not rest:
            self.has_other_type = True

    def _add_field(self, fields: dict[str, Any], rest: Column, *, is_in_list: bool) -> None:
        inner = _field(fields, rest[0])
        if is_in_list and (inner is _ABSENT or not inner):
            if failure := replies.request_failure(fields, has_blank_reply=inner == ""):
                self.failures.append(failure)
            elif inner is _ABSENT and _could_be_reply(fields) and len(rest) == 1:
                self.add(fields[min(fields, key=answer_rank)], ())
            else:
                self.texts.append("")
        elif inner is not _ABSENT:
            self.add(inner, rest[1:])


def replies_at(fields: Mapping[str, Any], column: Column) -> Replies:
    found = Replies()
    if (value := _field(fields, column[0])) is not _ABSENT:
        found.add(value, column[1:])
    return found


def first_texts(fields: Mapping[str, Any], wanted: list[Column]) -> list[str]:
    return [text for column in wanted for text in replies_at(fields, column).texts[:1] if text]
