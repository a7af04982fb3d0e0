from dataclasses import dataclass


@dataclass(frozen=True)
class Parts:
    """The two parts of a program: what the model was given, and what it wrote."""

    # The prompt, less whatever the answer defines again.
    prompt: str
    # Blank if there is no code.
    answer: str
    # What clean-up did, as keys of `STEPS`.
    steps: tuple[str, ...] = ()
    # The answer's imports, in a language that wants them above the prompt.
    imports: tuple[str, ...] = ()
