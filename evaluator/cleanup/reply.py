"""From a whole reply to the text that follows the prompt."""

import re
import sys
from dataclasses import replace

from evaluator.cleanup import code_text, notations, wrappers
from evaluator.cleanup.answer import Answer, Task, find_answer, task_for
from evaluator.cleanup.blocks import Block, split_blocks
from evaluator.cleanup.candidates import Candidate, choose
from evaluator.cleanup.indentation import shifted
from evaluator.cleanup.markers import split_at_markers
from evaluator.cleanup.pruning import prune
from evaluator.cleanup.steps import STEPS
from evaluator.cleanup.syntax import Statement, mask, parses, split_statements

# Parsing is linear but slow, so only this much of a reply is ever parsed in one piece or in all.
_WINDOW, _BEFORE_FUNCTION, _ALL_BLOCKS = 24_000, 6_000, 48_000
_SEARCHED_FOR_MARKERS = 128_000
_MAX_BLOCKS = 12
_AT_MARGIN = re.compile(r"\n([^\s#][^\n]*)")
_IMPORT = re.compile(r"(?:import|from) (\w+)")
_RETURN = re.compile(r"\n[ \t]+return\b")
# This parses as a subscript, and may still be no code.
_STRAY_MARKER = re.compile(r"\[[A-Z][A-Z_]{2,40}\]+$", re.MULTILINE)
_STARTS_CODE = re.compile(r"^(?:[ \t]+[^\W\d]|def |return )", re.MULTILINE)
_PASSES = 5


def clean(
    text: str, prompt: str, entry_point: str, *, keeps_definitions: bool = False, context: str = ""
) -> tuple[str, tuple[str, ...]]:
    """Return the text to put after the prompt, blank if there is no code, and the steps taken.

    Code that needs nothing done comes back as it is. So does anything that was cleaned before.
    `context` is other code whose names the answer may use.
    """
    if not text.strip():
        return "", ("empty",)
    task = task_for(prompt, entry_point)
    if keeps_definitions or context:
        names = task.known_names | code_text.words_in(context)
        task = replace(task, keeps_definitions=keeps_definitions, known_names=names)
    if _is_plainly_tidy(text, task):
        return text, ()
    steps: set[str] = set()
    for _ in range(_PASSES):
        before, text = text, _clean_once(text, task, steps)
        if text == before or not text:
            break
    if "cut_off" in steps:
        steps.discard("no_function")
    return text, tuple(step for step in STEPS if step in steps)


def _is_plainly_tidy(text: str, task: Task) -> bool:
    """Whether it is the usual sample: a bare body, or standard imports and then the function."""
    if (
        len(text) > _WINDOW
        or task.filler
        or "\r" in text
        or "_x000D_" in text
        or _STRAY_MARKER.search(text)
    ):
        return False
    *imports, last = _AT_MARGIN.findall("\n" + text) or [""]
    if last:
        if text.lstrip("\n")[0] in " \t#" or not task.definition.match(last):
            return False
        modules = (_IMPORT.match(line) for line in imports)
        if not all(found and found[1] in sys.stdlib_module_names for found in modules):
            return False
        if task.inner_imports:
            return False
    elif task.definition.search(text):
        return False
    after_docstring = text[max(text.rfind('"""'), text.rfind("'''"), 0) :]
    return bool(_RETURN.search(after_docstring)) and parses(task.header + text)


def _clean_once(text: str, task: Task, steps: set[str]) -> str:
    blocks = _blocks_of(text, task, steps)
    found = _candidates(blocks, task)
    if not found:
        steps.add("no_function")
        return _other_code(blocks, task, steps)
    chosen = choose(found, blocks, steps)
    block, answer = chosen.block, chosen.answer
    if block.is_fenced:
        steps.add("fence")
    code = prune(answer, task, _other_statements(blocks, block))
    if len(block.text) > _WINDOW and not _is_self_contained(code, answer, block.text, task):
        return block.text
    steps |= answer.steps
    if not answer.is_valid and block is blocks[-1] and _ends_unfinished(code, block):
        steps.add("cut_off")
    if block.is_fenced and not block.is_closed and not answer.returns:
        steps.add("cut_off")
    return code


