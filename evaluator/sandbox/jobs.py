"""What the sandbox is asked to do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Limits:
    cpu_seconds: float
    wall_seconds: float
    memory_bytes: int = 4 * 2**30


@dataclass(frozen=True, slots=True)
class Suite:
    """One problem's tests. A slot is sent them once, and then knows them by their key."""

    key: str
    define: Callable[[], dict[str, Any]]
    # Given whatever the examiner had to compute, so that `define` can supply it the next time.
    keep: Callable[[bytes], object] = lambda prepared: None
    language: str = "python"


@dataclass(frozen=True, slots=True, eq=False)
class Job:
    program: str
    suite: Suite
    limits: Limits


def script_tests(entry_point: str, script: str, helpers: str = "") -> dict[str, Any]:
    """The definition of a suite whose script has a `check(candidate)` function."""
    return {"kind": "script", "entry_point": entry_point, "script": script, "helpers": helpers}
