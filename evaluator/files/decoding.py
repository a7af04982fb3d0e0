"""From bytes to text: UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""

import io
import json
import re
from collections.abc import Callable
from typing import Any

from evaluator.errors import BadInput

_UNDECODED = re.compile("[\udc80-\udcff]")


def decoded(content: bytes, place: str = "The file") -> str:
    """Return the text, with its line ends as they are. Raise BadInput, which names `place`."""
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeError:
        raise _not_text(place) from None


def _not_text(place: str) -> BadInput:
    return BadInput(f"{place} is not UTF-8 or UTF-16 text. Save the file as UTF-8.")


class Text:
    """Decodes a stream, and names the line of any fault. `head` is how the text starts."""

    def __init__(self, content: "io.BufferedReader[Any]") -> None:
        start = content.peek()[: 2**15]
        encoding = json.detect_encoding(start)
        self.head = start.decode(encoding, "ignore")
        errors = "surrogateescape" if encoding.startswith("utf-8") else "strict"
        self._stream = io.TextIOWrapper(content, encoding, errors, newline="")
        self._line = 1

    def read(self, count: int) -> str:
        return self._checked(self._stream.read, count)

    def readline(self, limit: int) -> str:
        return self._checked(self._stream.readline, limit)

    def _checked(self, read: Callable[[int], str], count: int) -> str:
        try:
            text = read(count)
        except UnicodeError:
            raise _not_text(f"The text after line {self._line}") from None
        if not text.isascii() and (bad := _UNDECODED.search(text)):
            line = self._line + text.count("\n", 0, bad.start())
            raise _not_text(f"Line {line}")
        self._line += text.count("\n")
        return text