def _blocks_of(text: str, task: Task, steps: set[str]) -> list[Block]:
    text = notations.with_plain_line_breaks(text)
    if _is_python(text, task):
        return [Block(text, is_fenced=False)]
    text = wrappers.unwrapped(notations.decoded(text, steps), steps)
    if inline := re.fullmatch(r"[^`\n]*`(return [^`\n]+)`[^`\n]*\s*", text[:1000]):
        return [Block(inline[1], is_fenced=True)]
    rest_of_docstring, quotes, body = text[:_WINDOW].partition('"""')
    if text.count('"""') == 1 and "def " not in rest_of_docstring and _is_python(body, task):
        steps.add("echo")
        text = text.removeprefix(rest_of_docstring + quotes).lstrip(" ")
    blocks = split_blocks(text)
    unread, read = blocks[: -2 * _MAX_BLOCKS], blocks[-2 * _MAX_BLOCKS :]
    return unread + [part for block in read for part in _parts_of(block, task, steps)]


def _parts_of(block: Block, task: Task, steps: set[str]) -> list[Block]:
    """Return the block as plain code, in several parts if it has markers."""

    def plain(part: Block) -> Block:
        code = notations.as_plain_code(part.text, task.header)
        steps.update(["characters"] if code != part.text else [])
        return replace(part, text=code)

    block = plain(block)
    searched = _window(block.text, task, _SEARCHED_FOR_MARKERS)
    parts = [] if _is_python(block.text, task) else split_at_markers(searched, task.known_names)
    if len(parts) < 2:
        return [block]
    steps.add("tokens")
    before, _, after = block.text.partition(searched)
    parts = [before + parts[0], *parts[1:-1], parts[-1] + after]
    return [plain(replace(block, text=text)) for text in parts]


def _is_python(text: str, task: Task) -> bool:
    """Whether it is code as it stands, in which any markup is in a string or a comment."""
    code = mask(text)
    # A project has names that its prompts do not show, so there no subscript is taken for a marker.
    if not _STARTS_CODE.search(code) or (_STRAY_MARKER.search(code) and not task.keeps_definitions):
        return False
    if len(text) < _WINDOW:
        return parses(task.header + text) or parses(task.header + shifted(text, task.indent))
    starts_as_code = text.lstrip("\n").startswith(("    ", "\t", "def ", "import ", "from "))
    return starts_as_code and not re.search(r"```|<[|/]", code)


def _window(text: str, task: Task, length: int = _WINDOW) -> str:
    """Return the part of a very long text that is around its last definition of the function."""
    if len(text) <= length:
        return text
    start = max(0, text.rfind(f"def {task.entry_point}(") - _BEFORE_FUNCTION)
    if start:
        start = text.find("\n", start, start + _BEFORE_FUNCTION) + 1 or start
    return text[start : start + length]


def _is_self_contained(code: str, answer: Answer, whole: str, task: Task) -> bool:
    """Whether an answer found in a window ends there, and needs nothing from outside it."""
    window = _window(whole, task)
    if not answer.is_valid or (window.endswith(code[-200:]) and not whole.endswith(window)):
        return False
    names = Statement(task.header + code).names
    used = sorted(names.used - names.bound) if names else []
    keyword = r"def |class |import |from \S+ import [^\n]{0,80}?"
    binder = rf"\n(?:{keyword})?(?:{'|'.join(used[:200])})\b *[=(:\n,]"
    outside = "\n" + whole.replace(window, "\n", 1)
    defined = (found[0] for found in re.finditer(binder, outside)) if used else ()
    return not any(
        line[-1] == "=" or line.split()[0] in ("def", "class", "import", "from") for line in defined
    )


