"""What a server answered to one request."""

import json
from dataclasses import dataclass
from typing import Any

import httpx


@dataclass(frozen=True)
class Received:
    """A whole response. A stream is joined into the document that it stands for."""

    # That of the error inside, where a server sends one with status 200.
    status: int
    headers: httpx.Headers
    text: str
    # Empty unless the text is a JSON object.
    document: dict[str, Any]
    # The model had begun to write when it failed, so the request may be billed.
    has_failed_midway: bool = False

    @property
    def is_success(self) -> bool:
        return self.status // 100 == 2

    @property
    def message(self) -> str:
        """The sentence inside an error's JSON, or else all of its text."""
        match json_or_none(self.text):
            case {"error": {"message": str(message)}} | [{"error": {"message": str(message)}}]:
                return message
        return self.text


def json_or_none(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
