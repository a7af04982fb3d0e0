"""Finds several runs within each source file, as under "## Run 1" and "## Run 2"."""

import re
from collections import Counter

from evaluator.cleanup import code_text
from evaluator.files import names
from evaluator.samples import contents
from evaluator.samples.choosing.questions import Unclear

# A line at the margin with a number. Its group is the text before the number.
_HEADING = re.compile(r"^(?=\S)([^\d\n(\[]{1,50})\d{1,3}\b.*", re.MULTILINE)
# In fewer files than this, what they share may be chance.
_ENOUGH_FILES = 3


def heading_of_runs(texts: list[str], choice: str) -> str:
    """Return what heads each run in the files, or nothing if each is one reply.

    Raises Unclear if their answers could be runs or a reply's drafts, and there is no choice.
    """
    texts = [text.rpartition("</think>")[2] for text in texts]
    nearly_all = max(_ENOUGH_FILES, 0.9 * len(texts))
    for heading in dict.fromkeys(_HEADING.findall("\n".join(texts[:_ENOUGH_FILES]))[:50]):
        count = sum(_most_answers(split(text, heading)) > 1 for text in texts)
        word = names.plain(heading)
        if (
            names.only_counts_repeats(f"{word}1")
            and not names.is_retry(word)
            and 2 * count >= len(texts)
        ):
            return str(heading)
        if count >= nearly_all:
            break
    else:
        heading = ""
        counts = Counter(_most_answers(re.split(r"(?m)^(?=def |```)", text)) for text in texts)
        if all(count < nearly_all for answers, count in counts.items() if answers > 1):
            return ""
    choices = {"last tries": "each file is one reply"}
    if heading:
        choices["all tries"] = "each answer is a sample"
    if choice not in choices:
        reason = 'Each file holds several answers. Runs are read as such under "# Run 1" and so on.'
        raise Unclear("select", reason, choices, "Each file holds several answers. Which count?")
    return heading if choice == "all tries" else ""


def split(text: str, heading: str) -> list[str]:
    """Return what stands under each such heading, or the whole text if it has none."""
    lines = [line for line in _HEADING.finditer(text) if line[1] == heading]
    ends = [*(line.start() for line in lines[1:]), len(text)]
    return [text[line.end() + 1 : end] for line, end in zip(lines, ends, strict=False)] or [text]


def _most_answers(parts: list[str]) -> int:
    """Count the parts that define one same function, or are bodies. Mere steps do neither."""
    functions = (
        set(contents.defined_functions(part)) or {""} for part in parts if code_text.has_code(part)
    )
    return max(Counter(name for defined in functions for name in defined).values(), default=0)
