"""Puts the chosen answer together with the prompt and with what it needs."""

import re
from dataclasses import replace
from itertools import takewhile

from evaluator.cleanup.braced.answers import Body, Function, Task, items_in
from evaluator.cleanup.braced.pruning import needed
from evaluator.cleanup.braced.syntax import Item, closing, mask

_TYPE = re.compile(r"(?:\w+ )*(?:class|enum|interface|record) ")


def with_function(
    function: Function, elsewhere: list[Item], task: Task, steps: set[str]
) -> tuple[str, str]:
    """Return the prompt, less whatever the answer defines again, and the answer.

    `elsewhere` has the items of the reply's other blocks, which are read if a name is missing.
    """
    answer, own = function.definition, [*function.items, *function.outside]
    steps.add("whole_function")
    if not answer.is_closed:
        steps.add("cut_off")
    defined = {"", task.entry_point, *(item.name for item in (*own, *task.given))}
    borrowed = {
        item.name: item
        for item in elsewhere
        if item.name not in defined and (item.is_function or item.name not in answer.local_names)
    }
    items = [*borrowed.values(), *own]
    kept = needed(items, answer, task.entry_point, set() if borrowed else steps)
    if any(item is borrowed.get(item.name) for item in kept):
        steps.add("other_blocks")
    replaced = {item.name for item in kept if item.has_body} - {""}
    prompt = task.opening + "".join(item.text for item in task.given if item.name not in replaced)
    if function.reached_by:
        steps.add("wrapped")
        texts = (_opened(item) if item is answer else item.text for item in kept)
        return prompt, "".join(texts) + _forwarding(function.reached_by, task)
    return prompt, _joined(kept, function.outside, task)


def _opened(wrapper: Item) -> str:
    """Return the class's text with its members public, which in C++ they may not be."""
    if not wrapper.rules.needs_semicolons:
        return wrapper.text
    text = re.sub(r"\b(?:private|protected) *:", "public:", wrapper.text.rstrip().rstrip(";"))
    brace = wrapper.masked.find("{") + 1
    return f"{text[:brace]} public:{text[brace:]}\n;\n"


def _forwarding(reached_by: str, task: Task) -> str:
    """Return the prompt's function, which only calls the wrapped one."""
    parameters = re.sub(r"<[^()]*?>+|=[^,]*", " ", ",".join(task.header.parameters))
    passed = ", ".join(re.findall(r"([\w$]+)\s*(?:,|$)", parameters))
    return f"{task.header.text}    return {reached_by}{task.entry_point}({passed});\n}}\n"


def _joined(kept: list[Item], outside: list[Item], task: Task) -> str:
    """Join the items. A class that the prompt opens is closed, and the reply's classes follow."""
    if not task.rules.enclosing_class:
        return "".join(item.text for item in kept)
    classes = [item for item in kept if item in outside and _TYPE.match(item.head)]
    members = "".join(item.text for item in kept if item not in classes)
    # The tests' class is the file's one public class.
    others = (re.sub(r"^public ", "", item.text, count=1, flags=re.MULTILINE) for item in classes)
    return members + "}\n" + "".join(others)


def with_other_functions(functions: list[Item], task: Task) -> tuple[str, str]:
    """Return a program with functions of other names, whose failure then says what is missing."""
    prompt = task.opening + "".join(item.text for item in task.given)
    return prompt, _joined(
        [function for function in functions if function.name != "main"], [], task
    )


def with_body(body: Body, following: str, task: Task, steps: set[str]) -> tuple[str, str]:
    """Return the prompt and the answer, whose text changes only where it must.

    `following` has the reply's other blocks.
    """
    if body.had_prose:
        steps.add("prose")
    if body.end is None:
        return task.prompt, _closed(body, task, steps)
    code, rest = body.text[: body.end], body.text[body.end :].removeprefix(";")
    if _lacks_only_last_brace(rest, task):
        rest, body = f"{rest.rstrip()}\n}}\n", replace(body, text="")
        steps.add("brace")
    whole = task.header.text + code
    answer = Item(whole, mask(whole, task.language), task.language)
    after = items_in(rest + following, task)
    given = {task.rules.enclosing_class, *(item.name for item in task.given)} - {""}
    kept = needed([answer, *after], answer, task.entry_point, steps, given)[1:]
    if not task.rules.sees_below and (helpers := _helpers_below(answer, after, given, task)):
        steps.add("helpers_first")
        steps.discard("unused")
        prompt = "".join(item.text for item in task.given)
        return prompt, "".join(helper.text for helper in helpers) + f"{whole}\n"
    class_end = next((at for at, item in enumerate(after) if item.is_stray_brace), None)
    class_braces = bool(task.rules.enclosing_class)
    if class_braces and class_end is None:
        steps.add("brace")
    elif body.text and not following and len(kept) + class_braces == len(after):
        return task.prompt, body.text
    outside = [] if class_end is None else after[class_end:]
    return task.prompt, f"{code}\n{_joined(kept, outside, task)}"


def _lacks_only_last_brace(rest: str, task: Task) -> bool:
    """Whether only its last brace is missing, which a stop string may have taken."""
    items = items_in(rest, task)
    if not items or items[-1].is_closed or any(item.is_prose for item in items):
        return False
    masked = items[-1].masked.rstrip()
    ends_with_return = masked.rpartition("\n")[2].lstrip().startswith("return ")
    is_balanced = masked.count("(") == masked.count(")") and closing(masked, 1)[1] == 2
    return ends_with_return and is_balanced and _ends_a_statement(masked[-1], task)


def _helpers_below(answer: Item, after: list[Item], given: set[str], task: Task) -> list[Item]:
    """Return the helpers that stand below the function, where C++ would not find them."""
    code = list(takewhile(lambda item: not item.is_prose, after))
    if not any(item.name in answer.words - answer.prototypes - answer.local_names for item in code):
        return []
    usable = [item for item in code if item.name not in given]
    helpers = needed([*usable, answer], answer, task.entry_point, set())[:-1]
    includes = [item for item in code if item.is_import]
    return includes + helpers if any(helper.name for helper in helpers) else []


def _ends_a_statement(last: str, task: Task) -> bool:
    return last in ";}" or not (task.rules.needs_semicolons or last in ",(+-*/&|=<>.")


def _closed(body: Body, task: Task, steps: set[str]) -> str:
    last = mask(body.text, task.language).rstrip()[-1:]
    if body.still_open > 1 or not _ends_a_statement(last, task):
        steps.add("cut_off")
        return body.text
    steps.add("brace")
    return f"{body.text.rstrip()}\n}}\n{_joined([], [], task)}"
