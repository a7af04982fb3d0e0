"""Walks a JSON text a value at a time, with line numbers, holding little more than one value."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from evaluator.files.decoding import Text
from evaluator.files.limits import WorkMeter
from evaluator.files.rows import EXAMPLE_ROW, Fault

_SPACES = " \t\r\n\ufeff\x1e"
_SPACE = re.compile(f"[{_SPACES}]*")
_AHEAD = 2**16
_decode = json.JSONDecoder().raw_decode


@dataclass(slots=True)
class Node:
    """A value in a JSON text, or in memory."""

    place: str
    # Where it is too large to hold, an empty list or dict stands for it, and it is not whole.
    value: Any
    is_whole: bool = True
    children_in_text: Iterator[tuple[Any, "Node"]] | None = None
    is_entered: bool = False

    def children(self) -> Iterator[tuple[Any, "Node"]]:
        """Yield each key or position, with its node, which is valid until the next."""
        self.is_entered = True
        pairs = self.value.items() if isinstance(self.value, dict) else enumerate(self.value)
        return self.children_in_text or ((key, Node(self.place, value)) for key, value in pairs)


class JsonStream:
    def __init__(self, text: Text, meter: WorkMeter) -> None:
        self._text, self._meter, self._limits = text, meter, meter.limits
        self._buffer, self._at, self._has_ended = "", 0, False
        self._line = 1
        # Of the current line, the characters that the buffer no longer holds.
        self._dropped_columns = 0

    def documents(self) -> Iterator[Node | Fault]:
        """Yield the text's one array, or else each of its objects."""
        if self._next_character() == "[":
            yield Node(self._place, [], is_whole=False, children_in_text=self._children(1))
            if self._next_character():
                yield self._fault("more text follows the end of the JSON. Keep one run in a file.")
            return
        while self._next_character():
            try:
                node, end = self._next_node(1)
                if not isinstance(node.value, dict):
                    raise self._fault(f"this is not a JSON object. Write lines like {EXAMPLE_ROW}.")
            except Fault as fault:
                yield fault.with_traceback(None)
                self._skip_to_next_row()
            else:
                yield node
                self._move_past(node, end)
                self._take(",")

    def value(self) -> Any:
        """Read the next value whole."""
        node, end = self._next_node(1)
        if not node.is_whole:
            raise self._limits.row_refusal(node.place)
        self._advance(end)
        return node.value

    def _children(self, depth: int) -> Iterator[tuple[Any, Node]]:
        if depth > 2 * self._limits.nesting:  # Half for large values, and half for those in them.
            raise self._limits.refusal("nesting", self._place)
        closer = "]" if self._next_character() == "[" else "}"
        self._advance(self._at + 1)
        position = 0
        while not self._take(closer):
            self._meter.check()
            if not self._next_character():
                raise self._fault("the file ends too soon. It may have been cut off.")
            key = position if closer == "]" else self._key()
            node, end = self._next_node(depth + 1)
            yield key, node
            self._move_past(node, end)
            if not self._take(",") and self._next_character() not in (closer, ""):
                raise self._fault(f"a comma or {closer} should come here.")
            position += 1

    def _key(self) -> str:
        if self._next_character() != '"':
            raise self._fault("a key in double quotes should come here.")
        key: str = self.value()
        if not self._take(":"):
            raise self._fault("a colon should follow the key.")
        return key

    def _next_node(self, depth: int) -> tuple[Node, int]:
        """Return the next value, left unread, and where it ends in the buffer if it is whole."""
        opener = self._next_character()
        if parsed := self._parse():
            return Node(self._place, parsed[0], True, self._children(depth)), parsed[1]
        if opener not in "[{":
            raise self._limits.row_refusal(self._place)
        return Node(self._place, [] if opener == "[" else {}, False, self._children(depth)), 0

    def _move_past(self, node: Node, end: int) -> None:
        if node.is_whole and not node.is_entered:
            self._advance(end)
        else:
            for _ in node.children():
                pass

    def _parse(self) -> tuple[Any, int] | None:
        """Return the next value and its end, or None if it is over the limit for one row."""
        while True:
            try:
                value, end = _decode(self._buffer, self._at)
                break
            except json.JSONDecodeError as error:
                ran_out = error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - 16
                if not ran_out or self._has_ended:
                    raise self._explained(error) from None
            except RecursionError:
                raise self._limits.refusal("nesting", self._place) from None
            except ValueError:
                raise self._fault("a number has thousands of digits. Remove it.") from None
            self._meter.check()
            ahead = len(self._buffer) - self._at
            if ahead >= self._limits.row_characters:
                return None
            self._fill(min(4 * ahead, self._limits.row_characters))
        openers = self._buffer.count("[", self._at, end) + self._buffer.count("{", self._at, end)
        if openers > self._limits.nesting and _nests_deeper([value], self._limits.nesting):
            raise self._limits.refusal("nesting", self._place)
        return value, end

    def _explained(self, error: json.JSONDecodeError) -> Fault:
        if self._buffer.startswith("{'", self._at):
            return self._fault("this is Python, not JSON. Write it with json.dumps.")
        # A row that stops where a value should come takes the next row for that value.
        next_row = "\n" + self._buffer[self._at : self._at + 8]
        if (again := self._buffer.find(next_row, self._at, error.pos)) >= 0:
            return self._fault("this row is cut off before its end. Fix or remove it.", again)
        # A row that lacks its end shows only at the start of the next.
        at = error.pos
        if at > self._at and self._buffer[at - 1] == "\n":
            at = len(self._buffer[:at].rstrip())
        if error.msg.startswith("Unterminated") or error.pos >= len(self._buffer):
            message = "the file ends in the middle of a value. It may have been cut off."
            return self._fault(message, at)
        reason = error.msg.removesuffix(" at").lower()
        if "control character" in reason:
            reason = "a string is cut off, or holds a raw line break or tab"
        message = f"this is not valid JSON at column {self._column(at)} ({reason})."
        return self._fault(f"{message} Fix or remove the row.", at)

    def _fault(self, message: str, at: int = 0) -> Fault:
        """Blame the current line, or the later one that holds the buffer's character `at`."""
        line = self._line + self._buffer.count("\n", self._at, at)
        return Fault(f"Line {line}", message)

    @property
    def _place(self) -> str:
        return f"Line {self._line}"

    def _column(self, at: int) -> int:
        line_break = self._buffer.rfind("\n", 0, at)
        return at - line_break if line_break >= 0 else self._dropped_columns + at + 1

    def _next_character(self) -> str:
        """Move past white space, and return the character there, or nothing at the end."""
        while True:
            if len(self._buffer) - self._at < _AHEAD:
                self._fill(_AHEAD)
            character = self._buffer[self._at : self._at + 1]
            if not character or character not in _SPACES:
                return character
            space = _SPACE.match(self._buffer, self._at)
            assert space
            self._advance(space.end())

    def _take(self, character: str) -> bool:
        is_next = self._next_character() == character
        if is_next:
            self._advance(self._at + 1)
        return is_next

    def _skip_to_next_row(self) -> None:
        while (found := self._buffer.find("\n{", self._at)) < 0 and not self._has_ended:
            self._advance(len(self._buffer) - 1)
            self._fill(_AHEAD)
        self._advance(found + 1 if found >= 0 else len(self._buffer))

    def _advance(self, to: int) -> None:
        self._line += self._buffer.count("\n", self._at, to)
        self._at = to

    def _fill(self, wanted: int) -> None:
        while not self._has_ended and (lacking := wanted - len(self._buffer) + self._at) > 0:
            more = self._text.read(max(lacking, _AHEAD))
            self._dropped_columns = self._column(self._at) - 1
            self._buffer, self._at, self._has_ended = self._buffer[self._at :] + more, 0, not more


def _nests_deeper(container: list[Any] | dict[str, Any], levels: int) -> bool:
    values = container.values() if isinstance(container, dict) else container
    nested = (value for value in values if isinstance(value, (list, dict)))
    return levels < 0 or any(_nests_deeper(value, levels - 1) for value in nested)
