"""Mutants: copies of a function with one small change. A test that fails one demands that."""

import ast
import copy
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from evaluator.projects.functions import SourceFunction

EXACT_TEXT = "use the exact text "
_MOST_SLIPS, _MOST_MUTANTS = 3, 80
_OTHER_OPERATOR: dict[type, ast.operator] = {
    ast.Add: ast.Sub(),
    ast.Sub: ast.Add(),
    ast.Mult: ast.Add(),
    ast.Div: ast.Mult(),
    ast.FloorDiv: ast.Mult(),
}
# To call one of these is how a function does its work, and no detail that the tests hold it to.
_EVERYDAY_METHODS = {*dir(list), *dir(dict), *dir(set), "write", "appendleft"}
_EVERYDAY_FUNCTIONS = {"len", "isinstance", "range", "enumerate", "zip", "getattr", "hasattr"}
_EVERYDAY_FUNCTIONS |= {"super", "type", "iter", "next", "any", "all", "map", "filter", "cast"}
_EVERYDAY_FUNCTIONS |= {"items", "get"}


@dataclass(frozen=True)
class Mutant:
    code: str
    # The line that a test must run in order to notice it, or 0 for any.
    line: int
    # A mistake that the tests must catch if they are to judge answers, as in "a result is lost".
    slip: str = ""
    # What to tell a model if the tests catch it, as in "raise KeyError". Blank if words cannot.
    demand: str = ""
    # The part of the demand that nobody could guess.
    detail: str = ""
    # The demand is worth stating only if some tests can do without it.
    is_special_case: bool = False


