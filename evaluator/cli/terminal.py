"""Output for a person at a terminal."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def printable(text: str) -> str:
    """A file's text must not reach the terminal as control sequences."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def with_progress(items: Iterable[Item], total: int, description: str) -> Iterator[Item]:
    if not sys.stderr.isatty():
        yield from items
        return
    # Imported here because it takes longer than judging a few dozen samples.
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (description, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("", total=total)
        for item in items:
            progress.advance(task)
            yield item


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
