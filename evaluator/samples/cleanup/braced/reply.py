"""From a whole reply to a function's body, or to a whole function that replaces the prompt's."""

import re
from dataclasses import dataclass

from evaluator.samples.cleanup import wrappers
from evaluator.samples.cleanup.blocks import Block, split_blocks
from evaluator.samples.cleanup.braced.pruning import needed
from evaluator.samples.cleanup.braced.syntax import Item, closing, mask, split_items
from evaluator.samples.cleanup.steps import STEPS

# No more of a reply than this is read as code, in one block or in all of them.
_WINDOW = 48_000
_MAX_BLOCKS, _MAX_ITEMS = 12, 300
_PROSE = re.compile(
    r"^(?:#{1,4} |[*\d.-]{1,3} )?\**[A-Z][a-z'’]*[,!:]?(?: [^\s;{}=]+){1,200}+$", re.M
)
_IMPORT = re.compile(
    r"""^import (?:\* as )?([\w$]{1,50}|\{[\w$, ]{1,200}\}) from (['"][\w:/-]{1,50}['"])""", re.M
)
_RETURNS = re.compile(r"\b(?:return|throw|panic)\b|=> *[^\s{]")
_EXPORT = re.compile(r"^export (?:default )?(?=function|const|let|class|async)", re.MULTILINE)


@dataclass(frozen=True)
class Parts:
    # The prompt, less whatever the answer defines again.
    prompt: str
    # Blank if there is no code.
    answer: str
    imports: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()
    is_cleaned: bool = False


@dataclass(frozen=True)
class _Code:
    """A block's items. In Java those are its class's members, and `outside` has the rest."""

    items: list[Item]
    outside: list[Item]

    def definition(self, name: str) -> Item | None:
        """The first: a later one of that name is an overload."""
        return next((each for each in self.items if each.name == name and each.has_body), None)


def clean(text: str, prompt: str, entry_point: str, language: str) -> Parts:
    if not text.strip():
        return Parts(prompt, "", steps=("empty",))
    steps: set[str] = set()
    blocks = _blocks(text.replace("\r\n", "\n"), language, steps)
    read = [(block, _read(block.text, entry_point, language)) for block in blocks]
    whole = [(block, code) for block, code in read if code.definition(entry_point)]
    bodies = [each for each in blocks if _RETURNS.search(mask(each.text, language))]
    if _is_continuation(blocks[0], entry_point, language):
        whole, bodies = [], blocks[:1]
    answer = ""
    # Such as "First add this header". Another answer's imports are that answer's own.
    imports = [
        item
        for each, code in read
        if each.is_fenced and not code.definition(entry_point)
        for item in code.items
        if item.is_import
    ]
    if whole:
        block, code = max(
            reversed(whole), key=lambda pair: _standing(pair[0], pair[1], entry_point)
        )
        others = [other for each, other in read if each.is_fenced and each is not block]
        steps.update(["last_answer"] * (len(whole) > 1))
        prompt, answer = _whole_function(code, others, prompt, entry_point, steps)
        imports += [each for each in code.outside + code.items if each.is_import]
    elif bodies := [each for each in bodies if each.is_fenced] or bodies[:1]:
        block = bodies[-1]
        items = _read(block.text, entry_point, language).items
        own = [
            each
            for each in items
            if not each.is_import and not each.head.startswith(("using", "package"))
        ]
        if (
            block.is_fenced
            and own
            and own[0].name
            and own[0].has_body
            and all(_is_outside(each) for each in own)
        ):
            steps.add(
                "no_function"
            )  # It runs all the same, so that its failure says what is missing.
            opening, given = _given(prompt, language)
            prompt = opening + "".join(each.text for each in given)
            answer = "".join(each.text for each in own if each.name != "main") + "}" * (
                language == "java"
            )
        else:
            answer = _body(block.text, prompt, entry_point, language, steps)
    else:
        steps.add("no_function" if blocks[-1].is_closed else "cut_off")
    if answer and block.is_fenced:
        steps.add("fence")
    lines = dict.fromkeys(
        each.text[len(each.masked) - len(each.masked.lstrip()) :] for each in imports
    )
    new = tuple(line.strip() for line in lines if line.strip() not in prompt)
    return Parts(prompt, answer, new, tuple(step for step in STEPS if step in steps), True)


def _is_outside(item: Item) -> bool:
    """A body has a `return` of its own, or the brace that closes its function."""
    return (
        item.is_closed
        and bool(item.name or "console" in item.words)
        and closing(item.masked)[0] is None
    )


def _blocks(text: str, language: str, steps: set[str]) -> list[Block]:
    # In a reply that is plain code, whatever looks like markup is in a string or a comment.
    if len(text) < _WINDOW and not re.search(r"^[`~<\[]|<\||</\w+>", mask(text, "java"), re.M):
        blocks = [Block(text, is_fenced=False)]
    else:
        text = wrappers.without_reasoning(wrappers.assistants_turn(text, steps), steps)
        blocks = split_blocks(wrappers.before_end_token(text, steps))
    kept, room = [], _WINDOW
    for block in reversed(blocks[1:][-2 * _MAX_BLOCKS :]):
        if block.is_fenced and room > 0:
            kept.append(Block(block.text[:room], True, block.is_closed))
            room -= len(block.text)
    loose = blocks[0].text[:_WINDOW]
    if (code := _without_prose(loose, language)) != loose and not kept:
        steps.add("prose")
    return [Block(code, is_fenced=False), *reversed(kept)]


