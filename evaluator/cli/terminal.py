"""Output for a person at a terminal."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from typing import TypeVar

from evaluator.text import printable

Item = TypeVar("Item")
_SECONDS_BETWEEN_LINES = 10


def say(text: str) -> None:
    """Print on standard error, which leaves standard output to the result."""
    print(printable(text), file=sys.stderr, flush=True)


def confirmed(question: str) -> bool:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


@contextmanager
def progress(
    total: int, description: str, *, in_logs: bool = False
) -> Iterator[Callable[[], None]]:
    """Yield the function that counts one step. With `in_logs`, a log gets a line at each tenth."""
    if not sys.stderr.isatty():
        steps = count(1)

        def log() -> None:
            if (done := next(steps)) % max(1, total // 10) == 0 and in_logs:
                say(f"{description}: {done:,} of {total:,}")

        yield log
        return
    # Imported here because it takes longer than judging a few dozen samples.
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (description, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        yield partial(bar.advance, bar.add_task("", total=total))


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """Yield the function that shows what is being done. A log gets a line every ten seconds."""
    if not sys.stderr.isatty():
        due = 0.0

        def log(text: str) -> None:
            nonlocal due
            if time.monotonic() >= due:
                due = time.monotonic() + _SECONDS_BETWEEN_LINES
                say(text)

        yield log
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("") as status:
        yield lambda text: status.update(Text(printable(text)))


def with_progress(items: Iterable[Item], total: int, description: str) -> Iterator[Item]:
    with progress(total, description) as advance:
        for item in items:
            advance()
            yield item
