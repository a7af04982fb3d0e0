"""Names the cause when a file scores near zero, since that is seldom the model's own doing."""

from collections import Counter
from collections.abc import Mapping

from evaluator.sandbox.verdicts import Detail, Verdict

_NEAR_ZERO, _SHARED_BY, _MIN_SAMPLES = 0.05, 0.7, 3
_CHECK_THE_FILE = "Check that the right field was read, and that the ids are these problems'."
# What clean-up noticed comes first, because it explains the verdict that follows.
_BY_STEP = {
    "empty": ("are empty", "Check the field that was read, the stop strings and the token limit."),
    "cut_off": ("were cut off", "Raise the token limit, and check the stop strings."),
    "no_function": ("do not define the function that was asked for", _CHECK_THE_FILE),
}
_BY_VERDICT = {
    Verdict.NO_CODE: ("hold no code", _CHECK_THE_FILE),
    Verdict.SYNTAX_ERROR: (
        "do not compile",
        "Check that they are in this benchmark's language, and are not judged as submitted.",
    ),
    Verdict.RUNTIME_ERROR: ("raise an error", _CHECK_THE_FILE),
    Verdict.WRONG_ANSWER: ("give a wrong value", _CHECK_THE_FILE),
    Verdict.TIMEOUT: ("run out of time", "Check the time limit, and the machine's load."),
    Verdict.OUT_OF_MEMORY: ("run out of memory", "Check what they import."),
}


def is_near_zero(verdicts: Mapping[str, int]) -> bool:
    total = sum(verdicts.values())
    return total >= _MIN_SAMPLES and verdicts.get(Verdict.PASSED, 0) <= _NEAR_ZERO * total


def error_name(detail: Detail) -> str:
    """Return the class of the exception, or nothing where the failure was none."""
    return detail.get("error", "")[:60]


def shared_cause(
    verdicts: Mapping[str, int], steps: Mapping[str, int], errors: Counter[str] | None = None
) -> str:
    """Name in a sentence the one cause of a score near zero, or else return nothing."""
    if not is_near_zero(verdicts):
        return ""
    failures = sum(verdicts.values()) - verdicts.get(Verdict.PASSED, 0)
    causes = [(steps.get(step, 0), *words) for step, words in _BY_STEP.items()]
    causes += [(verdicts.get(verdict, 0), *words) for verdict, words in _BY_VERDICT.items()]
    for count, cause, advice in causes:
        if count < _SHARED_BY * failures:
            continue
        if errors and cause == _BY_VERDICT[Verdict.RUNTIME_ERROR][0]:
            [(name, times)] = errors.most_common(1)
            cause += f", mostly {name}" if name and 2 * times > errors.total() else ""
        share = f"{min(count, failures):,} of the {failures:,} failing samples"
        return f"The score is near zero for one reason: {share} {cause}. {advice}"
    return ""
