"""Keeps the helpers, constants and imports that an answer needs, and drops the rest."""

import builtins
import re
import sys
from collections import defaultdict
from collections.abc import Iterable

from evaluator.cleanup.answer import Answer, Task
from evaluator.cleanup.syntax import Statement, names_in

_DEMO = re.compile(r"(?:assert|print|pprint|exit|quit|raise)\b|if +__name__\b|>>>")
_SETTING = re.compile(
    r"(?:\w+\.)?(?:set(?:recursionlimit|_int_max_str_digits|context)|getcontext|seed)\("
)
_WRITES_INTO = re.compile(r"(\w+)[.\[]")
_ALIAS = re.compile(r"\w+ *= *(?:lambda\b|[A-Za-z_][\w.]*\s*\Z)")
_PLACEHOLDER_BODY = re.compile(r'\)[^:\n]*:[\s"]*+(?:pass|\.\.\.)?\s*+\Z')
_CONSTANT = re.compile(r"[A-Z][A-Z\d_]+ *[:=]")
_OWN_TEST = re.compile(r"(?:def|class) (?:[Tt]est|main\b|demo|example)|TestCase\b|@pytest\b")
_MAX_REACHED = 100
_BUILTINS = frozenset(dir(builtins))


def _uses(statement: Statement) -> frozenset[str]:
    return (
        statement.names.used if statement.names else frozenset(re.findall(r"\w+", statement.masked))
    )


def _is_standard_import(statement: Statement) -> bool:
    return statement.imports in sys.stdlib_module_names and statement.is_valid


class _Needs:
    """Grows from the answer outwards. Each name and statement is visited once."""

    def __init__(self, statements: Iterable[Statement], task: Task) -> None:
        self.kept: set[Statement] = set()
        self.names: set[str] = set()
        self.binders: dict[str, list[Statement]] = defaultdict(list)
        self._entry_point = task.entry_point
        for statement in statements:
            if statement.defines != task.entry_point and not _DEMO.match(statement.head):
                for name in statement.binds - {task.entry_point}:
                    self.binders[name].append(statement)

    def keep(self, statement: Statement) -> None:
        self.kept.add(statement)
        self.need(_uses(statement))

    def need(self, names: Iterable[str]) -> None:
        waiting = list(names)
        while waiting:
            name = waiting.pop()
            if name not in self.names:
                self.names.add(name)
                for statement in self.binders.get(name, ()):
                    if statement not in self.kept:
                        self.kept.add(statement)
                        waiting += _uses(statement)

    def sets_up(self, statement: Statement) -> bool:
        """Whether it prepares something that is needed, as a loop that fills a table does."""
        head = statement.head
        if not statement.is_valid or _DEMO.match(head):
            return False
        if statement.imports:
            return "*" in head and statement.imports == "numpy"
        if statement.defines:
            decorators = re.findall(r"^@(\w+)", head, re.MULTILINE)
            return any(map(self._is_own_and_needed, self._reached_from(decorators)))
        if _SETTING.match(head) or re.match(rf"{self._entry_point}\.\w+ *=", head):
            return True
        called = self._reached_from(re.findall(r"(?<![\w.])(\w++) *\(", head))
        if self._entry_point in called or "input" in called:
            return False
        if (target := _WRITES_INTO.match(head)) and self._is_own_and_needed(target[1]):
            return True
        variables = (
            name
            for name in called | _uses(statement)
            if not any(binder.defines for binder in self.binders.get(name, ())[:3])
        )
        return any(map(self._is_own_and_needed, variables))

    def _is_own_and_needed(self, name: str) -> bool:
        if name not in self.names or name == self._entry_point:
            return False
        if name not in self.binders:
            return name not in _BUILTINS  # A function may bind it with `global`.
        return not self.binders[name][0].imports

    def _reached_from(self, names: list[str]) -> set[str]:
        reached: set[str] = set()
        while names and len(reached) < _MAX_REACHED:
            if (name := names.pop()) not in reached:
                reached.add(name)
                for statement in self.binders.get(name, ())[:3]:
                    names += sorted(_uses(statement)) if statement.defines else ()
        return reached


