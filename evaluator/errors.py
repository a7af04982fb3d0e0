"""The failures that a caller is expected to show to a person."""

from collections.abc import Sequence


class EvaluatorError(Exception):
    """Its message names the cause, the place and the remedy."""


class BadInput(EvaluatorError):
    """The user's file or options are at fault, in one or several places."""

    def __init__(self, faults: str | Sequence[str]) -> None:
        self.faults = [faults] if isinstance(faults, str) else list(faults)
        super().__init__("\n".join(self.faults))


class CannotJudge(EvaluatorError):
    """This machine lacks something that judging needs."""


class DataUnavailable(CannotJudge):
    """A pinned file is missing, or is not what its checksum says."""
