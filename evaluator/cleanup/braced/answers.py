"""Finds what could be the answer in a block: a whole function, a wrapped one, or a body."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from evaluator.cleanup.blocks import Block
from evaluator.cleanup.braced.languages import RULES, Rules
from evaluator.cleanup.braced.syntax import Item, closing, mask, split_items
from evaluator.cleanup.candidates import Candidate

_MAX_DEFINITIONS, _MAX_NAMESPACES = 4, 3
_PROSE = re.compile(
    r"^(?:#{1,4} |[*\d.-]{1,3} )?\**[A-Z][a-z'’]*[,!:]?(?: [^\s;{}=]+){1,200}+$", re.MULTILINE
)
_RETURNS = re.compile(r"(?:^|[;:{})]|else)[ \t]*+(?:return|throw|panic)\b|=> *[^\s{]", re.MULTILINE)
_AFTER_METHOD_NAME = r"(?:\([^(){};]*\)[\w\s]*\{|[:=] *(?:\(|function))"
_WRAPPER = re.compile(r"(?:\w+ )*?(class|struct|namespace|const) +(\w*)[^(){};]*\{")


@dataclass(frozen=True)
class Task:
    prompt: str
    entry_point: str
    language: str

    @property
    def rules(self) -> Rules:
        return RULES[self.language]

    @cached_property
    def opening(self) -> str:
        """The prompt up to the brace of its class, if it has one."""
        start = mask(self.prompt, self.language).find("{") + 1 if self.rules.enclosing_class else 0
        return self.prompt[:start]

    @cached_property
    def _items(self) -> list[Item]:
        return split_items(self.prompt[len(self.opening) :], self.language)

    @property
    def given(self) -> list[Item]:
        """What the prompt has before the function to write."""
        return self._items[:-1]

    @property
    def header(self) -> Item:
        """The function to write, as far as the prompt goes."""
        return self._items[-1]

    @cached_property
    def open_braces(self) -> int:
        """Those that a body must close."""
        return self.header.masked.count("{") - self.header.masked.count("}")


@dataclass(frozen=True)
class Function:
    """A whole function, which takes the place of the prompt's header."""

    definition: Item
    # Its block's items, itself among them.
    items: list[Item]
    # Those that stood outside its class, where the prompt has a class.
    outside: list[Item] = field(default_factory=list)
    # Where `definition` is a class: what goes before the function's name in a call.
    reached_by: str = ""


@dataclass(frozen=True)
class Body:
    text: str
    # Just past the brace that closes the prompt's function. None if it has none.
    end: int | None
    still_open: int
    had_prose: bool


def items_in(text: str, task: Task) -> list[Item]:
    for pattern, replacement in task.rules.rewrites:
        text = pattern.sub(replacement, text)
    return split_items(text, task.language)


def candidates_in(block: Block, task: Task, *, is_first: bool) -> list[Candidate[Function | Body]]:
    found: list[Candidate[Function | Body]] = []
    functions = _functions(items_in(block.text, task), task)
    if block.is_fenced or is_first:
        body = _body(block, task)
        code = body.text[: body.end]
        masked = mask(code, task.language)
        starts_indented = code.lstrip("\n")[:1] in (" ", "\t")
        if functions and (body.end or starts_indented) and _returns_outside_braces(masked):
            # Whatever has the function's name in there is one of its locals.
            functions = [
                function for function in functions if function.definition.text.strip() not in code
            ]
            is_body = True
        else:
            is_body = not (functions and _functions(items_in(code, task), task))
            is_body = is_body and not (block.is_fenced and other_functions(block, task))
        returns = bool(_RETURNS.search(masked))
        if is_body and (returns or body.end):
            is_finished = body.end is not None or (block.is_closed and body.still_open == 1)
            continues_prompt = is_first and (body.end is not None or starts_indented)
            found.append(
                Candidate(block, body, code, False, is_finished, returns, continues_prompt)
            )
    for function in functions[-_MAX_DEFINITIONS:]:
        item = function.definition
        returns = bool(_RETURNS.search(item.masked)) or "{" not in item.masked
        found.append(Candidate(block, function, item.text, True, item.is_closed, returns))
    return found


def _returns_outside_braces(masked: str) -> bool:
    depth = 0
    for found in re.finditer(r"[{}]|^[ \t]*+return\b", masked, re.MULTILINE):
        if found[0] == "{":
            depth += 1
        elif found[0] == "}":
            depth -= 1
        elif depth == 0:
            return True
    return False


