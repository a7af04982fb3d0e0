"""JSON in all its shapes. It finds the rows wherever they are, and leaves their fields unread."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from evaluator.files import names
from evaluator.samples import columns, task_ids
from evaluator.samples.formats import inspect_logs, json_shapes
from evaluator.samples.formats.json_stream import JsonStream, Malformed, TooLarge
from evaluator.samples.formats.record import Context, Fault, Found, Row, Skip
from evaluator.samples.streams import Text

_START = re.compile(r'[\s\ufeff]*(?:\{|\[\s*(?:[\[\]{"]|null|\Z)|\Z)')
_ROW_LINE = re.compile(r'^\{"\w+": ?["\w].*\}\r?$|^\{"task_id":', re.MULTILINE)
EXAMPLE = '{"task_id": "HumanEval/0", "completion": "..."}'
# After this many entries with neither an id nor code, a list is taken for a log.
_LOG_ENTRIES = 200
_MAX_AROUND = 60


def recognises(head: str) -> bool:
    """Also where a stray line stands above the rows, so that the message can name that line."""
    return bool(_START.match(head) or _ROW_LINE.search(head[:500]))


def read(text: Text, context: Context) -> Found:
    return _Document(JsonStream(text, context.limits), context).rows()


@dataclass(frozen=True)
class _Setting:
    """Where in the document a value stands."""

    path: tuple[str, ...] = ()
    around: Mapping[str, Any] = field(default_factory=dict)
    depth: int = 0

    def with_fields(self, fields: Mapping[str, Any]) -> "_Setting":
        outer = {f"outer {name}": self.around[name] for name in fields if name in self.around}
        return _Setting(self.path, {**self.around, **outer, **fields}, self.depth + 1)

    def under(self, key: str) -> "_Setting":
        return replace(self, path=(*self.path, key[:60]), depth=self.depth + 1)

    def row(self, place: str, fields: Mapping[str, Any]) -> Row:
        return Row(place, fields, self.around, ".".join(self.path))


class _Document:
    def __init__(self, stream: JsonStream, context: Context) -> None:
        self._stream, self._context = stream, context
        self._benchmark, self._findings = context.benchmark, context.findings

    def rows(self) -> Found:
        stream = self._stream
        is_array, position = stream.next_character() == "[", 0
        if is_array:
            yield from self._list(_Setting())
        while opener := stream.next_character():
            place = stream.place
            if is_array:
                yield Fault(place, "more text follows the end of the JSON. Keep one run in a file.")
                return
            try:
                if opener != "{":
                    stream.look()
                    raise Malformed(
                        stream.line, f"this is not a JSON object. Write lines like {EXAMPLE}."
                    )
                setting = _Setting(around={names.POSITION: position})
                yield from self._object(setting, "JSONL")
                stream.take(",")
            except Malformed as error:
                yield Fault(error.place, error.reason)
                stream.skip_to_next_row()
            except TooLarge:
                raise self._context.limits.row_refusal(place) from None
            position += 1

    def _value(self, setting: _Setting, format_name: str) -> Found:
        """One entry of a list, or of an object that is keyed by problem."""
        stream = self._stream
        self._check(setting)
        if stream.next_character() == "{":
            yield from self._object(setting, format_name)
            return
        place = stream.place
        try:
            value = stream.look()
        except TooLarge:
            value = [{}] if stream.next_character() == "[" else stream.value()
        cells = value if isinstance(value, list) else []
        if cells and isinstance(cells[0], dict) and self._are_rows(cells):
            yield from self._list(setting)
            return
        stream.value()
        if names.KEY not in setting.around and self._starts_with_id(cells):
            self._name_format(format_name)
            yield setting.row(place, {f"column {at}": cell for at, cell in enumerate(cells, 1)})
        else:
            is_keyed = names.KEY in setting.around
            self._name_format(format_name if is_keyed else "bigcode-evaluation-harness generations")
            yield setting.with_fields({names.VALUE: value}).row(place, {})

    def _are_rows(self, items: list[Any]) -> bool:
        """A conversation is one reply, though it is a list of objects too."""
        return not columns.cells_of({"": items[:50]}).messages & {("",)}

    def _starts_with_id(self, cells: list[Any]) -> bool:
        return len(cells) > 1 and any(
            type(cell) is int or task_ids.is_explicit(cell, self._benchmark) for cell in cells[:1]
        )

    def _object(self, setting: _Setting, format_name: str) -> Found:
        stream, place = self._stream, self._stream.place
        try:
            value = stream.look()
        except TooLarge:
            yield from self._container(setting, None)
            return
        is_plain_row = self._is_plain_row(value)
        if not is_plain_row and (table := json_shapes.as_table(value, self._benchmark)):
            stream.value()
            self._name_format("JSON object of columns")
            for number, fields in enumerate(table, start=1):
                yield setting.row(f"{place}, row {number}", fields)
            for name in value.keys() - table[0].keys() - {"data"}:
                if json_shapes.holds_code(value[name]):
                    yield Skip("fields beside the rows that hold code", f'"{name:.60}"')
        elif not is_plain_row and (
            inspect_logs.is_header(value.get("eval"))
            or json_shapes.holds_rows(value, self._benchmark)
        ):
            yield from self._container(setting, value)
        elif stream.value() or names.KEY in setting.around:
            self._name_format("lm-evaluation-harness log" if "resps" in value else format_name)
            for row in [value] if is_plain_row else json_shapes.one_for_each_reply(value):
                yield setting.row(place, row)
        else:
            yield Skip("empty rows", place.lower())

    def _is_plain_row(self, value: dict[str, Any]) -> bool:
        """A quick yes for the usual row."""
        if any(isinstance(value.get(key), (str, dict)) for key in self._context.row_keys):
            return True
        return isinstance(value.get("task_id"), (str, int)) and not any(
            isinstance(inner, (list, dict)) for inner in value.values()
        )

    def _container(self, setting: _Setting, whole: dict[str, Any] | None) -> Found:
        """`whole` is None for one too large to hold. Its settings are then learnt as they come."""
        stream, start = self._stream, self._stream.place
        setting = setting.with_fields(self._settings_in(whole or {}))
        is_inspect_log = has_problems = False
        for key in stream.keys():  # noqa: SIM118
            self._check(setting)
            place, opener = stream.place, stream.next_character()
            if is_inspect_log:
                yield from self._inspect_part(key)
            elif json_shapes.is_problem_key(key, self._benchmark):
                has_problems = True
                yield from self._entry(key, setting)
            else:
                try:
                    value = stream.look()
                except TooLarge:
                    if opener not in "[{":
                        raise self._context.limits.row_refusal(place) from None
                    inner = setting.under(key)
                    yield from self._list(inner) if opener == "[" else self._container(inner, None)
                    continue
                if key == "eval" and inspect_logs.is_header(value):
                    is_inspect_log = True
                    yield from self._inspect_part(key)
                elif self._is_mistyped_entry(key, value, whole, has_problems):
                    yield from self._entry(key, setting)
                elif self._is_section(value):
                    inner = setting.under(key)
                    yield from self._list(inner) if opener == "[" else self._object(inner, "JSON")
                else:
                    if whole is None and task_ids.is_explicit(value, self._benchmark):
                        raise self._context.limits.row_refusal(start)  # It is one row after all.
                    if json_shapes.holds_code(stream.value()):
                        yield Skip("fields beside the rows that hold code", f'"{key:.60}"')
                    if whole is None and len(setting.around) < _MAX_AROUND:
                        around = {**self._settings_in({key: value}), **setting.around}
                        setting = replace(setting, around=around)

    def _entry(self, key: str, setting: _Setting) -> Found:
        return self._value(setting.with_fields({names.KEY: key}), "JSON object of replies")

    def _is_mistyped_entry(
        self, key: str, value: object, whole: dict[str, Any] | None, has_problems: bool
    ) -> bool:
        """Beside keys that name problems, one with a digit or code is meant to name one too."""
        if not has_problems and not any(
            json_shapes.is_problem_key(other, self._benchmark) for other in list(whole or ())[:50]
        ):
            return False
        if (
            isinstance(value, str)
            and not names.is_not_answer(key)
            and json_shapes.holds_code(value)
        ):
            return True
        return any(map(str.isdecimal, key[-12:])) and ("/" in key or json_shapes.holds_code(value))

    def _is_section(self, value: object) -> bool:
        if isinstance(value, dict):
            return json_shapes.holds_rows(value, self._benchmark) or bool(
                json_shapes.own_id(value, self._benchmark)[0] and json_shapes.holds_code(value)
            )
        return isinstance(value, list) and (
            json_shapes.holds_rows({"": value}, self._benchmark) or json_shapes.holds_code(value)
        )

    def _list(self, setting: _Setting) -> Found:
        stream = self._stream
        is_of_one_problem = names.KEY in setting.around and not setting.path
        may_be_log, passed_over = bool(setting.path), 0
        for position, _ in enumerate(stream.items()):
            if may_be_log and position >= _LOG_ENTRIES:
                stream.skip()
                passed_over += 1
                continue
            inner = setting.with_fields({} if is_of_one_problem else {names.POSITION: position})
            name = "JSON object of replies" if is_of_one_problem else "JSON array of rows"
            for found in self._value(inner, name):
                may_be_log = may_be_log and not self._could_be_sample(found)
                yield found
        if passed_over:
            reason = f'entries of "{".".join(setting.path)}", which starts as a log would'
            yield Skip(reason, count=passed_over)

    def _could_be_sample(self, found: object) -> bool:
        if not isinstance(found, Row):
            return True
        has_id = json_shapes.own_id(found.fields, self._benchmark)[0] > 1
        return has_id or json_shapes.holds_code(found.everything)

    def _inspect_part(self, key: str) -> Found:
        stream = self._stream
        if key == "samples" and stream.next_character() == "[":
            for _ in stream.items():
                place = stream.place
                yield inspect_logs.read_sample(stream.value(), place, self._context)
        elif key in ("eval", "plan"):
            inspect_logs.learn({key: stream.value()}, self._context)
        else:
            stream.skip()

    def _settings_in(self, fields: dict[str, Any]) -> dict[str, Any]:
        """The short values of an object that encloses rows, which hold for each of those rows."""
        own = {
            key: value
            for key, value in list(fields.items())[:_MAX_AROUND]
            if not json_shapes.is_problem_key(key, self._benchmark)
            and not isinstance(value, list)
            and not (isinstance(value, dict) and self._is_section(value))
        }
        scalars = list(columns.cells_of(own).scalars.items())[:_MAX_AROUND]
        return {columns.name_of(column): value for column, value in scalars}

    def _name_format(self, name: str) -> None:
        self._findings.format = self._findings.format or name

    def _check(self, setting: _Setting) -> None:
        self._context.meter.check()
        if setting.depth > 2 * self._context.limits.nesting:
            raise self._context.limits.refusal("nesting", self._stream.place)
