"""Patterns among a file's failures which suggest that the run is at fault, and not the model.

They are made from the causes of failure, so that a warning and the table of causes agree.
"""

from collections import Counter
from collections.abc import Mapping

from evaluator.scoring.causes.names import EXCEPTION, described

_NEAR_ZERO, _SHARED_BY, _MIN_SAMPLES = 0.05, 0.7, 3
# Rarer than this, it is a model's slip rather than a pattern.
_PATTERN_SHARE = 0.02
_CHECK_THE_FILE = "If they came from a file, check which column was read, and the problems' ids."
# What one reply and several did, for the causes that a setting may mend.
_OF_THE_FORM = {
    "refusal": ("is a refusal", "are refusals"),
    "no_code": ("is empty or has no code", "are empty or have no code"),
    "cut_off": ("was cut off", "were cut off"),
    "wrong_name": ("lacks the function that was asked for", "lack the function that was asked for"),
    "not_cleaned": ("has its code in a fence", "have their code in a fence"),
    "no_sandbox": ("needs the full sandbox", "need the full sandbox"),
}
# The same for what clean-up mended, with the advice.
_OF_CLEAN_UP = {
    "indentation": (
        ("had lost its indentation", "had lost their indentation"),
        "It was restored, but other tools would fail such replies.",
    ),
    "characters": (
        ("had escaped line breaks or unusual spaces",) * 2,
        "The file may have been encoded twice.",
    ),
}
# What the samples did, and the advice, where one kind of fault in the code explains a whole score.
_OF_THE_CODE = {
    "syntax_error": ("do not compile", "Check that they are in this benchmark's language."),
    "error": ("raise an error", _CHECK_THE_FILE),
    "wrong_value": ("give a wrong value", _CHECK_THE_FILE),
    "missing_import": ("lack an import", described("missing_import").advice),
    "unavailable_package": (
        "import an unavailable package",
        described("unavailable_package").advice,
    ),
    "timeout": ("run out of time", "Check the time limit, and the machine's load."),
    "out_of_memory": ("run out of memory", "Check what they import."),
}
_COUNTED_AS = {"crash": "error", "wrong_type": "wrong_value"}


def warnings_about(samples: int, causes: Mapping[str, int], steps: Mapping[str, int]) -> list[str]:
    """Return the warnings, from the number of samples with each cause and each step of clean-up."""
    near_zero = cause_of_near_zero(samples, causes)
    patterns = [
        (causes.get(cause, 0), words, described(cause).advice)
        for cause, words in _OF_THE_FORM.items()
        if not (near_zero and cause == _commonest_kind(causes)[0])
    ]
    patterns += [(steps.get(step, 0), *texts) for step, texts in _OF_CLEAN_UP.items()]
    warnings = [
        f"1 reply {of_one}. {advice}" if count == 1 else f"{count:,} replies {of_many}. {advice}"
        for count, (of_one, of_many), advice in patterns
        if count and count >= _PATTERN_SHARE * samples
    ]
    return [near_zero, *warnings] if near_zero else warnings


def cause_of_near_zero(samples: int, causes: Mapping[str, int]) -> str:
    """Return a sentence if nearly every sample fails, and most do so in one way."""
    failures = sum(causes.values())
    if samples < _MIN_SAMPLES or samples - failures > _NEAR_ZERO * samples:
        return ""
    kind, count = _commonest_kind(causes)
    if count < _SHARED_BY * failures:
        return ""
    if kind in _OF_THE_FORM:
        deed, advice = _OF_THE_FORM[kind][1], described(kind).advice
    elif kind in _OF_THE_CODE:
        deed, advice = _OF_THE_CODE[kind]
    else:
        return ""
    [(commonest, times)] = Counter(causes).most_common(1)
    if kind == "error" and commonest.startswith(EXCEPTION) and 2 * times > count:
        deed += f", mostly {commonest.removeprefix(EXCEPTION)}"
    share = f"{count:,} of the {failures:,} failing samples"
    return f"The score is near zero for one reason: {share} {deed}. {advice}"


def _commonest_kind(causes: Mapping[str, int]) -> tuple[str, int]:
    """Return the commonest cause and its count, with all exceptions counted as one."""
    kinds: Counter[str] = Counter()
    for cause, count in causes.items():
        kinds["error" if cause.startswith(EXCEPTION) else _COUNTED_AS.get(cause, cause)] += count
    return kinds.most_common(1)[0]
