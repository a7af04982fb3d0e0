"""How much a file may hold, and how much time it may cost. The environment can set each limit."""

import math
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from evaluator.errors import BadInput

MEGABYTE = 2**20
# Beyond the limit on samples, for the rows and files that are left out.
SPARE_ROWS = 10_000
# Several times what reading a sample takes.
_SECONDS_PER_SAMPLE, _SECONDS_PER_BYTE = 1e-3, 1e-8
_VARIABLES = {
    "file_bytes": ("LEADERBOARD_MAX_UPLOAD_MB", MEGABYTE),
    "unpacked_bytes": ("LEADERBOARD_MAX_UNPACKED_MB", MEGABYTE),
    "samples": ("LEADERBOARD_MAX_SAMPLES", 1),
    "sample_bytes": ("LEADERBOARD_MAX_SAMPLE_KB", 2**10),
    "nesting": ("LEADERBOARD_MAX_NESTING", 1),
    "idle_seconds": ("LEADERBOARD_MAX_IDLE_SECONDS", 1),
}


class OverLimit(BadInput):
    """Reading stops at once."""


@dataclass(frozen=True)
class FileLimits:
    file_bytes: int = 256 * MEGABYTE
    unpacked_bytes: int = 1024 * MEGABYTE
    samples: int = 500_000
    sample_bytes: int = MEGABYTE
    nesting: int = 64
    # The CPU time that reading may spend on whatever is not a sample.
    idle_seconds: float = 3

    @property
    def row_characters(self) -> int:
        """Room for one sample written wholly in escapes, or for many ordinary ones."""
        return 8 * max(self.sample_bytes, MEGABYTE)

    def refusal(self, limit: str, place: str = "The file") -> OverLimit:
        faults = {
            "file_bytes": f"is over the limit of {size(self.file_bytes)}. Compress it with gzip",
            "unpacked_bytes": f"unpacks to over the limit of {size(self.unpacked_bytes)}. Split it",
            "samples": f"has over the limit of {self.samples:,} samples. Split it",
            "sample_bytes": f"has a sample over the limit of {size(self.sample_bytes)}. Shorten it",
            "nesting": f"nests deeper than the limit of {self.nesting} levels. Flatten it",
            "idle_seconds": (
                f"took over the limit of {self.idle_seconds:g} s to read past what is not samples, "
                "such as blank lines, logs or other files. Take that out"
            ),
        }
        return OverLimit(f"{place} {faults[limit]}, or have {_VARIABLES[limit][0]} raised.")

    def row_refusal(self, place: str) -> OverLimit:
        return OverLimit(
            f"{place} is over the limit of {size(self.row_characters)} for one row (a sample may "
            f"have {size(self.sample_bytes)}). Put each sample on its own line."
        )


class WorkMeter:
    """Limits this thread's CPU time while it is `running`. Each sample earns a little more."""

    def __init__(self, limits: FileLimits) -> None:
        self.limits = limits
        self.byte_count = 0
        self._bytes_at_last_sample = 0
        self._deadline = math.inf

    @contextmanager
    def running(self) -> Iterator[None]:
        self._deadline = time.thread_time() + self.limits.idle_seconds
        try:
            yield
        finally:
            self._deadline = math.inf

    def allow(self, seconds: float) -> None:
        self._deadline += seconds

    def allow_for_sample(self) -> None:
        size = min(self.byte_count - self._bytes_at_last_sample, self.limits.row_characters)
        self._deadline += _SECONDS_PER_SAMPLE + _SECONDS_PER_BYTE * size
        self._bytes_at_last_sample = self.byte_count

    def check(self, seconds_ahead: float = 0) -> None:
        """Raise OverLimit if the time is used up, or will be by work that cannot be stopped."""
        if self._deadline < math.inf and time.thread_time() + seconds_ahead > self._deadline:
            raise self.limits.refusal("idle_seconds")


def size(count: int) -> str:
    if count >= 2**30:
        return f"{count / 2**30:.4g} GB"
    return f"{count / MEGABYTE:.4g} MB" if count >= MEGABYTE else f"{count / 1024:.4g} KB"


def limits_from_environment() -> FileLimits:
    chosen = {}
    for limit, (name, unit) in _VARIABLES.items():
        if text := os.environ.get(name, "").strip():
            if not text.isdecimal() or int(text) < 1:
                raise BadInput(f"{name} is {text!r}. Set it to a whole number, 1 or more.")
            chosen[limit] = int(text) * unit
    return FileLimits(**chosen)
