"""Finds the answer in one stretch of text: a whole function, or a body for the prompt's."""

import ast
import builtins
import re
from dataclasses import dataclass, field
from functools import lru_cache

from evaluator.cleanup import indentation, syntax
from evaluator.cleanup.syntax import Statement, parses, split_statements

_TRIMS = 6
_HEADER = re.compile(r"^(?P<kind>def|async def|class) (?P<name>\w+)(?P<colon>.*:[ \t]*$)?", re.M)
_AFTER_HEADER = re.compile(r"\)[^:\n]*:")


@dataclass(frozen=True)
class Task:
    entry_point: str
    # A short stand-in for the prompt, which a body can follow in the same way.
    header: str
    indent: str
    # What must follow the prompt for it to parse when no body does.
    filler: str
    definition: re.Pattern[str]
    # The other functions that the prompt defines.
    helpers: frozenset[str]
    # The words of the prompt, and Python's own.
    known_names: frozenset[str]
    # The imports inside the prompt's function, which a whole function in its place would lose.
    inner_imports: tuple[str, ...] = ()
    # Tests may use more of the answer than its entry point does, such as a second class.
    keeps_definitions: bool = False


@lru_cache(maxsize=1024)
def task_for(prompt: str, entry_point: str) -> Task:
    name = re.escape(entry_point)
    headers = [found for found in _HEADER.finditer(prompt) if found["name"] == entry_point]
    kind = headers[-1]["kind"] if headers else "def"
    signature = [found[0] for found in headers if found["kind"] == kind and found["colon"]]
    indent = indentation.margin(indentation.lines_of(prompt.rstrip())[-1][0]) or "    "
    header = f"{signature[-1] if signature else f'{kind} {entry_point}():'}\n{indent}''\n"
    filler = "" if parses(prompt) else f"{indent}pass\n"
    if kind == "class":
        indent = "    " if " " in indent else "\t"  # Its prompt may end inside a method.
        header = f"{header.splitlines()[0]}\n{indent}''\n"
        definition = re.compile(rf"class[ \t]+{name}\b[ \t]*[(:\[]")
    else:
        maybe_async = "" if kind == "def" else "(?:async[ ]+)?"
        definition = re.compile(rf"{maybe_async}def[ \t]+{name}[ \t]*\(")
    helpers = frozenset(re.findall(r"^def (\w+)", prompt, re.MULTILINE)) - {entry_point}
    function = syntax.last_function(prompt + filler)
    imports = [
        ast.unparse(node) + "\n"
        for node in (function.body if function else ())
        if isinstance(node, (ast.Import, ast.ImportFrom))
    ]
    names = frozenset([*re.findall(r"\w+", prompt), *dir(builtins)])
    return Task(entry_point, header, indent, filler, definition, helpers, names, tuple(imports))


@dataclass
class Answer:
    # It continues the prompt's function. Blank for a whole program.
    body: str
    statements: list[Statement]
    # Those of the statements that are the function itself.
    functions: list[Statement]
    is_valid: bool
    returns: bool
    steps: set[str] = field(default_factory=set)


def find_answer(code: str, task: Task) -> Answer | None:
    steps: set[str] = set()
    lead, *statements = split_statements(code)
    if task.definition.search(code) and not any(
        statement.defines == task.entry_point for statement in statements
    ):
        lead, *statements = split_statements(_function_at_margin(code, task, steps))
    return (
        _whole_function(lead, statements, task, steps)
        or _body(lead, statements, task, steps)
        or _method(lead, statements, task, steps)
    )


def _method(
    lead: Statement, statements: list[Statement], task: Task, steps: set[str]
) -> Answer | None:
    """Find the function where it is wrapped in a class, as on LeetCode."""
    for statement in reversed(statements):
        method = task.definition.search(statement.masked)
        if method and statement.head.startswith("class ") and statement.is_valid:
            takes_self = statement.masked[method.end() :].lstrip().startswith("self")
            owner = f"{statement.defines}()" if takes_self else statement.defines
            binding = Statement(f"{task.entry_point} = {owner}.{task.entry_point}\n")
            steps.add("wrapped")
            return _whole_function(lead, [*statements, binding], task, steps)
    return None


def _function_at_margin(code: str, task: Task, steps: set[str]) -> str:
    """Return the code with the function moved to the margin, if it is indented as a whole."""
    lines = indentation.lines_of(code)
    texts = [line for line, _ in lines]
    found = [at for at, line in enumerate(texts) if task.definition.match(line.lstrip())]
    if not found:
        return code
    depth = len(indentation.margin(texts[found[-1]]))
    inside = [not is_code or len(indentation.margin(line)) >= depth for line, is_code in lines]
    first = last = found[-1]
    while first and inside[first - 1]:
        first -= 1
    while last + 1 < len(lines) and inside[last + 1]:
        last += 1
    run = indentation.shifted("\n".join(texts[first : last + 1]))
    is_method = first and texts[first - 1].lstrip().startswith(("class ", "def ", "if ", "try"))
    if is_method or any(statement.returns_outside_function for statement in split_statements(run)):
        return code
    steps.add("indentation")
    return "\n".join([*texts[:first], run, *texts[last + 1 :]])