def _without_prose(text: str, language: str) -> str:
    """A line is looked at with its quotes, since prose has apostrophes, but not in a comment."""
    masked = mask(text, language)
    return _PROSE.sub(lambda found: found[0] if masked[found.start()] in ' "' else "", text)


def _is_continuation(block: Block, entry_point: str, language: str) -> bool:
    """A base model's body closes the prompt's function. Whatever follows it is run-on."""
    end, _ = closing(mask(block.text, language))
    return end is not None and not _read(block.text[:end], entry_point, language).definition(
        entry_point
    )


def _read(text: str, entry_point: str, language: str) -> _Code:
    if language == "js":
        text = _IMPORT.sub(r"const \1 = require(\2)", _EXPORT.sub("", text))
    items = split_items(text, language)[:_MAX_ITEMS]
    if language == "java":
        for each in (each for each in items if re.match(r"(?:\w+ )*class ", each.head)):
            start = each.masked.find("{") + 1
            end, _ = closing(each.masked[start:])
            inner = each.text[start : end and start + end - 1]
            if each.name:  # Its members move to the prompt's class.
                inner = re.sub(rf"\b{each.name}(?=\.|::|\(\))", "Solution", inner)
            members = _Code(
                split_items(inner, language)[:_MAX_ITEMS], [i for i in items if i is not each]
            )
            if members.definition(entry_point):
                return members
    return _Code(items, [])


def _standing(block: Block, code: _Code, entry_point: str) -> tuple[bool, ...]:
    """The reply's last word, unless that is unfinished or a sketch."""
    answer = code.definition(entry_point)
    assert answer
    returns = bool(_RETURNS.search(answer.masked)) or "{" not in answer.masked
    return answer.is_closed and returns, answer.is_closed, block.is_fenced


def _whole_function(
    code: _Code, others: list[_Code], prompt: str, entry_point: str, steps: set[str]
) -> tuple[str, str]:
    answer = code.definition(entry_point)
    assert answer
    if not answer.is_closed:
        steps.add("cut_off")
    opening, given = _given(prompt, answer.language)
    defined = {"", entry_point, *(each.name for each in (*code.items, *code.outside, *given))}
    borrowed = {
        each.name: each for other in others for each in other.items if each.name not in defined
    }
    items = [*borrowed.values(), *code.items, *code.outside]
    kept = needed(items, answer, entry_point, steps if not borrowed else set())
    if any(each is borrowed.get(each.name) for each in kept):
        steps.add("other_blocks")
    steps.add("whole_function")
    replaced = {each.name for each in kept if each.has_body} - {""}
    prompt = opening + "".join(each.text for each in given if each.name not in replaced)
    outside = {id(each) for each in code.outside}
    text = "".join(each.text for each in kept if id(each) not in outside)
    if answer.language == "java":
        classes = (_not_public(each.text) for each in kept if id(each) in outside)
        text += "}\n" + "".join(classes)
    return prompt, text


def _not_public(text: str) -> str:
    """The tests' class is the file's one public class."""
    return re.sub(r"^public ", "", text, count=1, flags=re.MULTILINE)


def _given(prompt: str, language: str) -> tuple[str, list[Item]]:
    """The prompt up to its class's opening, and its items before the function to write."""
    start = mask(prompt, language).find("{") + 1 if language == "java" else 0
    return prompt[:start], split_items(prompt[start:], language)[:-1]


def _body(text: str, prompt: str, entry_point: str, language: str, steps: set[str]) -> str:
    """It keeps its text, unless something after it must go or a brace must be added."""
    masked, is_java = mask(text, language), language == "java"
    given = mask(prompt, language)
    end, still_open = closing(masked, given.count("{") - given.count("}") - is_java)
    if end is None:
        last = masked.rstrip()[-1:]
        is_finished = last in ";}" or (language in ("go", "js") and last not in ",(+-*/&|=<>.")
        if still_open > 1 or not is_finished:
            steps.add("cut_off")
            return text
        steps.add("brace")
        return text.rstrip() + "\n}" * (1 + is_java) + "\n"
    class_end = closing(masked[end:])[0] if is_java else None
    inside = split_items(text[end : class_end and end + class_end - 1], language)
    outside = split_items(text[end + class_end :], language) if class_end else []
    answer = Item(text[:end], masked[:end], language)
    rest = (inside + outside)[:_MAX_ITEMS]
    kept = needed([answer, *rest], answer, entry_point, steps)[1:]
    if len(kept) == sum(bool(each.head.strip("; \n")) for each in rest) and (
        class_end or not is_java
    ):
        return text
    if not all(each.is_closed for each in rest):
        steps.add("tail")
    if is_java and not class_end:
        steps.add("brace")
    members = [each.text for each in kept if not any(each is other for other in outside)]
    classes = [each.text for each in kept if any(each is other for other in outside)]
    return "".join([text[:end], "\n", *members, "}\n" * is_java, *classes])
