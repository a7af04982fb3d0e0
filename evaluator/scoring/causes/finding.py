"""The one cause of a failure, from what the provider, clean-up and the judge saw."""

import ast
import builtins
import collections
import functools
import itertools
import math
import re
import sys
import typing
from collections.abc import Collection

from evaluator.providers.finish_reasons import FinishReason, finish_reason_in
from evaluator.sandbox.verdicts import Detail, Verdict
from evaluator.scoring.causes.names import EXCEPTION

_DID_NOT_RUN = (Verdict.NO_CODE, Verdict.SYNTAX_ERROR)
_REFUSAL = re.compile(
    r"\bI(?: can.?t| cannot| can not| won.t| will not|(?:.m| am) (?:unable|not able) to)"
    r" (?:help|assist|provide|comply|complete|fulfill?|write|generate|do)\b"
    r"|\bI (?:must|have to) (?:respectfully )?(?:decline|refuse)\b",
    re.IGNORECASE,
)
_IMPORTABLE = {*sys.stdlib_module_names, "np", "numpy", "Decimal", "Fraction", "deepcopy"} | {
    name
    for module in (collections, functools, itertools, math, typing)
    for name in getattr(module, "__all__", dir(module))
    if len(name) > 1
}
# These modules' names are as likely to be a variable's.
_IMPORTABLE -= {"array", "code", "count", "numbers", "string", "this", "token", "product", "prod"}
_BY_LIMIT = {"result": "result_too_large", "output": "printed_too_much", "sandbox": "no_sandbox"}
_BY_VERDICT = {
    Verdict.NO_CODE: "no_code",
    Verdict.SYNTAX_ERROR: "syntax_error",
    Verdict.TIMEOUT: "timeout",
    Verdict.OUT_OF_MEMORY: "out_of_memory",
    Verdict.RUNTIME_ERROR: "crash",
    Verdict.WRONG_ANSWER: "wrong_value",
}


def cause_of(
    verdict: Verdict,
    detail: Detail,
    *,
    text: str = "",
    steps: Collection[str] = (),
    finish_reason: object = "",
    entry_point: str = "",
) -> str | None:
    """Return why it failed, or None. `text` is the reply as it came, and `steps` clean-up's."""
    if verdict in (Verdict.PASSED, Verdict.JUDGE_ERROR):
        return None
    cause = _in_the_form(verdict, text, steps, finish_reason) or _in_the_code(verdict, detail)
    only_repeats_the_header = cause == "wrong_name" and f"def {entry_point}(" in text
    return "no_code" if only_repeats_the_header else cause


def _in_the_form(verdict: Verdict, text: str, steps: Collection[str], finish_reason: object) -> str:
    did_not_run = verdict in _DID_NOT_RUN
    ending = finish_reason_in(finish_reason)
    if did_not_run and (ending is FinishReason.REFUSED or _starts_by_refusing(text)):
        return "refusal"
    # Where clean-up dropped text after the answer, the limit cut only that text.
    reached_limit = ending is FinishReason.CUT_OFF and "tail" not in steps
    if "cut_off" in steps or (did_not_run and reached_limit):
        return "cut_off"
    if "no_function" in steps and verdict is not Verdict.NO_CODE:
        return "wrong_name"
    if verdict is Verdict.SYNTAX_ERROR and not steps and "```" in text:
        return "not_cleaned"
    return ""


def _starts_by_refusing(text: str) -> bool:
    """Whether its first line refuses, in words that are not code or a comment."""
    opening = text[:200].strip().partition("\n")[0]
    return not opening.startswith(("#", "<")) and bool(_REFUSAL.search(opening))


def _in_the_code(verdict: Verdict, detail: Detail) -> str:
    if verdict is Verdict.RUNTIME_ERROR and not detail:  # As where the tests are hidden.
        return "error"
    if limit := detail.get("limit"):
        return _BY_LIMIT[limit]
    if detail.get("inputs") == "added":
        return "edge_cases"
    if detail.get("missing_name") in _IMPORTABLE or detail.get("reason") == "missing_import":
        return "missing_import"
    if verdict is Verdict.RUNTIME_ERROR and (name := detail.get("error")):
        if name == "ModuleNotFoundError":
            return "unavailable_package"
        # An answer can name a class of its own as it likes, so those are counted together.
        is_built_in = isinstance(getattr(builtins, name, None), type)
        return EXCEPTION + (name if is_built_in else "another exception")
    if verdict is Verdict.WRONG_ANSWER and _differs_only_in_type(detail):
        return "wrong_type"
    return _BY_VERDICT[verdict]


def _differs_only_in_type(detail: Detail) -> bool:
    """Whether they differ only as (1, 2) and [1, 2] do, or "3" and 3."""
    shown = detail.get("expected", ""), detail.get("returned", "")
    if any("..." in text for text in shown):
        return False
    try:
        expected, returned = map(ast.literal_eval, shown)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError, OverflowError):
        return False
    return bool(expected != returned and _without_types(expected) == _without_types(returned))


def _without_types(value: object) -> object:
    return list(map(_without_types, value)) if isinstance(value, (list, tuple)) else str(value)