def _has_body(function: Statement) -> bool:
    """Whether it has more than a header and a docstring."""
    header = _AFTER_HEADER.search(function.masked)
    return header is None or bool(re.search(r'[^\s"]{2}|[^\s"r]', function.masked[header.end() :]))


def _is_function(statement: Statement, task: Task) -> bool:
    if statement.defines:
        return statement.defines == task.entry_point and _has_body(statement)
    if (
        task.entry_point not in statement.masked
        or statement.imports
        or "__name__" in statement.head[:20]
    ):
        return False
    is_binding = "=" in statement.masked or "def " in statement.masked
    return is_binding and statement.is_valid and task.entry_point in statement.binds


def _whole_function(
    lead: Statement, statements: list[Statement], task: Task, steps: set[str]
) -> Answer | None:
    places = [at for at, statement in enumerate(statements) if _is_function(statement, task)]
    assigned = [at for at in places if not statements[at].defines]
    if assigned and any(
        statement.returns_outside_function for statement in statements[assigned[0] :]
    ):
        # It is a body that lost its indentation, and has a local with the function's name.
        places = [at for at in places if at not in assigned]
    if not places:
        return None
    is_body = lead.is_indented and parses(task.header + lead.text)
    has_body = (
        lead.is_indented and lead.returns and _mended(lead.text, task.header, task) is not None
    )
    for at in places:
        statements[at] = _mend_function(statements, at, steps)
    functions = [statements[at] for at in places]
    # Of several, the last wins, as in Python. But a stub or a broken repeat displaces nothing.
    sound = [
        function
        for function in functions
        if function.is_valid and (function.returns or not function.defines)
    ]
    if has_body and sound and _needs_other_arguments(sound[-1], task):
        return None  # A base model's next problem, which happens to have the same name.
    if not sound and has_body:
        return None
    if sound:
        wanted = [
            function
            for function in functions[: functions.index(sound[-1]) + 1]
            if function.is_valid
        ]
    else:
        wanted = [max(reversed(functions), key=lambda statement: statement.returns)]
    if lead.head and not (is_body and lead.returns):
        moved = (
            split_statements(indentation.shifted(lead.text))
            if not is_body or "import" in lead.head
            else []
        )
        if moved:
            steps.add("indentation" if any(statement.imports for statement in moved) else "prose")
            statements, lead = (
                [statement for statement in moved if statement.head] + statements,
                Statement(""),
            )
    last = wanted[-1]
    return Answer(
        lead.text, statements, wanted, last.is_valid, last.returns or not last.defines, steps
    )


def _needs_other_arguments(function: Statement, task: Task) -> bool:
    ours, theirs = syntax.last_function(task.header), syntax.last_function(function.text)
    if ours is None or theirs is None or theirs.decorator_list or not ours.args.args:
        return False
    return len(theirs.args.args) - len(theirs.args.defaults) > len(ours.args.args)


def _mend_function(statements: list[Statement], at: int, steps: set[str]) -> Statement:
    function = statements[at]
    if not function.is_valid:
        for reading, step in _readings_of_function(function):
            if parses(reading):
                steps.add(step)
                return Statement(reading)
        if trimmed := _without_dead_tail(function.text, ""):
            steps.add("tail")
            return Statement(trimmed)
    elif at + 1 < len(statements) and _breaks_off(function.text, statements[at + 1]):
        return Statement(function.text + statements[at + 1].text)
    return function


def _readings_of_function(function: Statement) -> list[tuple[str, str]]:
    readings = [(indentation.without_tabs(function.text), "indentation")]
    code = function.text.rstrip()
    bare = code.rstrip('"} ')
    if len(code) > len(bare) and (code.endswith(("}", '}"', '""'))):
        # What is left of a JSON object that the code was cut out of.
        readings += [(code[: len(bare) + kept] + "\n", "tail") for kept in (3, 2, 1, 0)]
    lines = [line for line, _ in indentation.lines_of(readings[0][0])]
    if len(lines) > 2 and lines[1].lstrip().startswith(('"""', "'''")):
        # The docstring is the prompt's, and the body does not line up with it.
        head, body = "\n".join(lines[:2]) + "\n", "\n".join(lines[2:])
        indent = indentation.margin(lines[1])
        readings += [
            (head + reading, "indentation")
            for reading in indentation.readings_of_body(body, indent)
        ]
    return readings


