"""JSON in all its shapes: rows, an array, an object keyed by problem, or another tool's log."""

import re
from collections.abc import Iterator
from typing import Any

from evaluator.errors import BadInput
from evaluator.samples import task_ids
from evaluator.samples.formats import inspect_logs, rows
from evaluator.samples.formats.json_stream import JsonStream, Malformed, TooLarge
from evaluator.samples.formats.record import Context, Fault, Record
from evaluator.samples.streams import Text

Found = Iterator[Record | Fault]

# Keys under which an object may hold the whole run.
_WRAPPERS = (
    "samples",
    "results",
    "data",
    "rows",
    "generations",
    "completions",
    "predictions",
    "eval",
)
_START = re.compile(r'[\s\ufeff]*(?:\{|\[\s*(?:[\[\]{"]|\Z)|\Z)')
_ROW_LINE = re.compile(r'^\{"task_id":', re.MULTILINE)
EXAMPLE = '{"task_id": "HumanEval/0", "completion": "..."}'


def recognises(head: str) -> bool:
    """Also where a stray line stands above the rows, so that the message can name that line."""
    return bool(_START.match(head) or _ROW_LINE.search(head[:500]))


def read(text: Text, context: Context) -> Found:
    stream = JsonStream(text, context.limits)
    if stream.next_character() == "[":
        yield from _array(stream, context)
    elif _is_container(stream, context):
        yield from _container(stream, context)
    else:
        context.findings.format = "JSONL"
        yield from _rows(stream, context)
    if stream.next_character():
        yield Fault(stream.place, "more text follows the end of the JSON. Keep one run in a file.")


def _is_problem(key: str, context: Context) -> bool:
    return bool(task_ids.resolve(key, context.benchmark) or task_ids.x_language(key))


def _is_container(stream: JsonStream, context: Context) -> bool:
    try:
        first = stream.look()
    except TooLarge:
        return not re.match(r'\{\s*"task_id"', stream.upcoming(40))
    except Malformed:
        key = re.match(r'\{\s*"([^"]*)"', stream.upcoming(200))
        return bool(key and (_is_problem(key[1], context) or key[1] in (*_WRAPPERS, "version")))
    if not isinstance(first, dict) or rows.task_id_of(first) is not None:
        return False
    return any(
        _is_problem(key, context)
        or (rows.plain(key) in _WRAPPERS and isinstance(value, (list, dict)))
        for key, value in first.items()
    )


def _rows(stream: JsonStream, context: Context) -> Found:
    harness = _HarnessLog(context)
    while stream.next_character():
        place = stream.place
        try:
            row = stream.value()
        except Malformed as error:
            yield Fault(error.place, error.reason)
            stream.skip_to_next_row()
            continue
        stream.take(",")
        if not isinstance(row, dict):
            yield Fault(place, f"this is not a JSON object. Each line should look like {EXAMPLE}.")
            stream.skip_to_next_row()
        elif row and harness.wants(row):
            yield rows.read_row(row, place, context)


class _HarnessLog:
    """lm-evaluation-harness writes each problem's replies again for every filter."""

    def __init__(self, context: Context) -> None:
        self._findings = context.findings
        self._filter: list[object] = []

    def wants(self, row: dict[str, Any]) -> bool:
        if "resps" not in row:
            return True
        self._findings.format = "lm-evaluation-harness log"
        match row.get("arguments"):
            case {"gen_args_0": {"arg_1": {"temperature": value}}} | [
                [_, {"temperature": value}],
                *_,
            ]:
                self._findings.learn(temperature=value)
        self._filter = self._filter or [row.get("filter")]
        return row.get("filter") == self._filter[0]


def _array(stream: JsonStream, context: Context, *, may_be_inspect: bool = False) -> Found:
    findings, harness = context.findings, _HarnessLog(context)
    problems = list(context.benchmark.outline.values())
    unnamed, echo_their_prompts = 0, True
    for _ in stream.items():
        place, item = stream.place, stream.value()
        if isinstance(item, dict) and may_be_inspect and "epoch" in item:
            yield inspect_logs.read_sample(item, place, context)
        elif isinstance(item, dict):
            findings.format = findings.format or "JSON array of rows"
            if harness.wants(item):
                yield rows.read_row(item, place, context)
        elif isinstance(item, (list, str)) and (texts := rows.texts_in(item)) is not None:
            findings.format = "bigcode-evaluation-harness generations"
            if unnamed == len(problems):
                raise _miscounted(f"more than {unnamed}", context)
            problem = problems[unnamed]
            echoes = bool(problem.prompt) and all(problem.prompt.strip() in text for text in texts)
            echo_their_prompts &= echoes
            unnamed += 1
            other = (
                None
                if echoes or not problem.prompt
                else next((p for p in problems if p.prompt.strip() in texts[0][:9000]), None)
            )
            if other and other is not problem:
                yield Fault(place, f"entry {unnamed} answers {other.task_id}. Put them in order.")
            else:
                yield Record(place, problem.task_id, texts or [""])
        else:
            yield Fault(place, f"this is neither a row nor a list of replies. Write {EXAMPLE}.")
    if 0 < unnamed < len(problems) and not echo_their_prompts:
        raise _miscounted(str(unnamed), context)


def _miscounted(count: str, context: Context) -> BadInput:
    return BadInput(
        f"The list has {count} entries and no task_id, but {context.benchmark.title} has "
        f"{len(context.benchmark.outline)} problems, so their order cannot be trusted. "
        "Give one entry for each problem, or write rows with a task_id."
    )


def _container(stream: JsonStream, context: Context, *, is_inner: bool = False) -> Found:
    findings = context.findings
    for key in stream.keys():  # noqa: SIM118
        name, opener, place = rows.plain(key), stream.next_character(), stream.place
        if _is_problem(key, context) or (re.search(r"[/_]\d+$", key[-12:]) and "/" in key):
            findings.format = findings.format or "JSON object of replies"
            yield _entry(key, stream.value(), place, context)
        elif name in ("eval", "plan") and opener == "{" and _is_inspect_header(stream):
            inspect_logs.learn({name: stream.value()}, context)
        elif name in _WRAPPERS and opener == "[" and not is_inner:
            yield from _array(stream, context, may_be_inspect=True)
        elif name in _WRAPPERS and opener == "{" and not is_inner:
            yield from _container(stream, context, is_inner=True)
        elif name in ("model", "modelname") and opener == '"':
            findings.learn(model=stream.value())
        elif name == "temperature":
            findings.learn(temperature=stream.value())
        else:
            stream.skip()
    if (
        not is_inner
        and stream.next_character() == "{"
        and findings.format == "JSON object of replies"
    ):
        raise Malformed(
            stream.line, f"a second object follows. Merge them, or write rows like {EXAMPLE}."
        )


def _is_inspect_header(stream: JsonStream) -> bool:
    try:
        return bool(stream.look().keys() & {"run_id", "eval_id", "steps"})
    except TooLarge:
        return False


def _entry(key: str, value: object, place: str, context: Context) -> Record | Fault:
    listed: list[Any] = value if isinstance(value, list) else [value]
    if listed and all(isinstance(each, dict) and "role" not in each for each in listed):
        texts: list[str] = []
        for each in listed:
            record = rows.read_row({**each, "task_id": key}, place, context)
            if isinstance(record, Fault):
                return record
            texts += record.texts
        return Record(place, key, texts)
    if (found := rows.texts_in(value)) is None:
        return Fault(place, f"{key!r:.40} holds neither a reply nor a list of replies.")
    return Record(place, key, found or [""])
