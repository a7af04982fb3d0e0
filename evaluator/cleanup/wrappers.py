"""Removes what surrounds a reply: chat markers, special tokens and reasoning."""

import re
from collections.abc import Iterator
from itertools import islice

from evaluator.cleanup.syntax import parses

_MAX_MARKS = 2000
_FENCE_REACH, _MAX_FENCES_PARSED = 3000, 30
_THOUGHT = r"(?:\w{1,20}:)?(?:think(?:ing)?|thoughts?|reasoning|reflection|scratchpad|analysis)"
# A tag for thinking in any brackets, and the words and channels that some models have instead.
_REASONING = re.compile(
    rf"[<\[◁]\|?(?:/|(?:end|stop)[_ ](?:of[_ ])?){_THOUGHT}\|?[>\]▷]|\nHere is my response:\s*?\n"
    r"|<\|channel\|>final<\|message\|>|<channel\|>"
    r"|(?-i:assistantfinal|\Afinal(?=```|def |from |import |[A-Z][a-z]+ ))"
    rf"|(?P<open>(?:[<◁]\|?|(?<![\w)\]])\[(?=(?-i:[A-Z])))(?:(?:begin|start)_(?:of_)?)?"
    rf"{_THOUGHT}\|?[>\]▷]"
    r"|<\|channel\|>analysis<\|message\|>|<\|channel>thought"
    r"|\A\s*+(?-i:(?:assistant)?analysis(?=[A-Z])))",
    re.IGNORECASE,
)
_ANY_TAG = re.compile(r"</\w|^<\|?\w+\|?>|^\[/?[A-Z][A-Za-z_ ]+\]$", re.MULTILINE)
_ASSISTANT_TURN = re.compile(
    r"<\|im_start\|>assistant\n?|<\|start_header_id\|>assistant<\|end_header_id\|>\n*"
    r"|<\|start_of_role\|>assistant<\|end_of_role\|>|<start_of_turn>model\n?|<\|assistant\|>\n?"
    r"|<\uff5cAssistant\uff5c>|\[/INST\]"
)
_OPENS_CONVERSATION = re.compile(r"\s*+(?:<\||<\uff5c|<s>|<bos>|<start_of_turn>|\[INST\])")
# What a server should have stopped at. Any other token only separates the parts of a reply.
_END_OF_TURN = re.compile(
    r"<[|\uff5c]?(?:(?:end|begin|start)[_▁]?of[_▁]?(?:text|turn|sentence|prompt|message)"
    r"|[be]o[stm](?:_id)?|/?s"
    r"|im_(?:start|end)|(?<=\|)(?:end|return|user)|file_sep\w*|fim\w{1,9}|pad)[|\uff5c]?>",
    re.IGNORECASE,
)


def _marks(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """Return the marks that are not in a string or a comment of a line of code."""
    for found in islice(pattern.finditer(text), _MAX_MARKS):
        before = text[max(0, found.start() - 200) : found.start()].rpartition("\n")[2]
        if any(sign in before for sign in "\"'"):
            line = (before + text[found.start() : found.end() + 200].partition("\n")[0]).strip()
            line = line.removeprefix("el") if line.startswith("elif ") else line
            if parses(line + " pass" if line.endswith(":") else line):
                continue
        elif "# " in before and (text[found.end() : found.end() + 1] == " " or found.lastgroup):
            continue
        yield found


def _outside_code(marks: Iterator[re.Match[str]], text: str) -> list[re.Match[str]]:
    """Leave out the marks in a fenced block that is sound Python, and so is about them."""
    kept = []
    for count, found in enumerate(marks):
        before = text[max(0, found.start() - _FENCE_REACH) : found.start()].rpartition("```")
        after = text[found.start() : found.start() + _FENCE_REACH].partition("```")
        code = before[2].partition("\n")[2] + after[0]
        is_fenced = count < _MAX_FENCES_PARSED and before[1] and after[1] and "return" in code
        if not (is_fenced and parses(code)):
            kept.append(found)
    return kept


def assistants_turn(text: str, steps: set[str]) -> str:
    if _OPENS_CONVERSATION.match(text) and (turn := _ASSISTANT_TURN.search(text)):
        steps.add("tokens")
        return text[turn.end() :]
    return text


def without_reasoning(text: str, steps: set[str]) -> str:
    kept: list[str] = []
    start, opened_at, is_thinking = 0, 0, False
    for found in _outside_code(_marks(_REASONING, text), text):
        if found["open"]:
            if not is_thinking:
                kept.append(text[start : found.start()])
            opened_at, is_thinking = found.end(), True
        else:
            if not is_thinking:
                kept.clear()  # The opening tag was in the prompt.
            start, is_thinking = found.end(), False
        steps.add("reasoning")
    # Another tag after an opening one may close it, in a way that is not known here.
    if not is_thinking or _ANY_TAG.search(text, opened_at):
        kept.append(text[max(start, opened_at) :])
    elif not any(part.strip() for part in kept):
        steps.add("cut_off")
    return "".join(kept)


def before_end_token(text: str, steps: set[str]) -> str:
    start = 0
    for found in _marks(_END_OF_TURN, text):
        steps.add("tokens")
        if text[start : found.start()].strip():
            return text[start : found.start()]
        start = found.end()
    return text[start:]


def unwrapped(text: str, steps: set[str]) -> str:
    for stage in (assistants_turn, without_reasoning, before_end_token):
        text = stage(text, steps)
    return text
