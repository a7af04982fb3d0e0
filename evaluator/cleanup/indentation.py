"""Moves lines left and right, leaving the insides of strings alone."""

import os
from collections.abc import Callable, Iterator

from evaluator.cleanup.syntax import mask


def margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def lines_of(code: str) -> list[tuple[str, bool]]:
    """Return each line, a long string counting as one, and whether it is more than a comment."""
    lines, start = [], 0
    for masked in mask(code).split("\n"):
        lines.append((code[start : start + len(masked)], bool(masked.strip())))
        start += len(masked) + 1
    return lines


def _with_margins(code: str, change: Callable[[str], str]) -> str:
    return "\n".join(
        change(margin(line)) + line.lstrip(" \t") if line.strip() else line
        for line, _ in lines_of(code)
    )


def shifted(code: str, indent: str = "") -> str:
    """Return the code with its common margin replaced by `indent`."""
    margins = [margin(line) for line, is_code in lines_of(code) if is_code]
    common = os.path.commonprefix(margins)  # noqa: RUF071
    return _with_margins(code, lambda old: indent + old.removeprefix(common))


def without_tabs(code: str) -> str:
    return _with_margins(code, lambda old: old.expandtabs(4))


def readings_of_body(body: str, indent: str) -> Iterator[str]:
    """Return the ways in which a function's body may have been meant, likeliest first."""
    yield body
    body = without_tabs(body)
    lines = lines_of(body)
    places = [at for at, (_, is_code) in enumerate(lines) if is_code]
    rest = [margin(lines[at][0]) for at in places[1:]]
    if rest and all(rest):
        # Whitespace is often stripped from the start of a reply, or a space added there.
        for first_margin in dict.fromkeys((min(rest), indent)):
            texts = [line for line, _ in lines]
            texts[places[0]] = first_margin + texts[places[0]].lstrip(" \t")
            yield shifted("\n".join(texts), indent)
    yield shifted(body, indent)
