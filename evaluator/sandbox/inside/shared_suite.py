"""Tests that must run in the sample's own process, as those that pass it a function must.

They pass only if the process gives back a word that it is told with them. An early exit cannot,
but a sample written against this protocol can, and can read the tests.
"""

import os
from typing import Any

from . import frames, wire
from .child import Child
from .failure import Failure, protocol_failure


class SharedSuite:
    newly_prepared = None

    def __init__(self, definition: dict[str, Any]) -> None:
        self.entry_point: str = definition["entry_point"]
        self._script: str = definition["script"]

    def examine(self, child: Child) -> None:
        """Returns if the sample passes, and raises Failure if it does not."""
        child.await_loaded()
        proof = os.urandom(16).hex()
        child.send(frames.pack(frames.TESTS, wire.encode([self._script, proof])))
        try:
            answer = child.read_value(*child.receive())
        except Failure as failure:
            if failure.detail["message"].startswith("AssertionError"):
                said = failure.detail["message"].partition(": ")[2]
                raise Failure("wrong_answer", f"It failed a test. {said}".strip()) from None
            raise
        if type(answer) is not str or answer != proof:
            raise protocol_failure()
