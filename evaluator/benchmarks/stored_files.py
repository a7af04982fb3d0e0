"""Files as a problem file holds them: by path, as text or as {"base64": ...}."""

import base64
import json
import re
from typing import Any

from evaluator.errors import BadInput

StoredFiles = dict[str, Any]
_MOST_FILES, _LONGEST_NAME_BYTES = 10_000, 200
# So that a tiny file, whose quotes alone are a third of it, stays readable.
_SPARE_BYTES = 100
_PART_OF_PATH = re.compile(r"(?!\.\.?$)[^/\\\x00-\x1f\ud800-\udfff]+")


def is_plain_text(value: object) -> bool:
    """Whether it is text that PostgreSQL can store: with no NUL and no lone surrogate."""
    return isinstance(value, str) and not re.search("[\0\ud800-\udfff]", value)


def check_path(path: object) -> None:
    parts = path.split("/") if isinstance(path, str) else [""]
    is_plain = len(parts) <= 15 and all(map(_PART_OF_PATH.fullmatch, parts))
    if not is_plain or any(len(part.encode()) > _LONGEST_NAME_BYTES for part in parts):
        raise BadInput(
            f"{path!r:.80} is not a path inside the problem's folder, such as data/a.csv."
        )


def checked_files(files: object, name: str) -> StoredFiles:
    if not isinstance(files, dict) or len(files) > _MOST_FILES:
        raise BadInput(
            f'"{name}" must be an object from paths to contents, of {_MOST_FILES:,} at most.'
        )
    for path, content in files.items():
        check_path(path)
        if any(path[:at] in files for at, character in enumerate(path) if character == "/"):
            raise BadInput(f"{path:.80} is inside another file, and not a folder.")
        try:
            _content_of(content)
        except (TypeError, LookupError, ValueError):
            raise BadInput(f'{path:.80} must hold plain text, or {{"base64": "..."}}.') from None
    return files


def _content_of(stored: Any) -> bytes:
    if not isinstance(stored, str):
        return base64.b64decode(stored["base64"], validate=True)
    if not is_plain_text(stored):
        raise ValueError
    return stored.encode()


def contents_of(files: StoredFiles) -> dict[str, bytes]:
    return {path: _content_of(stored) for path, stored in files.items()}


def stored(content: bytes) -> Any:
    """Return it as text, or as base64 if it is binary or JSON's escapes would make it larger."""
    try:
        text = content.decode()
    except UnicodeDecodeError:
        return _as_base64(content)
    escaped_bytes = len(json.dumps(text, ensure_ascii=False).encode())
    is_swollen = escaped_bytes > len(content) * 4 / 3 + _SPARE_BYTES
    return _as_base64(content) if is_swollen or "\0" in text else text


def _as_base64(content: bytes) -> dict[str, str]:
    return {"base64": base64.b64encode(content).decode()}
