"""Chooses among a reply's answers, in any language. Which one would pass is never asked."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Generic, TypeVar

from evaluator.cleanup.blocks import Block

Answer = TypeVar("Answer")

_DISOWNS = re.compile(
    r"(?:common (?:mistake|error|pitfall)|(?:do not|don't|never) (?:write|do|use) (?:it|this)"
    r"|(?:wrong|incorrect|buggy) (?:way|version|approach|code) (?:would|was)"
    r"|that (?:does not|doesn't) (?:handle|work))[^.!:\n]{0,60}:?\s*\Z",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"(?:#|//|/\*) *(?:(?:write )?your (?:code|implementation|solution)(?: goes)? here|TODO\b)",
    re.IGNORECASE,
)
_EMPTY_VALUE = re.compile(
    r"|-?[01](?:\.0)?|[Ff]alse|[Tt]rue|None|null|nil|[\"']{2}|\[\]|\{\}|\.\.\."
)
_TEMPLATE_LINES = 6


@dataclass(frozen=True)
class Candidate(Generic[Answer]):
    """One thing in a reply that could be its answer."""

    block: Block
    # Whatever its language needs in order to build the program.
    answer: Answer
    # Its own lines, without what follows them in the block.
    code: str
    # It has a header, and is not a bare body.
    is_function: bool
    # It is not cut off, nor a sketch.
    is_finished: bool
    returns: bool
    # It opens the reply and goes straight on from the prompt, as a base model's body does.
    continues_prompt: bool = False
    # It has no header, but stands alone as an answer does.
    is_whole_body: bool = False


def choose(
    candidates: list[Candidate[Answer]], blocks: list[Block], steps: set[str]
) -> Candidate[Answer]:
    """Return the reply's last answer, unless it opens with a base model's body."""
    asides = _asides(candidates, blocks)
    first = candidates[0]
    if first.continues_prompt and first.is_finished and first.returns and id(first) not in asides:
        return first

    def standing(candidate: Candidate[Answer]) -> tuple[bool, ...]:
        is_meant = candidate.returns and id(candidate) not in asides
        is_whole = candidate.is_function or candidate.is_whole_body
        return (
            is_meant,
            is_meant and candidate.is_finished,
            is_whole,
            candidate.returns,
            candidate.block.is_fenced or (is_meant and is_whole and candidate.is_finished),
        )

    if sum(map(_is_offered_as_answer, candidates)) > 1:
        steps.add("last_answer")
    return max(reversed(candidates), key=standing)


def _is_offered_as_answer(candidate: Candidate[Answer]) -> bool:
    return candidate.returns and (candidate.block.is_fenced or candidate.is_function)


def _asides(candidates: list[Candidate[Answer]], blocks: list[Block]) -> set[int]:
    """Return the ids of candidates that quote, leave a blank, or show what not to write."""
    introductions = {id(block): before.text[-200:] for before, block in pairwise(blocks)}
    seen: set[str] = set()
    asides = set()
    for candidate in candidates:
        lines = set(map(str.strip, candidate.code.split("\n"))) - {""}
        is_quotation = not candidate.is_function and lines < seen
        is_template = len(lines) < _TEMPLATE_LINES and _PLACEHOLDER.search(candidate.code)
        is_disowned = _DISOWNS.search(introductions.get(id(candidate.block), ""))
        if is_quotation or is_disowned or (is_template and _is_bare(candidate)):
            asides.add(id(candidate))
        if _is_offered_as_answer(candidate):
            seen |= lines
    return asides


def _is_bare(candidate: Candidate[Answer]) -> bool:
    """Whether it has no code of its own. "Your code here" above real code is not bare."""
    returned = re.findall(r"\breturn\b([^\n;]*)", candidate.code)
    return all(_EMPTY_VALUE.fullmatch(value.strip()) for value in returned)
