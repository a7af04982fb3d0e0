"""What a team's problem file says of all its problems, in a line of its own."""

import base64
import binascii
import json
import re
from dataclasses import dataclass, field
from typing import Any, Self

from evaluator.errors import BadInput
from evaluator.sandbox.full import packages
from evaluator.sandbox.jobs import Limits

KEY = "benchmark"
# By path: text, or {"base64": ...} for bytes.
StoredFiles = dict[str, Any]
_USUAL_SECONDS, _USUAL_SECONDS_FOR_PYTEST, _USUAL_MEMORY_MB = 3, 10, 4096
_LEAST_MEMORY_MB, _MOST_FILES, _LONGEST_NAME_BYTES = 256, 10_000, 200
# So that a tiny file, whose quotes alone are a third of it, stays readable.
_SPARE_BYTES = 100
_PART_OF_PATH = re.compile(r"(?!\.\.?$)[^/\\\x00-\x1f\ud800-\udfff]+")


@dataclass(frozen=True)
class TeamSettings:
    packages: tuple[str, ...] = ()
    cpu_seconds: float | None = None
    memory_mb: int | None = None
    # The project that the problems were taken from, and the folders of it to import from.
    project: StoredFiles = field(default_factory=dict)
    import_folders: tuple[str, ...] = (".",)

    def limits(self, *, uses_pytest: bool) -> Limits:
        seconds = self.cpu_seconds or (_USUAL_SECONDS_FOR_PYTEST if uses_pytest else _USUAL_SECONDS)
        return Limits(seconds, max(15, 5 * seconds), (self.memory_mb or _USUAL_MEMORY_MB) * 2**20)

    def as_record(self) -> dict[str, Any]:
        """Return the settings that differ from the usual ones, for JSON."""
        usual = vars(TeamSettings())
        own = {name: value for name, value in vars(self).items() if value != usual[name]}
        return {
            name: list(value) if isinstance(value, tuple) else value for name, value in own.items()
        }

    @classmethod
    def from_record(cls, record: object) -> Self:
        """Check a file's settings and return them. Raises BadInput."""
        known = list(vars(cls()))
        if not isinstance(record, dict) or record.keys() - set(known):
            raise BadInput(f'"{KEY}" must be an object, with any of {", ".join(known)}.')
        for name, least in (("cpu_seconds", 0.1), ("memory_mb", _LEAST_MEMORY_MB)):
            value = record.get(name)
            is_number = isinstance(value, (int, float)) and not isinstance(value, bool)
            if value is not None and not (is_number and least <= value < 10**6):
                raise BadInput(f'"{name}" must be a number, of {least} or more.')
        for name in ("packages", "import_folders"):
            if not isinstance(record.get(name, []), list):
                raise BadInput(f'"{name}" must be a list.')
        folders = tuple(record.get("import_folders", ["."]))
        for folder in folders:
            if folder != ".":
                _check_path(folder)
        return cls(
            packages.checked(record.get("packages", ())),
            record.get("cpu_seconds"),
            record.get("memory_mb") and int(record["memory_mb"]),
            checked_files(record.get("project", {}), "project"),
            folders,
        )


def _check_path(path: object) -> None:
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
        _check_path(path)
        if any(path[:at] in files for at, character in enumerate(path) if character == "/"):
            raise BadInput(f"{path:.80} is inside another file, and not a folder.")
        try:
            _content_of(content)
        except (TypeError, LookupError, ValueError, binascii.Error):
            raise BadInput(f'{path:.80} must hold plain text, or {{"base64": "..."}}.') from None
    return files


def _content_of(stored: Any) -> bytes:
    if not isinstance(stored, str):
        return base64.b64decode(stored["base64"], validate=True)
    if "\0" in stored:  # PostgreSQL cannot store it.
        raise ValueError
    return stored.encode()


def contents_of(files: StoredFiles) -> dict[str, bytes]:
    return {path: _content_of(stored) for path, stored in files.items()}


def stored(content: bytes) -> Any:
    """Return it as text, unless it is none, or JSON's escapes would make that the larger form."""
    try:
        text = content.decode()
    except UnicodeDecodeError:
        return _as_base64(content)
    escaped_bytes = len(json.dumps(text, ensure_ascii=False).encode())
    is_swollen = escaped_bytes > len(content) * 4 / 3 + _SPARE_BYTES
    return _as_base64(content) if is_swollen or "\0" in text else text


def _as_base64(content: bytes) -> dict[str, str]:
    return {"base64": base64.b64encode(content).decode()}