def prune(answer: Answer, task: Task, elsewhere: list[Statement]) -> str:
    """Return the answer with only what it needs. A missing name is looked for `elsewhere`."""
    # "Same as above" in place of a helper's body must not replace the prompt's own.
    statements = [
        statement
        for statement in answer.statements
        if not (
            statement.defines in task.helpers
            and not statement.returns
            and _PLACEHOLDER_BODY.search(statement.masked)
        )
    ]
    if len(statements) < len(answer.statements):
        answer.statements = statements
        answer.steps.add("echo")
    statements = _lost_imports(answer, task) + statements
    wanted = {*answer.functions, *filter(_is_standard_import, statements)}
    if not elsewhere and len(wanted) == len(statements):
        return _assemble(answer, statements, task)

    needs = _Needs(_without_shadowing(answer), task)
    body_names = names_in(task.header + answer.body) if answer.body.strip() else None
    needs.need(body_names.used if body_names else re.findall(r"\w+", answer.body))
    for statement in answer.functions:
        needs.keep(statement)
    for statement in statements if task.keeps_definitions else ():
        if statement.is_valid and _is_part_of_the_answer(statement, task):
            needs.keep(statement)
    for statement in statements:
        if statement not in needs.kept and needs.sets_up(statement):
            needs.keep(statement)
    kept = [statement for statement in statements if statement in needs.kept or statement in wanted]
    for statement in set(statements).difference(kept):
        answer.steps.add(_why_dropped(statement, task, is_last=statement is statements[-1]))

    missing = needs.names - needs.binders.keys() - _BUILTINS - {task.entry_point}
    if borrowed := _borrow(missing, elsewhere, task):
        answer.steps.add("other_blocks")
    return _assemble(answer, borrowed + kept, task)


def _is_part_of_the_answer(statement: Statement, task: Task) -> bool:
    """Whether it is a function, class or CONSTANT, and not one of the reply's tests or examples."""
    if not statement.defines:
        return bool(_CONSTANT.match(statement.head)) and task.entry_point not in _uses(statement)
    return statement.defines != task.entry_point and not _OWN_TEST.search(statement.head)


def _lost_imports(answer: Answer, task: Task) -> list[Statement]:
    """Return the imports inside the prompt's function that the reply's function relies on."""
    if not task.inner_imports or not answer.functions:
        return []
    used = {name for statement in answer.statements for name in _uses(statement)}
    used -= {name for statement in answer.statements for name in statement.binds}
    lost = [line for line in map(Statement, task.inner_imports) if line.binds & used]
    answer.steps.update(["prompt_import"] if lost else [])
    return lost


def _without_shadowing(answer: Answer) -> list[Statement]:
    """Leave out example code such as `sum = add(1, 2)`, which would hide a built-in."""
    end = answer.statements.index(answer.functions[-1]) if answer.functions else 0
    return answer.statements[:end] + [
        statement
        for statement in answer.statements[end:]
        if statement.defines
        or statement.imports
        or not statement.binds & _BUILTINS
        or _ALIAS.match(statement.head)
    ]


def _borrow(missing: set[str], elsewhere: list[Statement], task: Task) -> list[Statement]:
    if not missing:
        return []
    usable = [
        statement
        for statement in elsewhere
        if statement.is_valid and not statement.returns_outside_function
    ]
    usable = [
        statement
        for statement in usable
        if statement.defines or task.entry_point not in _uses(statement)
    ]
    needs = _Needs(usable, task)
    for name, binders in needs.binders.items():
        binders[:] = [] if name in _BUILTINS else binders[-1:]
    needs.need(missing)
    star_imports = {
        statement
        for statement in usable
        if _is_standard_import(statement) and "*" in statement.masked
    }
    return [
        statement for statement in usable if statement in needs.kept or statement in star_imports
    ]


def _why_dropped(statement: Statement, task: Task, *, is_last: bool) -> str:
    if statement.defines == task.entry_point and statement.is_valid:
        return "echo"
    if not statement.is_valid:
        is_code = statement.defines or statement.looks_like_code or _DEMO.match(statement.head)
        if not is_code:
            return "prose"
        return "tail" if is_last else "demo"
    if statement.defines or statement.imports:
        return "unused"
    return "demo" if re.search(r"[(=]", statement.masked) else "prose"


def _assemble(answer: Answer, statements: list[Statement], task: Task) -> str:
    is_body = answer.body.strip() and not answer.functions
    texts = [statement.text for statement in statements]
    parts = [part for part in ("" if is_body else task.filler, answer.body, *texts) if part]
    return "".join(part if part.endswith("\n") else part + "\n" for part in parts[:-1]) + parts[-1]
