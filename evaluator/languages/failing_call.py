"""Which call of a compiled language's test failed, what it returned, and what was expected.

After a failure the tests run again, changed to report each call and its value on the error output.
An answer can print such lines too, so they only explain a failure, and never decide a verdict.
"""

import json
import re
from collections.abc import Iterator

from evaluator.cleanup.braced.syntax import mask

_REPORTED = re.compile(r"\x01call ([^\x01\n]*)\n|\x01returned ([^\x01\n]*)\n")
_LONGEST_CALL = 400
# How the tests state what they expect, with § in place of the call.
_EXPECTATIONS = [
    (r"JSON\.stringify\( ?§ ?\) ?===? ?JSON\.stringify\((.+)\)", r"\1"),
    (r"(?:Math\.|f)?abs ?\( ?§ ?- ?([^()]+)\) ?< ?(.+)", r"\1, to within \2"),
    (r"(?:issame|Objects\.equals) ?\( ?§ ?,(.+)\)", r"\1"),
    (r"§\.get\(\)(?: ?==(.+)|\.equals\((.+)\))", r"Optional[\1\2]"),
    (r"§\.equals\((.+)\)", r"\1"),
    (r"§ *===?([^|&]+)", r"\1"),
    (r"([^|&]+?)===? *§", r"\1"),
    (r"§\.isEmpty\(\)", "an empty one"),
    (r"(?:!|not) ?(?:§|\( ?§ ?\))", "false"),
    (r"§", "true"),
]
_VARIABLE = re.compile(r"(?!(?:true|false|null|undefined|Infinity|NaN)$)[A-Za-z_]\w*")


def calls_in(code: str, function: str, language: str) -> Iterator[tuple[int, int]]:
    """Yield where each call of the function starts and ends, except one inside another."""
    masked, end = mask(code, language), 0
    for found in re.finditer(rf"(?<![\w.$]){function} ?\(", masked):
        if found.start() < end:
            continue
        depth = 1
        for bracket in re.compile(r"[()]").finditer(masked, found.end()):
            depth += 1 if bracket[0] == "(" else -1
            if not depth:
                yield found.start(), (end := bracket.end())
                break
        else:
            return


def with_watched_calls(test: str, function: str, language: str, form: str) -> str:
    """Replace each call with `form`, where `{text}` is the call quoted. No line moves."""
    for start, end in reversed(list(calls_in(test, function, language))):
        text = json.dumps(on_one_line(test[start:end])[:_LONGEST_CALL])
        test = test[:start] + form.format(text=text, call=test[start:end]) + test[end:]
    return test


def without_reports(errors: bytes) -> bytes:
    return re.sub(_REPORTED.pattern.encode(), b"", errors)


def from_reports(errors: str, assertion: str) -> dict[str, str]:
    """Return the last call that the assertion holds, or else the last of all."""
    calls: list[dict[str, str]] = []
    for found in _REPORTED.finditer(errors):
        if found[1] is not None:
            calls.append({"call": found[1]})
        elif calls:
            calls[-1]["returned"] = found[2]
    condition = re.sub(r"^assert\((.*)\)$", r"\1", on_one_line(assertion))
    for detail in reversed(calls):
        if detail["call"] in condition:
            return detail | _expected(condition.replace(detail["call"], "§"))
    return calls[-1] if calls else {}


def _expected(condition: str) -> dict[str, str]:
    condition = re.sub(r"^\(([^()]*)\)$", r"\1", condition)
    for pattern, words in _EXPECTATIONS:
        if found := re.fullmatch(pattern, condition.strip()):
            value = re.sub(r"(?<=^Optional\[) ", "", found.expand(words).strip())
            return {} if "§" in value or _VARIABLE.fullmatch(value) else {"expected": value}
    return {}


def on_one_line(code: str) -> str:
    return " ".join(filter(None, map(str.strip, code.split("\n"))))
