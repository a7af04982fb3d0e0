"""Which of a reply's top-level items its answer needs."""

import re
from collections.abc import Collection

from evaluator.cleanup.braced.syntax import Item

_DEMO = re.compile(r"main|Main|Test[A-Z]\w*")


def needed(
    items: list[Item], answer: Item, entry_point: str, steps: set[str], given: Collection[str] = ()
) -> list[Item]:
    """Return the answer and all that it uses, in their order. Imports are left to the caller.

    `given` names what the prompt defines and the reply may not define again.
    """
    position = next(at for at, item in enumerate(items) if item is answer)
    before, after = items[:position], items[position + 1 :]
    prose = next((at for at, item in enumerate(after) if item.is_prose), len(after))
    run_on = after[prose:]
    defined = {*given, *(item.name for item in before)}
    later = [item for item in after[:prose] if _may_follow(item, answer, items, entry_point, given)]
    defined |= {item.name for item in later} | {entry_point, ""}
    later += _first_declarations(run_on, answer, items, defined)
    earlier = [item for item in before if not _repeats(item, answer, entry_point)]
    usable = [item for item in (*earlier, *later) if _is_usable(item)]

    kept, words, names = {id(answer)}, set(answer.words), set[str]()
    is_growing = True
    while is_growing:
        is_growing = False
        for item in usable:
            if id(item) not in kept and _is_needed(item, words, names, entry_point):
                kept.add(id(item))
                words |= item.words
                names |= {item.name} - {"", entry_point}
                names |= _functions_that_fill(item, usable)
                is_growing = True
    for item in (*before, *after[:prose]):
        if id(item) not in kept:
            steps.update(_why_dropped(item, entry_point))
    if any(id(item) not in kept for item in run_on):
        steps.add("tail")
    return [item for item in items if id(item) in kept]


def _functions_that_fill(variable: Item, items: list[Item]) -> set[str]:
    """Return the names of functions such as `init`, whose top-level call the answer needs too."""
    if variable.is_function or not variable.name or not variable.rules.has_top_level_statements:
        return set()
    fills = re.compile(rf"(?<![\w$.]){re.escape(variable.name)}(?:\[.*\])?(?: *=(?!=)|\.\w+\()")
    users = (item for item in items if item.is_function and variable.name in item.words)
    return {user.name for user in users if user.name and fills.search(user.masked)}


def _is_usable(item: Item) -> bool:
    return item.is_closed and not (item.is_prose or item.is_import or item.is_stray_brace)


def _repeats(item: Item, answer: Item, entry_point: str) -> bool:
    """Whether it defines the answer's name again, other than as a prototype or an overload."""
    if item.name != entry_point:
        return False
    if not item.rules.has_overloads:
        return True
    return item.has_body and _parameter_types(item) == _parameter_types(answer)


def _parameter_types(function: Item) -> list[str]:
    return [re.sub(r"\w+$|\bconst\b|[\s&]", "", parameter) for parameter in function.parameters]


def _may_follow(
    item: Item, answer: Item, items: list[Item], entry_point: str, given: Collection[str]
) -> bool:
    if _repeats(item, answer, entry_point) or item.name in given:
        return False
    return not item.name or _is_visible_from(answer, item, items)


def _is_visible_from(answer: Item, later: Item, items: list[Item]) -> bool:
    if not later.rules.sees_below:
        is_declared_above = (item.name == later.name for item in items[: items.index(answer)])
        return later.name in answer.prototypes or any(is_declared_above)
    if later.is_function:
        return True
    return not later.names <= answer.local_names or f"this.{later.name}" in answer.masked


def _first_declarations(
    run_on: list[Item], answer: Item, items: list[Item], defined: set[str]
) -> list[Item]:
    """Run-on text quotes, rewrites and translates the answer, so only a missing helper is taken."""
    found: dict[str, Item] = {}
    for item in run_on:
        is_assignment = item.head.startswith(f"{item.name} =")
        is_method = item.head.startswith("func (")  # Go's, which goes by the name of its type.
        if item.name not in defined and not is_assignment and _is_usable(item):
            found.setdefault(item.head.partition("{")[0] if is_method else item.name, item)
    return [
        item
        for item in found.values()
        if _is_visible_from(answer, item, items) and not _is_only_a_member(item.name, answer)
    ]


def _is_only_a_member(name: str, answer: Item) -> bool:
    """Whether the name is used only as `length` is in `xs.length`."""
    if name not in answer.words:
        return False
    return not re.search(rf"(?:(?<![\w$.])|this\.|\.\.\.){re.escape(name)}(?![\w$])", answer.text)


def _is_needed(item: Item, words: set[str], names: set[str], entry_point: str) -> bool:
    if _DEMO.fullmatch(item.name):
        return False
    if item.rules.always_needed.match(item.head):
        return True
    runs_at_once = item.rules.has_top_level_statements
    if runs_at_once and not item.is_function and entry_point in item.words:
        return False  # Such as `const result = f(1)`, whose name the answer also has for its own.
    if item.name:
        return bool(item.names & words)
    is_set_up = runs_at_once and not {entry_point, "console", "module"} & item.words
    return is_set_up and bool(names & item.words)


def _why_dropped(item: Item, entry_point: str) -> list[str]:
    if item.is_prose:
        return ["prose"]
    if not item.is_closed:
        return ["tail"]
    if item.is_import or item.is_stray_brace or item.head.startswith("package"):
        return []
    return ["demo" if _DEMO.fullmatch(item.name) or entry_point in item.words else "unused"]
