"""Finds several runs within each source file, as under "## Run 1" and "## Run 2"."""

import re
from collections import Counter
from itertools import chain

from evaluator.errors import BadInput
from evaluator.samples import contents, names

_NUMBERED_LINE = re.compile(
    r"^(?!\s)[^\w\n]{0,40}+([^\W\d][^\d\n]{0,30}?)[ _#-]{0,2}\d{1,3}\b.*", re.M
)
# In fewer files than this, a heading that they share may be chance.
_ENOUGH_FILES = 3


def heading_of_runs(texts: list[str], place: str) -> str:
    """Returns the words that head each run in nearly all the files, or nothing.

    Raises BadInput if they hold several runs with no such headings.
    """
    nearly_all = max(_ENOUGH_FILES, 0.9 * len(texts))
    for words in dict.fromkeys(_NUMBERED_LINE.findall("\n".join(texts[:_ENOUGH_FILES]))[:50]):
        count = sum(len(split(text, words)) > 1 for text in texts)
        if count >= (len(texts) / 2 if names.only_counts_repeats(f"{words} 1") else nearly_all):
            return str(words)
    definitions = (Counter(contents.defined_functions(text)) for text in texts)
    repeats = Counter(max(counts.values(), default=0) for counts in definitions)
    [(usual, count)] = repeats.most_common(1) or [(0, 0)]
    if usual > 2 and count >= nearly_all:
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
    # Each run defines the same function, or is a body. The steps of one answer do neither.
    functions = [
        set(contents.defined_functions(part)) or {""} for part in filter(contents.has_code, parts)
    ]
    is_repeated = max(Counter(chain(*functions)).values(), default=0) > 1
    return parts if is_repeated and not re.search("[=(]|return", heading) else [text]
