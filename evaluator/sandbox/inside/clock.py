"""A sample's time limits, kept from outside its process."""

import time

from .failure import Failure

# A sample still getting this share of a core at its wall limit is waiting for a busy machine, not
# asleep. It may go on, for its CPU limit will end it.
_STARVED_SHARE = 0.025
_SHARE_WINDOW_SECONDS = 2.0


class Allowance:
    """CPU and wall time for one stretch of a sample's work, counted from now."""

    def __init__(
        self, cpu_seconds: float, wall_seconds: float, cpu_used: float, scope: str
    ) -> None:
        self._cpu_seconds = cpu_seconds
        self._wall_seconds = wall_seconds
        self._scope = scope
        self._cpu_deadline = cpu_used + cpu_seconds
        self._window_end = time.monotonic() + wall_seconds - _SHARE_WINDOW_SECONDS
        self._cpu_at_window_start: float | None = None

    def check_cpu(self, cpu_used: float) -> None:
        if cpu_used > self._cpu_deadline:
            message = f"It used more than {self._cpu_seconds:.3g} s of CPU time{self._scope}."
            raise Failure("timeout", message)

    def check(self, cpu_used: float, now: float) -> None:
        self.check_cpu(cpu_used)
        if now < self._window_end:
            return
        before = self._cpu_at_window_start
        if before is not None and cpu_used - before < _STARVED_SHARE * _SHARE_WINDOW_SECONDS:
            message = f"It was still waiting after {self._wall_seconds:.3g} s{self._scope}."
            raise Failure("timeout", message, reusable=False)
        self._cpu_at_window_start = cpu_used
        self._window_end = now + _SHARE_WINDOW_SECONDS


def cpu_seconds_of(pid: int) -> float:
    """What clock_getcpuclockid(3) computes: the time of all threads, with no need for /proc."""
    return time.clock_gettime((~pid << 3) | 2)
