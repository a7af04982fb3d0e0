"""Code that is written in another notation: JSON, a console session, a diff, HTML or Markdown."""

import html
import json
import re

from evaluator.samples.cleanup.syntax import parses

_MAX_CHARACTERS = 20_000
_JSON_KEYS = ("code", "completion", "solution", "answer")
_SIGNS = re.compile(r"^(?:>>> def |\+\s)|&[gl]t;|\\_", re.MULTILINE)


def as_plain_code(text: str) -> str:
    if len(text) > _MAX_CHARACTERS:
        return text
    if text.lstrip().startswith("{"):
        return _from_json(text)
    if not _SIGNS.search(text) or parses(text):
        return text
    lines = text.split("\n")
    if (
        any(line.startswith(">>> def ") for line in lines)
        and '"""' not in text.partition(">>> def ")[0]
    ):
        return "\n".join(line[4:] for line in lines if line.startswith((">>>", "..."))) + "\n"
    if all(line[:1] in " +-@" for line in lines) and any(line.startswith("+") for line in lines):
        return (
            "\n".join(line[1:] for line in lines if not line.startswith(("-", "+++", "@@"))) + "\n"
        )
    for plain in (html.unescape(text), text.replace("\\_", "_")):
        if parses(plain):
            return plain
    return text


def _from_json(text: str) -> str:
    try:
        value = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return text
    return next((value[key] for key in _JSON_KEYS if isinstance(value.get(key), str)), text)
