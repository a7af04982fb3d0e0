"""Reads a server's response, streamed or not, in bounded memory and time."""

import asyncio
import json
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any

import httpx

from evaluator.files.limits import FileLimits, size
from evaluator.providers.faults import BrokenOff, RequestFailed
from evaluator.providers.response import Received, json_or_none

# A longer reply could not be read back from a samples file.
LONGEST_REPLY_BYTES = FileLimits().sample_bytes
# Of one JSON document, in which each character may be an escape, and of a whole stream.
_LONGEST_DOCUMENT_BYTES, _LONGEST_STREAM_BYTES = 8 * LONGEST_REPLY_BYTES, 2**27
_TEXT_PARTS = ("text", "output_text")
_STREAM_STARTS = (b"data:", b"event:", b"id:", b"retry:", b":")


class TooLong(RequestFailed):
    def __init__(self) -> None:
        super().__init__(f"The reply is over the limit of {size(LONGEST_REPLY_BYTES)}.")


async def receive(http: httpx.AsyncClient, request: httpx.Request, timeout: float) -> Received:
    """Send the request. Raises TimeoutError after `timeout` seconds with no part of a reply."""
    async with asyncio.timeout(timeout) as deadline:
        response = await http.send(request, stream=True)
        try:
            body, stream = bytearray(), _Stream()
            async for line in _lines(response):
                if response.is_success and not body and line.startswith(_STREAM_STARTS):
                    if line.startswith(b"data:"):
                        stream.add(line.removeprefix(b"data:").strip())
                        deadline.reschedule(asyncio.get_running_loop().time() + timeout)
                elif not stream.has_begun and (body or line.strip()):
                    body += line + b"\n"
                    if len(body) > _LONGEST_DOCUMENT_BYTES:
                        raise TooLong
        finally:
            await response.aclose()
    text = json.dumps(stream.as_document()) if stream.has_begun else body.decode(errors="replace")
    document = parsed if isinstance(parsed := json_or_none(text), dict) else {}
    if response.is_success and (error := _error_in(document)):
        code = error.get("code") if isinstance(error, dict) else None
        status = int(str(code)) if str(code) in map(str, range(400, 600)) else 502
        has_written = stream.event_count > 1 if stream.has_begun else "choices" in document
        return Received(status, response.headers, json.dumps({"error": error}), {}, has_written)
    return Received(response.status_code, response.headers, text, document)


async def _lines(response: httpx.Response) -> AsyncIterator[bytes]:
    """Yield the stream's lines. httpx's own `aiter_lines` would hold a line of any length."""
    rest, byte_count = bytearray(), 0
    async for chunk in response.aiter_bytes():
        byte_count += len(chunk)
        if len(rest) + len(chunk) > _LONGEST_DOCUMENT_BYTES or byte_count > _LONGEST_STREAM_BYTES:
            raise TooLong
        first, *others = chunk.split(b"\n")
        rest += first
        for line in others:
            yield bytes(rest)
            rest = bytearray(line)
    yield bytes(rest)


def _error_in(document: dict[str, Any]) -> object:
    match document:
        case {"choices": [{"error": error}, *_]} if error:
            return error
    return document.get("error")


@dataclass
class _Stream:
    """The events so far. The model's reasoning is not kept."""

    event_count: int = 0
    _is_done: bool = False
    _character_count: int = 0
    _outer: dict[str, Any] = field(default_factory=dict)
    _choice: dict[str, Any] = field(default_factory=dict)
    _content: list[str] = field(default_factory=list)
    _refusal: list[str] = field(default_factory=list)

    @property
    def has_begun(self) -> bool:
        return self.event_count > 0

    def add(self, data: bytes) -> None:
        self.event_count += 1
        match json_or_none(data):
            case {"type": "response.completed" | "response.incomplete" | "response.failed"} as last:
                self._outer = {"response": last.get("response")}
            case ({"type": "error"} | {"object": "error"}) as event:
                self._outer["error"] = event.get("error") or event
            case dict(event):
                self._add_chunk(event)
            case _ if data == b"[DONE]":
                self._is_done = True
            case _ if data:
                raise BrokenOff("a malformed reply", "")

    def _add_chunk(self, event: dict[str, Any]) -> None:
        self._outer |= _filled(event, "model", "usage", "system_fingerprint", "error")
        match event:
            case {"choices": [dict(choice), *_]}:
                self._choice |= _filled(choice, "finish_reason", "native_finish_reason", "error")
                delta = choice["delta"] if isinstance(choice.get("delta"), dict) else {}
                self._append(self._content, delta.get("content") or choice.get("text"))
                self._append(self._refusal, delta.get("refusal"))

    def _append(self, parts: list[str], content: object) -> None:
        if text := text_of(content):
            parts.append(text)
            self._character_count += len(text)
        if self._character_count > LONGEST_REPLY_BYTES:
            raise TooLong

    def as_document(self) -> object:
        if "response" in self._outer:  # The Responses API ends with the whole of it.
            return self._outer["response"]
        has_ended = self._choice or (self._is_done and "usage" in self._outer)
        if not has_ended and "error" not in self._outer:
            raise BrokenOff("a stream that ended too soon", "")
        text = "".join(self._content)
        message = {"content": text, "refusal": "".join(self._refusal)}
        return self._outer | {"choices": [self._choice | {"message": message, "text": text}]}


def _filled(fields: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: fields[name] for name in names if fields.get(name)}


def text_of(content: object) -> str:
    """Return a message's content, which is a text or a list of parts."""
    if isinstance(content, list):
        parts = [part for part in content if isinstance(part, dict)]
        return "".join(str(part.get("text")) for part in parts if part.get("type") in _TEXT_PARTS)
    return content if isinstance(content, str) else ""
