"""Bounds the time that a file can cost without giving samples, whatever the time goes on."""

import math
import time

from evaluator.files.limits import FileLimits

# Several times what reading a sample takes.
_SECONDS_PER_SAMPLE, _SECONDS_PER_BYTE = 1e-3, 1e-8
_SECONDS_PER_SURVEYED_ROW = 5e-3
# About what it takes to list one member of a zip.
_SECONDS_PER_MEMBER = 2e-5


class WorkMeter:
    """Counts this thread's CPU time from `start` to `stop`. Each sample earns a little more."""

    def __init__(self, limits: FileLimits) -> None:
        self._limits = limits
        self._deadline = math.inf
        self._bytes_since_sample = 0
        self.byte_count = 0

    def start(self) -> None:
        self._deadline = time.thread_time() + self._limits.idle_seconds

    def stop(self) -> None:
        self._deadline = math.inf

    def allow_for_sample(self) -> None:
        size = min(self._bytes_since_sample, self._limits.row_characters)
        self._deadline += _SECONDS_PER_SAMPLE + _SECONDS_PER_BYTE * size
        self._bytes_since_sample = 0

    def allow_for_choosing(self, row_count: int) -> None:
        """For the rows by which a section's columns were chosen."""
        self._deadline += _SECONDS_PER_SURVEYED_ROW * row_count

    def expect_listing(self, likely_samples: int, other_files: int) -> None:
        """A zip is listed in one call that cannot be stopped, so its cost is settled beforehand."""
        if time.thread_time() + _SECONDS_PER_MEMBER * other_files > self._deadline:
            raise self._limits.refusal("idle_seconds")
        self._deadline += 2 * _SECONDS_PER_MEMBER * likely_samples

    def count_bytes(self, count: int) -> None:
        self._bytes_since_sample += count
        self.byte_count += count
        self.check()

    def charge(self, seconds: float) -> None:
        """For work that another process did."""
        self._deadline -= seconds

    def check(self) -> None:
        if self._deadline < math.inf and time.thread_time() > self._deadline:
            raise self._limits.refusal("idle_seconds")
