"""A sample's time limits, kept from outside its process."""

import time

from .failure import Failure, too_much_cpu

# At its wall limit, a sample may be asleep or only waiting for a crowded machine. If it has lately
# had this much of the CPU time that any busy process gets, it goes on until its CPU limit.
_BUSY_SHARE = 0.4
_SHARE_WINDOW_SECONDS = 2.0
_PROBE_SECONDS = 0.25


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
            raise too_much_cpu(self._cpu_seconds, self._scope)

    def check(self, cpu_used: float, now: float) -> None:
        self.check_cpu(cpu_used)
        if now < self._window_end:
            return
        before = self._cpu_at_window_start
        if before is not None and not _is_busy((cpu_used - before) / _SHARE_WINDOW_SECONDS):
            message = f"It was still waiting after {self._wall_seconds:.3g} s{self._scope}."
            raise Failure("timeout", message, reusable=False)
        self._cpu_at_window_start = cpu_used
        self._window_end = now + _SHARE_WINDOW_SECONDS


def _is_busy(share: float) -> bool:
    if share < 0.005:
        return False
    until, before = time.monotonic() + _PROBE_SECONDS, time.process_time()
    while time.monotonic() < until:
        pass
    return share >= _BUSY_SHARE * (time.process_time() - before) / _PROBE_SECONDS


def cpu_seconds_of(pid: int) -> float:
    """Return the CPU time of all its threads, as clock_getcpuclockid(3) does, without /proc."""
    return time.clock_gettime((~pid << 3) | 2)
