from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Program:
    """The code that runs."""

    # None when the sample holds no code.
    code: str | None
    # What clean-up did, as keys of `cleanup.STEPS`.
    steps: tuple[str, ...] = ()
    # Where the model's own part of the code begins.
    answer_start: int = 0
