"""Takes the code out of a chat reply's fence. It is deterministic, and blind to the tests."""

import re

CLEANER_VERSION = 1
STEPS = {"fence": "Took the code out of its fence"}

_FENCED = re.compile(
    r"^[ \t]*```[^\n`]*\n(.*?)(?:^[ \t]*```[ \t\r]*$|\Z)", re.MULTILINE | re.DOTALL
)


def clean(text: str, prompt: str, entry_point: str) -> tuple[str, tuple[str, ...]]:
    """The text to put after the prompt, and the steps taken."""
    blocks: list[str] = _FENCED.findall(text)
    if not blocks:
        return text, ()
    defines = re.compile(rf"^def {re.escape(entry_point)}\b", re.MULTILINE)
    answers = [block for block in blocks if defines.search(block)]
    return (answers[-1] if answers else blocks[0]), ("fence",)