def other_functions(block: Block, task: Task) -> list[Item]:
    """Return a block's items, if they are all definitions and example calls, and so no body."""
    own = [
        item
        for item in items_in(block.text, task)
        if not item.is_import and not item.head.startswith(("using", "package"))
    ]
    are_outside = all(item.is_closed and (item.name or "console" in item.words) for item in own)
    return own if own and own[0].name and own[0].has_body and are_outside else []


def _body(block: Block, task: Task) -> Body:
    text, masked = block.text, mask(block.text, task.language)
    end, _ = closing(masked, task.open_braces)
    # A line is looked at with its quotes, since prose has apostrophes, but not in a comment.
    code = _PROSE.sub(lambda line: line[0] if masked[line.start()] in ' "' else "", text[:end])
    whole = code + (text[end:] if end else "")
    return Body(whole, *closing(mask(whole, task.language), task.open_braces), whole != text)


def _functions(items: list[Item], task: Task, depth: int = 0) -> list[Function]:
    """Return the candidates at the top level, or else in the last wrapper that has any."""
    if definitions := _definitions(items, task):
        return [Function(item, items) for item in definitions]
    wrappers = [
        (item, found)
        for item in items
        if (found := _WRAPPER.match(item.head)) and task.entry_point in item.words
    ]
    for item, found in reversed(wrappers[-2:] if depth < _MAX_NAMESPACES else []):
        keyword, name = found.groups()
        if task.rules.enclosing_class:
            functions = _members(item, items, task)
        elif keyword == "namespace":
            functions = _functions(_without_namespace(item, name, items, task), task, depth + 1)
        else:
            functions = _in_class(item, keyword, name, items, task)
        if functions:
            return functions
    return []


def _definitions(items: list[Item], task: Task) -> list[Item]:
    """Return the function's definitions, less overloads with more parameters than the prompt's."""
    found = [item for item in items if item.name == task.entry_point and item.has_body]
    alike = [
        function for function in found if len(function.parameters) == len(task.header.parameters)
    ]
    if not task.rules.has_overloads or not alike:
        return found[:1] if task.rules.has_overloads else found
    return [function for function in alike if function.parameters == alike[0].parameters]


def _inside(wrapper: Item) -> tuple[int, int | None]:
    start = wrapper.masked.find("{") + 1
    end, _ = closing(wrapper.masked[start:])
    return start, end and start + end - 1


def _members(wrapper: Item, items: list[Item], task: Task) -> list[Function]:
    """Return the candidates among a class's members, which move to the prompt's class."""
    inner = wrapper.text[slice(*_inside(wrapper))]
    if wrapper.name:
        inner = re.sub(rf"\b{wrapper.name}(?=\.|::|\(\))", task.rules.enclosing_class, inner)
    members = items_in(inner, task)
    position = items.index(wrapper)
    prose = next((at for at in range(position, len(items)) if items[at].is_prose), len(items))
    outside = [item for item in items[:prose] if item is not wrapper and not item.is_prose]
    return [Function(item, members, outside) for item in _definitions(members, task)]


def _without_namespace(wrapper: Item, name: str, items: list[Item], task: Task) -> list[Item]:
    """Return the items with each namespace replaced by its members."""
    inner = wrapper.text[slice(*_inside(wrapper))]
    members = items_in(inner.replace(f"{name}::", "") if name else inner, task)
    groups = (members if item is wrapper else [item] for item in items)
    using = f"using namespace {name};"
    return [item for group in groups for item in group if not item.head.startswith(using)]


def _in_class(
    wrapper: Item, keyword: str, name: str, items: list[Item], task: Task
) -> list[Function]:
    """Return the candidates whose class stays whole, with the prompt's function calling it."""
    inner = wrapper.masked[slice(*_inside(wrapper))]
    header = rf"(static )?(?<![\w.$]){re.escape(task.entry_point)}\s*{_AFTER_METHOD_NAME}"
    method, calls = re.search(header, inner), dict(task.rules.wrapped_calls)
    if method is None or keyword not in calls:
        return []
    call = calls["static"] if method[1] and "static" in calls else calls[keyword]
    return [Function(wrapper, items, reached_by=call.format(name))]
