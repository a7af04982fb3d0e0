"""Code as HTML, highlighted on the server."""

import re
from collections.abc import Sequence

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

# The lexer is slow on some inputs, and nobody reads a megabyte on a page.
_HIGHLIGHTED_CHARACTERS = 8000
SHOWN_CHARACTERS = 60_000


def as_html(
    code: str,
    *,
    language: str,
    marked_line: int | None = None,
    notes: Sequence[tuple[int, str]] = (),
) -> SafeString:
    shown = code[:SHOWN_CHARACTERS].encode(errors="backslashreplace").decode().replace("\0", "␀")
    name = language if len(shown) <= _HIGHLIGHTED_CHARACTERS else "text"
    markup = highlight(shown, get_lexer_by_name(name, stripnl=False), HtmlFormatter(nowrap=True))
    lines = markup.removesuffix("\n").split("\n")
    return mark_safe(
        "".join(
            f'<span class="line{" marked" if number == marked_line else ""}">{line}\n</span>'
            + "".join(
                f'<span class="finding">{escape(text)}</span>' for at, text in notes if at == number
            )
            for number, line in enumerate(lines, start=1)
        )
    )


def failing_line(traceback: str) -> int | None:
    numbers = re.findall(r"^line (\d{1,7})\b", traceback, re.MULTILINE)
    return int(numbers[-1]) if numbers else None
