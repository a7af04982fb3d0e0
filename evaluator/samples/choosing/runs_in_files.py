"""Finds several runs within each source file, as under "## Run 1" and "## Run 2"."""

import re
from collections import Counter

from evaluator.errors import BadInput
from evaluator.samples import contents, names

_NUMBERED_LINE = re.compile(r"^[^\w\n]{0,40}+([^\W\d][^\d\n]{0,30}?)[ _#-]{0,2}\d{1,3}\b.*", re.M)
# In fewer files than this, a heading that they share may be chance.
_ENOUGH_FILES = 3


def heading_of_runs(texts: list[str], place: str) -> str:
    """Returns the words that head each run in nearly all the files, or nothing.

    Raises BadInput if they hold several runs with no such headings.
    """
    headings = Counter(
        words
        for text in texts
        for words in set(_NUMBERED_LINE.findall(text)[:50])
        if not contents.has_code(words) and "=" not in words and len(split(text, words)) > 1
    )
    for words, count in headings.most_common():
        if names.only_counts_repeats(f"{words} 1") or count >= max(_ENOUGH_FILES, 0.9 * len(texts)):
            return str(words)
    repeats = Counter(
        max(Counter(contents.defined_functions(text)).values(), default=0) for text in texts
    )
    [(usual, count)] = repeats.most_common(1) or [(0, 0)]
    if usual > 2 and count >= max(_ENOUGH_FILES, 0.9 * len(texts)):
        raise BadInput(
            f"{place}: each file seems to hold {usual} runs, since it defines its function {usual} "
            'times. Put a line such as "# Run 1" above each, or give each its own file.'
        )
    return ""


def split(text: str, heading: str) -> list[str]:
    """Returns what stands under each such heading, or the whole text if it has one answer."""
    lines = [line for line in _NUMBERED_LINE.finditer(text) if line[1] == heading]
    ends = [*(line.start() for line in lines[1:]), len(text)]
    parts = [text[line.end() + 1 : end] for line, end in zip(lines, ends, strict=False)]
    return parts if sum(map(contents.has_code, parts)) > 1 else [text]