class Mutator:
    def __init__(self, function: SourceFunction, imported: Collection[str]) -> None:
        """`imported` has the names that its module imports."""
        bare = copy.copy(function.node)
        bare.decorator_list, bare.body = [], function.body
        # Written anew, each statement has one line, and a mutant is a change within that line.
        self.code = ast.unparse(bare)
        self._lines = self.code.encode().split(b"\n")
        self._body = ast.parse(self.code).body[0].body  # type: ignore[attr-defined]
        self._imported, self._is_documented = imported, function.is_documented

    @property
    def hard_coded(self) -> str:
        """The function, with a first line by which the sandbox makes it know only some inputs."""
        header, _, body = self.code.partition("\n")
        is_async_generator = "async def" in header and "yield" in body  # It can return no value.
        guess = "" if is_async_generator else " __hard_coded__.guess"
        return f"{header}\n    if __hard_coded__.is_new(locals()): return{guess}\n{body}"

    def mutants(self) -> list[Mutant]:
        """Return the slips first, or nothing if the function has too many details to try."""
        nodes = [node for statement in self._body for node in _parts_of(statement)]
        slips: dict[str, Mutant] = {}
        for slip in (slip for node in nodes for slip in self._slips(node)):
            slips.setdefault(slip.slip, slip)
        details = [mutant for node in nodes for mutant in self._details(node)]
        empty = Mutant(self.code.partition("\n")[0] + "\n    pass", 0, "the body is empty")
        found = [empty, *list(slips.values())[:_MOST_SLIPS], *details]
        if not self._is_documented:
            found += [mutant for node in nodes for mutant in self._cases(node)]
        return found if len(found) <= _MOST_MUTANTS else []

    def _with(self, node: ast.expr | ast.stmt, text: str) -> Mutant:
        """Return the function with the text in place of a part of one line."""
        lines, at = list(self._lines), node.lineno - 1
        written = text if isinstance(node, ast.stmt) else f"({text})"
        lines[at] = (
            lines[at][: node.col_offset] + written.encode() + lines[at][node.end_col_offset :]
        )
        return Mutant(b"\n".join(lines).decode(), node.lineno)

    def _slips(self, node: ast.AST) -> Iterator[Mutant]:
        match node:
            case ast.If(test=test) | ast.IfExp(test=test):
                yield replace(
                    self._with(test, f"not ({ast.unparse(test)})"), slip="a condition is reversed"
                )
            case ast.BinOp(op=operator) | ast.AugAssign(op=operator) if (
                type(operator) in _OTHER_OPERATOR
            ):
                changed = copy.copy(node)
                changed.op = _OTHER_OPERATOR[type(operator)]
                yield replace(self._with(node, ast.unparse(changed)), slip="an operator is changed")
            case ast.Return(value=ast.Constant(value=value)) if not value:
                pass  # Tests seldom tell None from False.
            case ast.Return(value=ast.expr() as value) | ast.Yield(value=ast.expr() as value):
                yield replace(self._with(value, "None"), slip="a result is lost")
            case ast.Assign(value=value) if not isinstance(value, ast.Constant):
                yield replace(self._with(value, "None"), slip="a value is lost")

    def _details(self, node: ast.AST) -> Iterator[Mutant]:
        """Yield the changes to what a right answer could well do otherwise."""

        def stated(part: ast.expr | ast.stmt, text: str, demand: str, detail: str) -> Mutant:
            return replace(
                self._with(part, text), demand=demand.replace("{}", detail, 1), detail=detail
            )

        match node:
            case ast.Raise(
                exc=ast.Call(func=kind) | (ast.Attribute() as kind) | (ast.Name() as kind)
            ):
                if ast.unparse(kind).rpartition(".")[2][:1].isupper():
                    yield stated(kind, "Exception", "raise {}", ast.unparse(kind))
            case ast.ExceptHandler(type=ast.expr() as kind):
                caught = stated(kind, "()", "handle {}", ast.unparse(kind))
                yield replace(caught, line=node.body[0].lineno)
            case ast.Constant(value=str() | bytes() as text) if text.strip():
                other = "?" if isinstance(text, str) else b"?"
                yield stated(node, repr(other), EXACT_TEXT + "{}", repr(text))
            case ast.JoinedStr(values=parts) if any(
                isinstance(part, ast.Constant) for part in parts
            ):
                yield stated(node, "'?'", EXACT_TEXT + "{}", ast.unparse(node))
            case ast.Constant(value=int() | float() as number) if abs(number) > 2:
                yield stated(node, repr(number + 1), "use the number {}", repr(number))
            case ast.Assign(targets=[ast.Attribute(attr=name)], value=value):
                to_what = f" to {ast.unparse(value)}" if isinstance(value, ast.Constant) else ""
                yield stated(node, "pass", "set the attribute {}" + to_what, name)
            case ast.Expr(value=ast.Call(func=called)) if (
                _last_name(called) not in _EVERYDAY_METHODS
            ):
                yield stated(node, "pass", "call {}", _short_name(called))
            case ast.Subscript(
                value=whole, slice=ast.Slice(lower=None, upper=None, step=None), ctx=ast.Load()
            ):
                yield stated(node, ast.unparse(whole), "make {}", "a copy of a list")
            case ast.Subscript(value=ast.Attribute(), slice=ast.Constant(value=str()) as key):
                yield stated(key, "'?'", "use {}", ast.unparse(node))
            case ast.Call(func=called):
                for keyword in node.keywords:
                    if keyword.arg and isinstance(keyword.value, ast.Constant):
                        without = copy.copy(node)
                        without.keywords = [
                            other for other in node.keywords if other is not keyword
                        ]
                        demand = "pass {} to " + _short_name(called)
                        yield stated(node, ast.unparse(without), demand, ast.unparse(keyword))
                if subject := self._subject_of(node):
                    step = stated(
                        node, ast.unparse(subject), "apply {}, or the like", _short_name(called)
                    )
                    yield replace(step, is_special_case=True)

    def _subject_of(self, call: ast.Call) -> ast.expr | None:
        """Return the value that a call may only adjust, as `path` in `expanduser(path)`."""
        called, name = call.func, _last_name(call.func)
        if name in _EVERYDAY_FUNCTIONS or name[:1].isupper():
            return None
        first = call.args[0] if call.args and not isinstance(call.args[0], ast.Starred) else None
        if not isinstance(called, ast.Attribute):
            return first
        owner = ast.unparse(called.value)
        is_module = owner.partition(".")[0] in self._imported and _is_dotted_name(owner)
        if is_module or owner in ("self", "cls"):
            return first
        is_adjustment = name in dir(str) or not call.args
        return called.value if is_adjustment and name != "join" else None

    def _cases(self, node: ast.AST) -> Iterator[Mutant]:
        """Yield the changes that lose one case. With no docstring, only an example can state it."""
        match node:
            case ast.If(test=test) | ast.IfExp(test=test):
                yield from (self._with(test, always) for always in ("False", "True"))
            case ast.comprehension(ifs=tests):
                yield from (self._with(test, "True") for test in tests)
            case ast.BoolOp(values=values):
                yield from (self._with(node, ast.unparse(value)) for value in values)
            case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() as operator]):
                other = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
                changed = ast.Compare(node.left, [other[type(operator)]()], node.comparators)
                yield self._with(node, ast.unparse(changed))
            case ast.Expr(value=ast.Call(func=called)) if _last_name(called) in _EVERYDAY_METHODS:
                yield self._with(node, "pass")
            case ast.Assign(targets=[ast.Subscript()]) | ast.Delete() | ast.Assert():
                yield self._with(node, "pass")


def _parts_of(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the node and all within it, in the order of the source, as far as a change is valid."""
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if is_docstring or isinstance(node, ast.pattern | ast.arg):
        return
    yield node
    if not isinstance(node, ast.JoinedStr):
        for child in ast.iter_child_nodes(node):
            if child is not getattr(node, "annotation", None):
                yield from _parts_of(child)


def _last_name(called: ast.expr) -> str:
    return getattr(called, "attr", getattr(called, "id", ""))


def _short_name(called: ast.expr) -> str:
    """Return a dotted name whole, and of anything longer only its end."""
    text = ast.unparse(called)
    return text if _is_dotted_name(text) else f".{_last_name(called)}"


def _is_dotted_name(text: str) -> bool:
    return text.replace(".", "_").isidentifier()
