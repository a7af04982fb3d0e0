"""JSON in all its shapes. It finds the rows wherever they are, and leaves their fields unread."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from evaluator.files import inspect_logs, names, shapes
from evaluator.files.json_stream import Node
from evaluator.files.rows import Context, Fault, Found, Row, Skip

_START = re.compile(r'[\s\ufeff]*(?:\{|\[\s*(?:[\[\]{"]|null|\Z)|\Z)')
_ROW_LINE = re.compile(r'^\{"\w+": ?["\w].*\}\r?$|^\{"task_id":', re.MULTILINE)
_KEYED_FORMAT, _CODE_BESIDE = "JSON object of replies", "fields beside the rows that hold code"


def recognises(head: str) -> bool:
    """Whether it is JSON, even below a stray line, so that the message can name that line."""
    return bool(_START.match(head) or _ROW_LINE.search(head[:500]))


def read(documents: Iterable[Node | Fault], context: Context) -> Found:
    for position, node in enumerate(documents):
        if isinstance(node, Fault):
            yield node
        elif isinstance(node.value, list):
            yield from _Scope(context, {}).read_list(node)
        else:
            yield from _Scope(context, {names.POSITION: position}).read_object(node, "JSONL")


@dataclass(slots=True)
class _Scope:
    """A place in the document, with what is said around the rows that are found there."""

    context: Context
    around: Mapping[str, Any]
    section: str = ""

    def read_object(self, node: Node, format_name: str) -> Found:
        """Read one row, a table of columns, or an object that has rows inside."""
        value, clues = node.value, self.context.clues
        is_inspect_log = inspect_logs.is_header(value.get("eval"))
        if shapes.is_plain_row(value, clues):
            yield self._row(node.place, value, format_name)
        elif table := shapes.as_table(value, clues):
            for number, fields in enumerate(table, start=1):
                yield self._row(f"{node.place}, row {number}", fields, "JSON object of columns")
            for name in sorted(value.keys() - table[0].keys() - {"data"}):
                if clues.holds_code(value[name]):
                    yield Skip(_CODE_BESIDE, f'"{name:.60}"')
        elif not node.is_whole or is_inspect_log or shapes.holds_rows(value, clues):
            yield from self._read_fields(node)
        elif value or names.KEY in self.around:
            for reply in shapes.one_for_each_reply(value, clues):
                yield self._row(node.place, reply, format_name)
        else:
            yield Skip("empty rows", node.place.lower())

    def read_list(self, node: Node) -> Found:
        is_of_one_problem = names.KEY in self.around and not self.section
        format_name = _KEYED_FORMAT if is_of_one_problem else "JSON array of rows"
        for position, item in node.children():
            scope = self if is_of_one_problem else self._with({names.POSITION: position})
            yield from scope._read_entry(item, format_name)

    def _read_entry(self, node: Node, format_name: str) -> Found:
        """Read one item of a list, or what an object has under a problem's id."""
        value, clues, is_keyed = node.value, self.context.clues, names.KEY in self.around
        if isinstance(value, dict):
            yield from self.read_object(node, format_name)
        elif not node.is_whole or shapes.is_list_of_rows(value, clues):
            yield from self.read_list(node)
        elif not is_keyed and shapes.is_list_of_cells(value, clues):
            fields = {f"column {number}": cell for number, cell in enumerate(value, start=1)}
            yield self._row(node.place, fields, format_name)
        else:
            format_name = format_name if is_keyed else "bigcode-evaluation-harness generations"
            yield self._with({names.VALUE: value})._row(node.place, {}, format_name)

    def _read_fields(self, node: Node) -> Found:
        """Read an object whose fields are problems' entries, sections of rows, or settings."""
        clues, children = self.context.clues, node.children()
        scope = self._with(shapes.settings_in(node.value, clues))
        has_problems = any(shapes.is_problem_key(key, clues) for key in islice(node.value, 50))
        for key, child in children:
            value, is_problem = child.value, shapes.is_problem_key(key, clues)
            has_problems = has_problems or is_problem
            if key == "eval" and inspect_logs.is_header(value):
                yield from inspect_logs.read_json(value, children, self.context)
            elif is_problem or (has_problems and shapes.is_mistyped_entry(key, value, clues)):
                yield from scope._with({names.KEY: key})._read_entry(child, _KEYED_FORMAT)
            elif not child.is_whole or shapes.is_section(value, clues):
                yield from scope._read_section(key, child)
            elif not node.is_whole and clues.is_id(value):  # It is one row after all.
                raise self.context.limits.row_refusal(node.place)
            else:
                if clues.holds_code(value):
                    yield Skip(_CODE_BESIDE, f'"{key:.60}"')
                # The settings of an object that is too large to hold are learnt as they come.
                if not node.is_whole and len(scope.around) < shapes.MAX_SETTINGS:
                    scope.around = {**shapes.settings_in({key: value}, clues), **scope.around}

    def _read_section(self, key: str, node: Node) -> Found:
        section = f"{self.section}.{key:.60}" if self.section else key[:60]
        scope = _Scope(self.context, self.around, section)
        if isinstance(node.value, list):
            return scope.read_list(node)
        return scope.read_object(node, "JSON")

    def _with(self, fields: Mapping[str, Any]) -> "_Scope":
        outer = {f"outer {name}": self.around[name] for name in fields if name in self.around}
        return _Scope(self.context, {**self.around, **outer, **fields}, self.section)

    def _row(self, place: str, fields: Mapping[str, Any], format_name: str) -> Row:
        if not self.context.format:
            self.context.format = "lm-evaluation-harness log" if "resps" in fields else format_name
        return Row(place, fields, self.around, self.section)
