"""Each cause in words, with what to try."""

from dataclasses import dataclass

# An exception's cause is this and its class, as in "exception:TypeError".
EXCEPTION = "exception:"


@dataclass(frozen=True)
class Cause:
    label: str
    advice: str
    # The reply's form is at fault, which a setting may mend. Otherwise the code is wrong.
    is_form: bool = False


_CAUSES = {
    "cut_off": Cause("Cut off", "Raise the token limit, and check the stop strings.", True),
    "refusal": Cause("Refused", "Check the prompt, and any system message.", True),
    "no_code": Cause("No code", "Check the prompt, the stop strings and the token limit.", True),
    "wrong_name": Cause(
        "Another function's name", "Ask for the function by name, and check the ids.", True
    ),
    "not_cleaned": Cause("Code in a fence", "Judge it with clean-up.", True),
    "no_sandbox": Cause(
        "Needs a sandbox that this machine lacks",
        "It uses files, sockets or processes. Install bubblewrap, and judge it again.",
        True,
    ),
    "missing_import": Cause("A missing import", "Ask for the whole code, with its imports."),
    "unavailable_package": Cause("An unavailable package", "Say which packages it may use."),
    "syntax_error": Cause("Does not compile", "Check the language, and any quantisation."),
    "timeout": Cause("Out of time", "Look for an endless loop or a brute force."),
    "out_of_memory": Cause("Out of memory", "Look for something that grows without end."),
    "result_too_large": Cause("Result over the size limit", "Look for a result without end."),
    "printed_too_much": Cause("Printed over the limit", "Look for a print in an endless loop."),
    "crash": Cause("Crashed or exited", "Read the examples' messages."),
    "error": Cause("Raised an error or crashed", "Run its code on the prompt's own examples."),
    "wrong_type": Cause("Right value, wrong type", "State the type to return in the prompt."),
    "wrong_value": Cause("Wrong value", "Read the examples' code against their prompts."),
    "edge_cases": Cause(
        "Only HumanEval+'s added inputs", "Ask it to consider empty, extreme and large inputs."
    ),
}


def described(cause: str) -> Cause:
    if cause.startswith(EXCEPTION):
        return Cause(f"Raised {cause.removeprefix(EXCEPTION)}", "Read the examples' tracebacks.")
    return _CAUSES[cause]
