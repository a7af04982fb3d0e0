"""What clean-up can do to a reply, or notice about it."""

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
