"""Finds the problem and the answers in a row, whatever its columns are called."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from evaluator.samples.formats.record import Context, Fault, Record

ID_COLUMNS = ("taskid", "problemid", "questionid", "qid", "id", "task", "problem", "docid")
# The first group that a row has is used. So a raw reply is preferred to another tool's extract.
_ANSWER_COLUMNS = (
    ("responses", "resps", "response", "reply", "replies", "rawresponse", "rawreply",
     "rawcompletion", "rawgeneration", "generationraw", "rawoutput", "rawsolution"),
    ("completion", "solution", "generation", "completions", "solutions", "generations"),
    ("output", "outputs", "prediction", "predictions", "samples", "code", "sourcecodes",
     "filteredresps", "generatedtext", "modeloutput"),
    ("answer", "text", "content"),
)  # fmt: skip
ANSWER_NAMES = frozenset(name for group in _ANSWER_COLUMNS for name in group)
_NEVER_ANSWERS = {
    *ID_COLUMNS,
    *("canonicalsolution", "test", "tests", "prompt", "entrypoint", "target", "result", "passed"),
}
_PART_TYPES = ("text", "output_text", "thinking", "reasoning", "redacted_thinking")
_MAX_CHOICES = 20


@lru_cache(maxsize=1024)
def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def plain(name: str) -> str:
    """`Task ID`, `taskId` and `task_id` are one column."""
    return _plain(name[:100])


def task_id_of(row: Mapping[str, Any]) -> object:
    columns = {plain(name): value for name, value in row.items()}
    if isinstance(document := columns.get("doc"), dict) and "task_id" in document:
        return document["task_id"]
    return next((columns[name] for name in ID_COLUMNS if columns.get(name) not in (None, "")), None)


def texts_in(value: object) -> list[str] | None:
    """One reply, or a list of them at any depth. None if it is neither."""
    if value is None or isinstance(value, str):
        return [value or ""]
    if isinstance(value, dict):
        names = {plain(name): name for name in value}
        inner = next((names[n] for group in _ANSWER_COLUMNS for n in group if n in names), None)
        return None if inner is None else texts_in(value[inner])
    if not isinstance(value, list):
        return None
    if value and all(isinstance(each, dict) and "role" in each for each in value):
        replies = [each for each in value if each["role"] in ("assistant", "model")]
        return texts_in(replies[-1] if replies else None)  # A conversation, not several samples.
    if value and all(isinstance(each, dict) and each.get("type") in _PART_TYPES for each in value):
        return ["".join(each["text"] for each in value if isinstance(each.get("text"), str))]
    if value and isinstance(value[0], str):
        # Such as [reply, {"result": "passed"}]. What another tool said of a reply is ignored.
        return [each or "" for each in value if each is None or isinstance(each, str)]
    groups = [texts_in(each) for each in value]
    return None if None in groups else [text for group in groups for text in group or ()]


def read_row(row: Mapping[str, Any], place: str, context: Context) -> Record | Fault:
    task_id = task_id_of(row)
    if task_id is None:
        example = next(iter(context.benchmark.outline))
        return Fault(place, f'there is no "task_id". Add one, such as "{example}".')
    if isinstance(task_id, (dict, list)):
        return Fault(place, 'this holds whole columns. Write rows, as `orient="records"` does.')
    names = {plain(name): name for name in row}
    column = _answer_column(row, names, context)
    if isinstance(column, Fault):
        return Fault(place, column.message)
    texts = texts_in(row[column])
    if texts is None:
        return Fault(
            place, f'"{column:.40}" is not text, nor a list of texts. Put the reply there.'
        )
    findings = context.findings
    findings.field = findings.field or column
    model = next((row[names[n]] for n in ("model", "modelname", "modelid") if n in names), None)
    findings.learn(model, row.get(names.get("temperature", "")), row.get("prompt_style"))
    return Record(place, task_id, texts or [""], row)


def _answer_column(row: Mapping[str, Any], names: dict[str, str], context: Context) -> str | Fault:
    if context.field:
        if column := context.field if context.field in row else names.get(plain(context.field)):
            return column
        return _unclear(row, f'there is no "{context.field:.40}".', context)
    blank = None
    for group in _ANSWER_COLUMNS:
        present = [name for name in row if plain(name) in group]
        filled = [name for name in present if row[name] is not None]
        if any(row[name] != row[filled[0]] for name in filled[1:]):
            both = " and ".join(f'"{name:.40}"' for name in filled[:4])
            return _unclear(row, f"{both} could each be the answer.", context)
        if filled:
            return filled[0]
        blank = blank or next(iter(present), None)
        if blank and group is not _ANSWER_COLUMNS[0]:
            break  # A null completion is an empty reply, whatever vaguer columns hold.
    return blank or _unclear(row, 'there is no "completion" or "solution".', context)


def _unclear(row: Mapping[str, Any], reason: str, context: Context) -> Fault:
    choices = [
        name
        for name, value in row.items()
        if plain(name) not in _NEVER_ANSWERS and value and texts_in(value)
        if len(name) <= 100 and name.isprintable()
    ][:_MAX_CHOICES]
    if not choices:
        return Fault("", f'{reason} Put the model\'s answer in "completion".')
    context.findings.field_choices = context.findings.field_choices or choices
    return Fault("", f"{reason} Name the answer's field (--field): {', '.join(choices)}.")
