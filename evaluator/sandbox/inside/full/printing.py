"""Bounds what pytest keeps of a test's output, which would otherwise fill the memory."""

import io
from collections.abc import Callable
from typing import Any

MAX_PRINTED_BYTES, _KEPT_BYTES = 256 * 2**20, 16 * 2**20


class BoundedOutput(io.BytesIO):
    def __init__(self, on_too_much: Callable[[], object]) -> None:
        super().__init__()
        self._on_too_much = on_too_much
        self._dropped_bytes = 0

    def write(self, data: Any) -> int:
        if self.tell() < _KEPT_BYTES:
            return super().write(data)
        self._dropped_bytes += len(data)
        if self.tell() + self._dropped_bytes > MAX_PRINTED_BYTES:
            self._on_too_much()
        return len(data)
