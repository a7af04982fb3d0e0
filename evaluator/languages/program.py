"""The code that runs, and the official harness's rule for putting it together."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Program:
    # None when the sample holds no code.
    code: str | None
    # What clean-up did, as keys of `cleanup.STEPS`.
    steps: tuple[str, ...] = ()
    # Where the model's own part of the code begins.
    answer_start: int = 0


def joined(given: str, answer: str, steps: tuple[str, ...] = ()) -> Program:
    return Program(given + answer, steps, len(given)) if answer.strip() else Program(None, steps)
