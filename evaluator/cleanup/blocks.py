"""Splits a reply into fenced blocks and the loose text between them."""

import re
from dataclasses import dataclass
from itertools import islice

from evaluator.cleanup.indentation import margin

_MAX_FENCES = 5000
_PYTHON = r"(?:i?python|py)[\d.]*"
_FENCE = re.compile(
    rf"`{{3,}}+|~{{3,}}+|'''(?={_PYTHON}[ \t]*\n)|(?<=\n)'''(?=\s*+\Z)", re.IGNORECASE
)
# What may follow an opening fence on its line, and is not code.
_INFO = re.compile(
    rf"[ \t]*+(?:\{{?\.?(?P<python>{_PYTHON})\b"
    r"(?:[ \t]+(?=def |from |import |return )|[^\n]{0,200}+\n?)"
    r"|(?P<other>[\w+#.-]{0,30}+)[ \t]*+(?:\n|\Z))",
    re.IGNORECASE,
)
_LINE_PREFIX = 300
_LABELS = (
    "python py cpp c++ c go golang java js javascript typescript ts rust csharp c# ruby kotlin"
)
LANGUAGE_LABELS = frozenset(_LABELS.split())


@dataclass(frozen=True, slots=True)
class Block:
    text: str
    is_fenced: bool
    is_closed: bool = True
    # The language that its fence names, in lower case.
    label: str = ""


def split_blocks(reply: str) -> list[Block]:
    """Split a reply at its fences. The first block is never fenced, and may be blank."""
    blocks = []
    start, opener, indent, label = 0, "", "", ""
    counted = quotes = 0
    for found in islice(_FENCE.finditer(reply), _MAX_FENCES):
        if found.start() < start:
            continue
        before = reply[max(start, found.start() - _LINE_PREFIX) : found.start()].rpartition("\n")[2]
        after = reply[found.end() : found.end() + _LINE_PREFIX].partition("\n")[0]
        info = _INFO.match(reply, found.end())
        if opener:
            quotes += reply.count('"""', counted, found.start())
            counted = found.start()
            in_docstring = quotes % 2 and len(margin(before)) > len(indent)
            if in_docstring or not _ends_block(found[0], opener, before, after):
                continue
            text = _unindented(reply[start : found.start()], indent)
            blocks.append(Block(text, True, label=label))
            start, opener = found.end(), ""
            # A labelled fence never closes anything: the last one must have been left open.
            if not (info and (info["python"] or (info["other"] or "").lower() in LANGUAGE_LABELS)):
                continue
        elif _is_quoted(before) or not (info or not before.strip() or found[0] in after):
            continue
        else:
            blocks.append(Block(reply[start : found.start()], False))
        opener, indent = found[0], before if not before.strip(" \t>") else ""
        label = (info["python"] or info["other"]).lower() if info else ""
        start = counted = info.end() if info else found.end()
        quotes = 0
    if opener:
        blocks.append(Block(_unindented(reply[start:], indent), True, False, label))
    else:
        blocks.append(Block(reply[start:], False))
    return blocks


def _ends_block(fence: str, opener: str, before: str, after: str) -> bool:
    is_in_comment = before.strip(" \t>") and after.strip() and "#" in before
    return fence.startswith(opener) and not (_is_quoted(before) or is_in_comment)


def _is_quoted(before: str) -> bool:
    """Whether a string opened earlier on this line. An apostrophe within a word opens none."""
    unpaired = re.sub(r"""(?<=\w\w)'(?=\w)|(?<=I)'|"[^"]*"|'[^']*'""", "", before)
    return '"' in unpaired or "'" in unpaired or unpaired.endswith("`")


def _unindented(text: str, indent: str) -> str:
    """Remove the prefix that each line of a fence has inside a list or a quotation."""
    if not indent:
        return text
    if ">" in indent:
        return re.sub(r"^[ \t]*+>[ ]?", "", text, count=20_000, flags=re.MULTILINE)
    lines = text.split("\n")
    if all(line.startswith(indent) or not line.strip() for line in lines):
        return "\n".join(line.removeprefix(indent) for line in lines)
    return text