def _candidates(blocks: list[Block], task: Task) -> list[Candidate[Answer]]:
    """Return the answers in order. Of many blocks, only the first and the likeliest are read."""
    likely = [block for block in blocks[1:] if task.definition.search(block.text)]
    likely = (
        likely[-_MAX_BLOCKS:]
        + [block for block in blocks[1:] if "return" in block.text][-_MAX_BLOCKS:]
    )
    likely += [block for block in blocks[1:4] if block.is_fenced]
    chosen, size = {id(blocks[0])}, 0
    likely.reverse()
    for block in sorted(likely, key=lambda block: not task.definition.search(block.text)):
        if size < _ALL_BLOCKS and id(block) not in chosen:
            chosen.add(id(block))
            size += len(block.text)
    read = (
        (block, find_answer(_window(block.text, task), task))
        for block in blocks
        if id(block) in chosen
    )
    return [_candidate(block, answer, task, blocks) for block, answer in read if answer]


def _candidate(block: Block, answer: Answer, task: Task, blocks: list[Block]) -> Candidate[Answer]:
    position = next(at for at, other in enumerate(blocks) if other is block)
    is_body_at_start = position == 0 and block.text.lstrip("\n")[:1] in (" ", "\t")
    # A body that a sentence introduces is a fragment, which explains or amends the code before it.
    before = "\n".join(other.text for other in blocks[max(0, position - 3) : position])
    is_fragment = re.match(r"\w\S*(?: \S+){3}", before.rstrip().rpartition("\n")[2])
    is_indented_body = answer.is_valid and "indentation" not in answer.steps
    is_sealed = block.is_fenced and block.is_closed and "..." not in block.text
    return Candidate(
        block,
        answer,
        code=block.text[:_WINDOW] if block.is_fenced or answer.functions else answer.body,
        is_function=bool(answer.functions),
        is_whole_body=is_indented_body and not is_fragment and _uses_parameters(answer.body, task),
        is_finished=answer.is_valid or is_sealed,
        returns=answer.returns,
        continues_prompt=is_body_at_start and bool(answer.body.strip()),
    )


def _uses_parameters(body: str, task: Task) -> bool:
    parameters = code_text.parameters_in(task.header, task.entry_point)
    return not parameters or not parameters.isdisjoint(code_text.words_in(body))


def _other_statements(blocks: list[Block], chosen: Block) -> list[Statement]:
    others = [block.text for block in blocks if block is not chosen][-2 * _MAX_BLOCKS :]
    small = [text for text in others if len(text) < _ALL_BLOCKS // _MAX_BLOCKS]
    return [statement for text in small for statement in split_statements(shifted(text))[1:]]


def _other_code(blocks: list[Block], task: Task, steps: set[str]) -> str:
    """Return a function of another name, or a body with no `return`. It will run, and fail."""
    for block in reversed(blocks[:_MAX_BLOCKS]):
        statements = split_statements(block.text[: _WINDOW // 4])[1:]
        functions = [
            statement for statement in statements if statement.defines and statement.returns
        ]
        if functions:
            steps.update(["fence"] if block.is_fenced else [])
            code = prune(Answer("", statements, functions, True, True), task, [])
            return code.rstrip("\n") + "\n"
        body = shifted(block.text[:_WINDOW], task.indent) if block.is_fenced else ""
        if (
            Statement(body).looks_like_code
            and task.entry_point not in body
            and ("def " in body or _uses_parameters(body, task))
            and parses(task.header + body)
        ):
            steps.add("fence")
            return body
    if not blocks[-1].is_closed or blocks[-1].text.count('"""') % 2:
        steps.add("cut_off")
    return ""


def _ends_unfinished(code: str, block: Block) -> bool:
    if not block.is_closed:
        return True
    masked = mask(code).rstrip()
    is_open = sum(map(masked.count, "([{")) > sum(map(masked.count, ")]}"))
    is_in_string = masked.endswith('"') and code[len(masked) - 1] not in "\"'"
    return not block.is_fenced and (is_open or is_in_string or masked.endswith(tuple(":,.=+-*/")))