def _breaks_off(function: str, following: Statement) -> bool:
    """Whether a stray line at the margin split it. Running half of it would hide the error."""
    if following.defines or not following.returns or not following.looks_like_code:
        return False
    if following.is_valid and not following.returns_outside_function:
        return False
    node = syntax.last_function(function)
    return node is not None and not syntax.always_returns(node.body)


def _without_dead_tail(code: str, header: str) -> str | None:
    """Cut off broken text that follows the function's last possible step, and no other."""
    lines = code.split("\n")
    for _ in range(_TRIMS):
        line = syntax.error_line(header + "\n".join(lines) + "\n")
        if line is None:
            node = syntax.last_function(header + "\n".join(lines))
            return "\n".join(lines) + "\n" if node and syntax.always_returns(node.body) else None
        lines = lines[: max(0, min(line - header.count("\n"), len(lines)) - 1)]
        while lines and not lines[-1].strip():
            lines.pop()
    return None


def _mended(body: str, header: str, task: Task) -> tuple[str, set[str]] | None:
    readings = []
    for reading in indentation.readings_of_body(body, task.indent):
        steps = set() if reading == body else {"indentation"}
        if parses(header + reading) and not any(
            statement.head for statement in split_statements(reading)[1:]
        ):
            return reading, steps
        readings.append((reading, steps))
    for reading, steps in readings:
        if Statement(reading).is_indented and (trimmed := _without_dead_tail(reading, header)):
            return trimmed, steps | {"tail"}
    return None


def _body(
    lead: Statement, statements: list[Statement], task: Task, steps: set[str]
) -> Answer | None:
    before: list[Statement] = []
    if lead.is_indented and (lead.looks_like_code or _does_something(lead.text, task)):
        body, after = lead.text, statements
        flat = _flat_end(statements) if not lead.returns else 0
        if flat:  # Only its first line is indented.
            body, after = lead.text.lstrip(" \t") + _joined(statements[:flat]), statements[flat:]
        elif after and parses(task.header + body) and _breaks_off(task.header + body, after[0]):
            body, after = body + after[0].text, after[1:]
    elif found := _body_at_margin(statements, task):
        before, body, after = found
    else:
        return None

    echoes = [statement for statement in before if statement.defines == task.entry_point]
    before = [statement for statement in before if statement not in echoes]
    mended = _mended(body, task.header, task)
    if mended:
        body = mended[0]
        steps |= mended[1]
    elif not Statement(body).is_indented:
        body = indentation.shifted(body, task.indent)
    returns = Statement(body).returns
    if echoes and echoes[-1].text.partition("\n")[0] not in task.header:
        # Its own header may name the parameters differently.
        function = Statement(echoes[-1].text.rstrip("\n") + "\n" + body)
        return Answer(
            "", [*before, function, *after], [function], function.is_valid, returns, steps
        )
    if echoes:
        steps.add("echo")
    return Answer(body, before + after, [], bool(mended), returns, steps)


def _does_something(body: str, task: Task) -> bool:
    node = syntax.last_function(task.header + body)
    idle = (ast.Constant, ast.Name)
    return node is not None and any(
        not (isinstance(line, ast.Expr) and isinstance(line.value, idle)) for line in node.body
    )


def _joined(statements: list[Statement]) -> str:
    return "".join(statement.text for statement in statements)


def _flat_end(statements: list[Statement]) -> int:
    """Return how many statements a body with no indentation spans: up to its last `return`."""
    ends = [at + 1 for at, statement in enumerate(statements) if statement.returns_outside_function]
    return ends[-1] if ends else 0


def _body_at_margin(
    statements: list[Statement], task: Task
) -> tuple[list[Statement], str, list[Statement]] | None:
    """Return what precedes the body, the body, and what follows it."""
    broken = [
        at
        for at, statement in enumerate(statements)
        if statement.returns and statement.looks_like_code and not statement.is_valid
    ]
    end = _flat_end(statements)
    for at in broken[:3]:
        if end > at + 1:
            break
        text = statements[at].text
        follows_code = any(
            statement.looks_like_code and not statement.defines for statement in statements[:at]
        )
        # Only its first line lost its indentation.
        if re.search(r"\n[ \t]", text) and not follows_code and _mended(text, task.header, task):
            return statements[:at], text, statements[at + 1 :]
    end = end or next((at + 1 for at in reversed(broken) if not statements[at].defines), 0)
    if not end:
        return None
    echoes = [
        at + 1
        for at, statement in enumerate(statements[:end])
        if statement.defines == task.entry_point
    ]
    start = echoes[-1] if echoes else 0
    while start < end - 1 and _is_preamble(statements[start]):
        start += 1
    return statements[:start], _joined(statements[start:end]), statements[end:]


def _is_preamble(statement: Statement) -> bool:
    if statement.imports and "*" in statement.masked:
        return True  # Not allowed inside a function.
    is_word = statement.head.strip().isidentifier()
    return is_word or not (statement.is_valid or statement.looks_like_code)
