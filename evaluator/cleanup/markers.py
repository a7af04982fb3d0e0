"""Splits code from the markers around it, which are known by their form and not by name."""

import keyword
import re
from itertools import islice

from evaluator.cleanup import code_text
from evaluator.cleanup.syntax import without_strings

_MAX_MARKERS = 200
_NAME, _SYMBOL = r"[^\W\d][\w:.▁-]{0,40}+", r"[^\w\s\x00-\x7f]"
_MARKER = re.compile(
    rf"""(?P<comment>(?<=[ \t])\#[ ][^\n]*)
    # A name between signs, such as [DONE], [/final] or @@END@@. These could also be code.
    | (?:(?P<run>(?P<sign>[<\[{{|@$%=~*\#!?^&+])(?P=sign){{1,7}}+)/?|[\[{{][/|]|{_SYMBOL}/?
        |\[(?=[A-Z_ ]{{3,40}}\])|(?<=\w)<(?=\w+>\w))
      (?P<name>{_NAME})(?:[ ]{_NAME}){{0,4}}+(?:(?P=run)|\|?[>\]}}]{{1,3}}+|{_SYMBOL})
    # A tag, such as <turn|> or </mm:think>.
    | <[|\uff5c/!?-]{{0,3}}{_NAME}(?:[ ]\w++="++)*+[|\uff5c/?-]{{0,3}}>
    # A line of words alone, above indented code.
    | ^(?!(?:{"|".join(keyword.kwlist)}|match)\b|.*[ ][ ])
      [^\s\#"@()\[\]{{}}=][^\n(\[{{=<]*+$(?=\n++[ \t])
    # Anything that stands before a function's header on the same line.
    | (?:^(?![\s\#]|["']def)[^\n`]{{1,200}}?(?<!async[ ])(?<![\w`])|(?<=\w)[^\w\s"'`]{{1,9}})
      (?=def[ ]\w{{1,99}}+\([^\n]{{0,300}}:)""",
    re.VERBOSE | re.MULTILINE,
)
# With braces, angle brackets are code too, unless they hold a slash or a bar or start a statement.
_MARKER_AMONG_BRACES = re.compile(
    rf"<[/|]{_NAME}\|?>|<{_NAME}\|>"
    rf"|(?<![^\n;}}>\]])(?:<{_NAME}(?:[ ][^<>\n]*)?>|\[/?[A-Z_ ]{{3,40}}\])"
)
_LINE_OF_CODE = re.compile(r"^(?:[ \t]|def |import |from |\w+ =).*\n?", re.MULTILINE)


def without_markers(text: str) -> str:
    """Replace each marker with a line break, in a language with braces."""
    markers = islice(_MARKER_AMONG_BRACES.finditer(without_strings(text)), _MAX_MARKERS)
    for found in reversed(list(markers)):
        text = f"{text[: found.start()]}\n{text[found.end() :]}"
    return text


def split_at_markers(text: str, known_names: frozenset[str]) -> list[str]:
    """Return Python in parts. Each marker is a part of its own."""
    code = without_strings(text)
    # `table[SIZE]` and `a**b**c` are no markers, since the code or the prompt has those names.
    names = known_names | code_text.words_in("".join(_LINE_OF_CODE.findall(_MARKER.sub("", code))))
    parts, start = [], 0
    for found in islice(_MARKER.finditer(code), _MAX_MARKERS):
        if not found["comment"] and found["name"] not in names:
            parts += [text[start : found.start()], found[0]]
            start = found.end()
    return [*parts, text[start:]]
