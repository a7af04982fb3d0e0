"""Finds tokens, cost and latency in a provider's response, or in a row of a samples file."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from evaluator.files.names import plain
from evaluator.providers.usage import Usage

# Each figure's names, as `plain` writes them.
_INPUT = ("inputtokens", "prompttokens", "prompttokencount", "promptevalcount", "tokensin")
_OUTPUT = ("outputtokens", "completiontokens", "candidatestokencount", "evalcount", "tokensout")
_TOTAL = ("totaltokens", "totaltokencount")
_REASONING = ("reasoningtokens", "thoughtstokencount")
_CACHED = ("cachedtokens", "cachedcontenttokencount", "promptcachehittokens")
# Anthropic leaves these out of its `input_tokens`, where others count them in.
_CACHE_READS = ("cachereadinputtokens", "inputtokenscacheread")
_CACHE_WRITES = ("cachecreationinputtokens", "inputtokenscachewrite")
_ALL_CACHE_WRITES = (*_CACHE_WRITES, "cachewritetokens")
_DOLLARS = ("costusd", "usdcost")
# A bare "latency" or "duration" has no unit, and so is left unread.
_IN_A_SECOND = {"latencyseconds": 1, "latencys": 1, "latencyms": 10**3, "totalduration": 10**9}
_KNOWN = {
    *_INPUT,
    *_OUTPUT,
    *_TOTAL,
    *_REASONING,
    *_CACHED,
    *_CACHE_READS,
    *_ALL_CACHE_WRITES,
    *_DOLLARS,
    *_IN_A_SECOND,
    "cost",
    "upstreaminferencecost",
}
# The objects through which a row leads to its figures. Any other, such as a grader's, is not read.
_WRAPPER = re.compile(
    "usage|usagemetadata|tokenusage|response|rawresponse|body|result|message|output|modeloutput"
    "|costdetails|meta|metadata|responsemetadata|(prompt|completion|input|output)tokens?details"
)
_MAX_DEPTH, _LARGEST = 5, 10**15
# As 1,234 and 1.234 are: a thousand in one country, and about one in another.
_GROUPED = re.compile(r"[1-9]\d{0,2}([,. \u00a0\u202f]\d{3})+")


def usage_in(row: Mapping[str, Any]) -> Usage:
    found: dict[str, float] = {}
    _collect(row, found, _MAX_DEPTH)
    if not found:
        return Usage()

    def count(names: tuple[str, ...]) -> int | None:
        return next((int(found[name]) for name in names if name in found), None)

    read, written, cached = count(_INPUT), count(_OUTPUT), count(_CACHED)
    reasoning = count(_REASONING)
    total, in_cache = count(_TOTAL), (count(_CACHE_READS) or 0) + (count(_CACHE_WRITES) or 0)
    cached = cached or count(_CACHE_READS)
    if read is not None and in_cache:
        is_counted_in = (
            "prompttokens" in found if total is None else read + in_cache + (written or 0) > total
        )
        read += 0 if is_counted_in else in_cache
    # Gemini and xAI leave reasoning out of the reply's count, and only the total shows it.
    if total and read is not None and total - read > (written or 0):
        reasoning = reasoning or (None if written is None else total - read - written)
        written = total - read
    elif not total and "thoughtstokencount" in found:
        written = (written or 0) + (reasoning or 0)
    # Alone, "cost" could be anything. Beside tokens it is dollars, as in OpenRouter's responses.
    cost_names = _DOLLARS if written is None else (*_DOLLARS, "cost")
    cost = next((found[name] for name in cost_names if name in found), None)
    if cost is not None:  # With a key of the user's own, OpenRouter's cost is only its fee.
        cost += found.get("upstreaminferencecost", 0) * found.get("isbyok", 0)
    if read == 0:  # Every prompt has some tokens, so this server does not count them.
        return Usage(cost_usd=cost or None, latency_seconds=_seconds(found))
    writes = count(_ALL_CACHE_WRITES) or None
    return Usage(read, written, cached or None, reasoning or None, cost, _seconds(found), writes)


def _seconds(found: dict[str, float]) -> float | None:
    if "evalcount" not in found:  # Only Ollama's is known to be in nanoseconds.
        found.pop("totalduration", None)
    return next((found[name] / unit for name, unit in _IN_A_SECOND.items() if name in found), None)


def _collect(row: Mapping[str, Any], found: dict[str, float], depth: int) -> None:
    for name, value in row.items():
        if isinstance(value, dict):
            if depth and _WRAPPER.fullmatch(plain(name)):
                _collect(value, found, depth - 1)
            continue
        if name == "is_byok" and value is True:
            found["isbyok"] = 1
        *wrappers, last = map(plain, name.split("."))  # A table's column: usage.prompt_tokens.
        if last in _KNOWN and all(map(_WRAPPER.fullmatch, wrappers)):
            is_count = "token" in last or "count" in last
            if (number := _number(value, is_count=is_count)) is not None:
                found.setdefault(last, number)


def _number(value: object, *, is_count: bool) -> float | None:
    """Read a number, even as a spreadsheet writes it in any country. If ambiguous, it is None."""
    if isinstance(value, str):
        text = value[:40].strip().removeprefix("$")
        if is_count and _GROUPED.fullmatch(text):
            text = re.sub(r"\D", "", text)
        elif "," in text and _GROUPED.fullmatch(text):
            return None
        with suppress(ValueError):
            value = float(text.replace(",", "."))
    if isinstance(value, bool) or not isinstance(value, (int, float)):
        return None
    return value if 0 <= value < _LARGEST else None
