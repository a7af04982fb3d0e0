"""Walks a JSON text a value at a time, with line numbers, holding little more than one value."""

import json
import re
from collections.abc import Iterator
from typing import Any

from evaluator.errors import BadInput
from evaluator.files.limits import FileLimits
from evaluator.samples.streams import Text

_SPACES = " \t\r\n\ufeff\x1e"
_SPACE = re.compile(f"[{_SPACES}]*")
_AHEAD = 2**16
_decode = json.JSONDecoder().raw_decode


class Malformed(BadInput):
    def __init__(self, line: int, reason: str) -> None:
        self.place, self.reason = f"Line {line}", reason
        super().__init__(f"{self.place}: {reason}")


class TooLarge(Exception):
    """The next value does not fit in a row's allowance."""


class JsonStream:
    def __init__(self, text: Text, limits: FileLimits) -> None:
        self._text = text
        self._limits = limits
        self._buffer, self._at, self._is_whole = "", 0, False
        self.line = 1
        # Of the current line, the characters that the buffer no longer holds.
        self._dropped_columns = 0
        # The next value and its end, once it has been looked at.
        self._parsed: tuple[Any, int] | None = None

    @property
    def place(self) -> str:
        return f"Line {self.line}"

    def next_character(self) -> str:
        """Skips white space. Empty at the end."""
        while True:
            if len(self._buffer) - self._at < _AHEAD:
                self._fill(_AHEAD)
            if (character := self._buffer[self._at : self._at + 1]) not in _SPACES:
                return character
            space = _SPACE.match(self._buffer, self._at)
            self._advance(space.end() if space else self._at)
            if self._at < len(self._buffer) or self._is_whole:
                return self._buffer[self._at : self._at + 1]

    def take(self, character: str) -> bool:
        if found := self.next_character() == character:
            self._advance(self._at + 1)
        return found

    def look(self) -> Any:
        """The next value, left unread. Raises TooLarge."""
        return self._parse()[0]

    def value(self) -> Any:
        try:
            value, end = self._parse()
        except TooLarge:
            raise self._limits.row_refusal(self.place) from None
        self._advance(end)
        return value

    def items(self) -> Iterator[None]:
        """Stops before each item of an array, which the caller must then read."""
        return self._within("[", "]")

    def keys(self) -> Iterator[str]:
        """Stops before each value of an object, which the caller must then read."""
        for _ in self._within("{", "}"):
            if self.next_character() != '"':
                raise Malformed(self.line, "a key in double quotes should come here.")
            key = self.value()
            if not self.take(":"):
                raise Malformed(self.line, "a colon should follow the key.")
            self.next_character()
            yield key

    def skip(self, depth: int = 1) -> None:
        """Passes a value of any size."""
        if depth > self._limits.nesting:
            raise self._limits.refusal("nesting", self.place)
        try:
            self._advance(self._parse()[1])
        except TooLarge:
            opener = self.next_character()
            if opener not in "[{":
                raise self._limits.row_refusal(self.place) from None
            for _ in self.items() if opener == "[" else self.keys():
                self.skip(depth + 1)

    def skip_to_next_row(self) -> None:
        """After a fault: on to the next line that starts an object."""
        while (found := self._buffer.find("\n{", self._at)) < 0 and not self._is_whole:
            self._advance(len(self._buffer) - 1)
            self._fill(_AHEAD)
        self._advance(found + 1 if found >= 0 else len(self._buffer))

    def _within(self, opener: str, closer: str) -> Iterator[None]:
        self.take(opener)
        while not self.take(closer):
            self._text.meter.check()
            if not self.next_character():
                raise Malformed(self.line, "the file ends too soon. It may have been cut off.")
            yield
            if not self.take(",") and self.next_character() not in (closer, ""):
                raise Malformed(self.line, f"a comma or {closer} should come here.")

    def _parse(self) -> tuple[Any, int]:
        if self._parsed is None:
            self._parsed = self._parse_afresh()
        return self._parsed

    def _parse_afresh(self) -> tuple[Any, int]:
        self.next_character()
        while True:
            ahead = len(self._buffer) - self._at
            try:
                value, end = _decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                ran_out = error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - 16
                if not ran_out or self._is_whole:
                    raise self._malformed(error) from None
                self._text.meter.check()
                if ahead >= self._limits.row_characters:
                    raise TooLarge from None
                self._fill(min(4 * ahead, self._limits.row_characters))
            except RecursionError:
                raise self._limits.refusal("nesting", self.place) from None
            except ValueError:
                raise Malformed(self.line, "a number has thousands of digits. Remove it.") from None
            else:
                self._check_nesting(value, end)
                return value, end

    def _malformed(self, error: json.JSONDecodeError) -> Malformed:
        if self._buffer.startswith("{'", self._at):
            return Malformed(self.line, "this is Python, not JSON. Write it with json.dumps.")
        # A row that stops where a value should come takes the next row for that value.
        next_row = "\n" + self._buffer[self._at : self._at + 8]
        if (again := self._buffer.find(next_row, self._at, error.pos)) >= 0:
            line = self.line + self._buffer.count("\n", self._at, again)
            return Malformed(line, "this row is cut off before its end. Fix or remove it.")
        # A row that lacks its end shows only at the start of the next.
        at = error.pos
        if at > self._at and self._buffer[at - 1] == "\n":
            at = len(self._buffer[:at].rstrip())
        line = self.line + self._buffer.count("\n", self._at, at)
        if error.msg.startswith("Unterminated") or error.pos >= len(self._buffer):
            return Malformed(
                line, "the file ends in the middle of a value. It may have been cut off."
            )
        line_break = self._buffer.rfind("\n", 0, at)
        column = at - line_break + (self._dropped_columns if line_break < 0 else 0)
        reason = error.msg.removesuffix(" at").lower()
        if "control character" in reason:
            reason = "a string is cut off, or holds a raw line break or tab"
        return Malformed(
            line, f"this is not valid JSON at column {column} ({reason}). Fix or remove the row."
        )

    def _check_nesting(self, value: object, end: int) -> None:
        openers = self._buffer.count("[", self._at, end) + self._buffer.count("{", self._at, end)
        if openers <= self._limits.nesting:
            return
        level: list[Any] = [value]
        for _ in range(self._limits.nesting + 1):
            nested = (each for each in level if isinstance(each, (list, dict)))
            level = [
                inner
                for each in nested
                for inner in (each.values() if isinstance(each, dict) else each)
            ]
            if not level:
                return
        raise self._limits.refusal("nesting", self.place)

    def _advance(self, to: int) -> None:
        if to != self._at:
            self.line += self._buffer.count("\n", self._at, to)
            self._at, self._parsed = to, None

    def _fill(self, wanted: int) -> None:
        while not self._is_whole and (lacking := wanted - len(self._buffer) + self._at) > 0:
            more = self._text.read(max(lacking, _AHEAD))
            if (line_break := self._buffer.rfind("\n", 0, self._at)) >= 0:
                self._dropped_columns = 0
            self._dropped_columns += self._at - line_break - 1
            self._parsed = None
            self._buffer, self._at, self._is_whole = self._buffer[self._at :] + more, 0, not more
