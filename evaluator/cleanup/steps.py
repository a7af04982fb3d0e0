"""What clean-up can do to a reply, or notice about it."""

from collections.abc import Mapping

# Raise it with any change that could alter the code that runs.
CLEANER_VERSION = 3

STEPS = {
    "empty": "The reply is empty",
    "cut_off": "The reply was cut off before its answer ended",
    "no_function": "The reply does not define the function that was asked for",
    "characters": "Turned escapes, unusual spaces or another notation into plain code",
    "tokens": "Removed special tokens or markers, or cut at one",
    "reasoning": "Removed the reasoning",
    "fence": "Took the code out of its fence",
    "last_answer": "Took the last of several answers",
    "other_blocks": "Took what the answer needs from other code blocks",
    "echo": "Dropped a repeat of the prompt",
    "whole_function": "Put the whole function in the place of the prompt's header",
    "wrapped": "Called the function in its class or namespace",
    "helpers_first": "Moved its helpers above the function",
    "prompt_import": "Kept an import from inside the prompt's function",
    "indentation": "Restored the indentation",
    "brace": "Restored the closing brace",
    "prose": "Dropped prose",
    "tail": "Dropped run-on or unfinished text after the answer",
    "demo": "Dropped example calls and tests",
    "unused": "Dropped definitions and imports that the answer does not use",
}
_WARNINGS = {
    "empty": (
        "{} reply is empty.",
        "{} replies are empty.",
        "Check the stop strings, and whether reasoning used up the token limit.",
    ),
    "cut_off": (
        "{} reply was cut off.",
        "{} replies were cut off.",
        "A higher token limit may raise the score.",
    ),
    "no_function": (
        "{} reply does not define the function that was asked for.",
        "{} replies do not define the function that was asked for.",
        "Check the prompt, the stop strings and the order of the problems.",
    ),
    "indentation": (
        "{} reply had lost its indentation.",
        "{} replies had lost their indentation.",
        "It was restored, but other tools would fail such replies.",
    ),
    "characters": (
        "{} reply had escaped line breaks or unusual spaces.",
        "{} replies had escaped line breaks or unusual spaces.",
        "The file may have been encoded twice.",
    ),
}
# Rarer than this, it is a model's slip rather than a pattern.
_PATTERN_SHARE = 0.02


def warnings_for(step_counts: Mapping[str, int], samples: int) -> list[str]:
    """Return patterns which suggest that the run, rather than the model, is at fault."""
    return [
        f"{(one if count == 1 else many).format(f'{count:,}')} {advice}"
        for step, (one, many, advice) in _WARNINGS.items()
        if (count := step_counts.get(step, 0)) and count >= _PATTERN_SHARE * samples
    ]
