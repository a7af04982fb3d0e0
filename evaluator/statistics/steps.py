"""The training step of each checkpoint, from the names of their files."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from evaluator.errors import BadInput
from evaluator.text import printable

MAX_STEP = 10**15
# The likeliest first, for a name such as epoch-2-step-500.
_LABELS = ("steps?", "checkpoint|ckpt", "iter(?:ation)?", "epoch")
_LONGER_THAN_A_STEP = ("epochs?|ep|e", "iter(?:ation)?", "stage", "phase", "round", "cycle")
_VERSION_OR_DATE = re.compile(r"[1-9]|20[2-3]\d(?:[01]\d[0-3]\d)?")
_PLAIN = re.compile(r"\d{1,30}(?:\.\d+)?")
# With all that might belong to it, so that 1.5, 2_000, 1e3 or 1M is refused and not read as 1 or 2.
_NUMBER = r"\d+(?:[.,]\d+|_\d{3}(?!\d)|e[-+]?\d+)*(?:[a-z](?![a-z]))?"


def steps_from(names: Sequence[str]) -> list[int]:
    """Return each file's step: a number after a word such as "step", or the one that differs."""
    lowered = [name.lower() for name in names]
    shown = ", ".join(map(printable, names[:3])) + (" and others" if len(names) > 3 else "")
    labelled = (_after(label, lowered) for label in _LABELS)
    unlabelled = _differing(lowered) if len(names) > 1 else _only_number(lowered[0])
    for numbers in (*labelled, unlabelled):
        steps = [step for step in map(_as_step, numbers) if step is not None]
        if len(set(steps)) != len(names):
            continue
        if _start_again(steps, lowered):
            raise BadInput(f"The steps start again in each epoch or stage: {shown}.")
        return steps
    raise BadInput(
        f"The names do not show a whole step of its own for each file: {shown}. "
        "Name the files as in step-100.jsonl and step-200.jsonl."
    )


def in_natural_order(names: Sequence[str]) -> list[int]:
    """Return each name's place from 1, where epoch2 comes before epoch10."""

    def parts(place: int) -> list[object]:
        pieces = re.split(r"(\d{1,30})", names[place].lower())
        return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)]

    in_order = sorted(range(len(names)), key=parts)
    return [in_order.index(place) + 1 for place in range(len(names))]


def _start_again(steps: list[int], names: list[str]) -> bool:
    """Whether the steps' order contradicts that of the epochs or stages in the names."""
    for label in _LONGER_THAN_A_STEP:
        periods = [float(number) for number in _after(label, names) if _PLAIN.fullmatch(number)]
        if len(periods) == len(steps):
            by_step = [period for _, period in sorted(zip(steps, periods, strict=True))]
            if by_step != sorted(by_step):
                return True
    return False


def _after(label: str, names: list[str]) -> list[str]:
    pattern = re.compile(rf"(?<![a-z\d])(?:{label})[-_ =]?({_NUMBER})")
    return [found[-1] for name in names if (found := pattern.findall(name))]


def _differing(names: list[str]) -> list[str]:
    if len({re.sub(_NUMBER, "0", name) for name in names}) > 1:
        return []
    columns = zip(*(re.findall(_NUMBER, name) for name in names), strict=True)
    differing = [column for column in columns if len(set(column)) > 1]
    return list(differing[0]) if len(differing) == 1 else []


def _only_number(name: str) -> list[str]:
    """Return the one whole number of a lone file's name, unless it could be a version or a date."""
    numbers = re.findall(rf"(?<![a-z\d.,]){_NUMBER}", PurePath(name).name)
    whole = [number for number in numbers if _as_step(number) is not None]
    return whole if len(whole) == 1 and not _VERSION_OR_DATE.fullmatch(whole[0]) else []


def _as_step(number: str) -> int | None:
    digits = number.replace("k", "000")
    return int(digits) if digits.isdecimal() and len(digits) < len(str(MAX_STEP)) else None
