"""From a whole reply to a function's body, or to a whole function that replaces the prompt's."""

import re
from dataclasses import replace
from functools import lru_cache

from evaluator.cleanup import markers, notations, wrappers
from evaluator.cleanup.blocks import LANGUAGE_LABELS, Block, split_blocks
from evaluator.cleanup.braced import assembly
from evaluator.cleanup.braced.answers import (
    Body,
    Function,
    Task,
    candidates_in,
    items_in,
    other_functions,
)
from evaluator.cleanup.braced.syntax import Item, mask
from evaluator.cleanup.candidates import Candidate, choose
from evaluator.cleanup.parts import Parts
from evaluator.cleanup.steps import STEPS

# No more of a reply than this is read as code, in its first block or in all the others.
_WINDOW = 48_000
_MAX_BLOCKS = 24
_MARKUP = re.compile(r"^[`~<\[]|```|<\||</\w+>|assistantfinal|\A\s*analysis[A-Z]", re.MULTILINE)
_task_for = lru_cache(maxsize=1024)(Task)


def clean(text: str, prompt: str, entry_point: str, language: str) -> Parts:
    if not text.strip():
        return Parts(prompt, "", steps=("empty",))
    task, steps = _task_for(prompt, entry_point, language), set[str]()
    blocks = _blocks(notations.decoded(text, steps), steps)
    candidates = [
        candidate
        for block in blocks
        if block.is_fenced or block is blocks[0] or entry_point in block.text
        for candidate in candidates_in(block, task, is_first=block is blocks[0])
    ]
    candidates = [
        candidate for candidate in candidates if not _is_other_language(candidate.block, task)
    ] or [candidate for candidate in candidates if candidate.is_function]
    imports: list[Item] = []
    if candidates:
        chosen = choose(candidates, blocks, steps)
        prompt, answer = _assembled(chosen, blocks, task, steps)
        imports = _imports(chosen, candidates, blocks, task)
    else:
        prompt, answer, imports = _without_function(blocks, task, steps)
    lines = dict.fromkeys(
        item.text[len(item.masked) - len(item.masked.lstrip()) :].strip() for item in imports
    )
    new = tuple(line for line in lines if line not in prompt)
    return Parts(prompt, answer, tuple(step for step in STEPS if step in steps), new)


def _blocks(text: str, steps: set[str]) -> list[Block]:
    """Return the first block, and as many of the last as there is room for."""
    # In a reply that is plain code, whatever looks like markup is in a string or a comment.
    if len(text) < _WINDOW and not _MARKUP.search(mask(text, "java")):
        return [Block(text, is_fenced=False)]
    marked = wrappers.unwrapped(text, steps)
    if (text := markers.without_markers(marked)) != marked:
        steps.add("tokens")
    first, *others = split_blocks(text)
    kept, room = [], _WINDOW
    for block in reversed(others[-2 * _MAX_BLOCKS :]):
        if room > 0:
            kept.append(replace(block, text=block.text[: room if block.is_fenced else 4000]))
            room -= len(kept[-1].text)
    return [replace(first, text=first.text[:_WINDOW]), *reversed(kept)]


def _is_other_language(block: Block, task: Task) -> bool:
    return block.label in LANGUAGE_LABELS and block.label not in task.rules.labels


def _assembled(
    chosen: Candidate[Function | Body], blocks: list[Block], task: Task, steps: set[str]
) -> tuple[str, str]:
    if chosen.block.is_fenced:
        steps.add("fence")
    others = [
        block.text
        for block in blocks
        if block.is_fenced and block is not chosen.block and not _is_other_language(block, task)
    ]
    if isinstance(chosen.answer, Function):
        elsewhere = [item for text in others for item in items_in(text, task)]
        return assembly.with_function(chosen.answer, elsewhere, task, steps)
    # A fence stands between them, so that the scanner takes each for run-on.
    following = "".join(f"\n```\n{text}" for text in others)
    return assembly.with_body(chosen.answer, following, task, steps)


def _imports(
    chosen: Candidate[Function | Body],
    candidates: list[Candidate[Function | Body]],
    blocks: list[Block],
    task: Task,
) -> list[Item]:
    """Return the answer's imports, and any that stand alone, as after "First add this header"."""
    answers = {id(candidate.block) for candidate in candidates if candidate.is_function}
    answers |= {id(block) for block in blocks if _is_other_language(block, task)}
    alone = [block for block in blocks if block.is_fenced and id(block) not in answers]
    items = []
    if not chosen.continues_prompt:
        items = [item for block in alone for item in items_in(block.text, task)]
    if isinstance(function := chosen.answer, Function):
        position = function.items.index(function.definition)
        items += function.outside + function.items[:position]
    return [item for item in items if item.is_import]


def _without_function(
    blocks: list[Block], task: Task, steps: set[str]
) -> tuple[str, str, list[Item]]:
    for block in reversed(blocks):
        if block.is_fenced and (functions := other_functions(block, task)):
            steps.update(["no_function", "fence"])
            imports = [item for item in items_in(block.text, task) if item.is_import]
            return *assembly.with_other_functions(functions, task), imports
    steps.add("no_function" if blocks[-1].is_closed else "cut_off")
    return task.prompt, "", []
