"""Reads Python that may be broken or mixed with prose, in linear time. It runs none of it."""

import ast
import re
import symtable
from dataclasses import dataclass
from functools import cached_property

from evaluator.cleanup.parsing import FILE_NAME, PARSE_ERRORS, Function

# A quote with no end stops at the end of its line, so an apostrophe in prose does little harm.
_STRING_OR_COMMENT = re.compile(
    r"""\#[^\n]*+"""
    r'''|"""(?:[^"\\]++|\\.?|"(?!""))*+(?:""")?'''
    r"""|'''(?:[^'\\]++|\\.?|'(?!''))*+(?:''')?"""
    r"""|"(?:[^"\\\n]++|\\.?)*+"?|'(?:[^'\\\n]++|\\.?)*+'?""",
    re.DOTALL,
)
# An apostrophe within a word, a quote with no end and an escaped quote open none.
_CLOSED_STRING = re.compile(
    r'''(?<![\w\\])[rbfRBF]{0,2}(?:"""(?:[^"\\]++|\\.|"(?!""))*+"""|"(?:[^"\\\n]++|\\.)*+"'''
    r"""|'''(?:[^'\\]++|\\.|'(?!''))*+'''|'(?:[^'\\\n]++|\\.)*+')""",
    re.DOTALL,
)
_BRACKET_OR_MARGIN = re.compile(r"[(\[{]|[)\]}]|(?<!\\)\n(?=\S)")
_CONTINUES = re.compile(r"(?:else|finally)\s*:|(?:elif|except)\b")
_NEVER_IN_BRACKETS = re.compile(r"(?:def|class|import|return) |from [\w.]+ import ")
_DEFINITION = re.compile(r"(?:@.*\n\s*+)*+(?:async +)?(?:def|class) +(\w+)")
_IMPORT = re.compile(r"(?:import|from) +([\w.]+)")
_ASSIGNMENT = re.compile(r"(\w+) *(?::[^=\n]*)?=(?!=)")
_RETURN = re.compile(r"(?:^|[:;])[ \t]*+(?:return|yield)\b", re.MULTILINE)
_CODE_LINE = re.compile(
    r"^[ \t]*+(?:return\b|pass$|def +\w+ *\(|(?:for|while|if|elif|with) .*:[ \t]*$"
    r"|[\w.]++(?:\[.{0,80}\])? *[-+*/]?=[^=])",
    re.MULTILINE,
)


def mask(code: str) -> str:
    """Return code of the same length, with comments blank and each string a line of quotes."""
    return _STRING_OR_COMMENT.sub(
        lambda found: (" " if found[0][0] == "#" else '"') * len(found[0]), code
    )


def without_strings(text: str) -> str:
    """Return text of the same length, with each string a run of quotes. It suits prose too."""
    return _CLOSED_STRING.sub(lambda found: '"' * len(found[0]), text)


def error_line(code: str) -> int | None:
    """Return the line of its syntax error, or None. A symbol table is the cheapest parse."""
    try:
        symtable.symtable(code, FILE_NAME, "exec")
    except PARSE_ERRORS as error:
        return getattr(error, "lineno", None) or 1
    return None


def parses(code: str) -> bool:
    return error_line(code) is None


def last_function(code: str) -> Function | None:
    try:
        nodes = list(ast.iter_child_nodes(ast.parse(code, FILE_NAME)))
    except PARSE_ERRORS:
        return None
    last = nodes[-1] if nodes else None
    return last if isinstance(last, Function) else None


def always_returns(block: list[ast.stmt]) -> bool:
    """Whether text after this block could never run. When unsure, it says no."""
    return any(map(_returns, block))


def _returns(node: ast.stmt) -> bool:
    while isinstance(node, ast.If) and len(node.orelse) == 1 and always_returns(node.body):
        node = node.orelse[0]  # A long `elif` chain nests deeper than recursion may go.
    match node:
        case ast.Return() | ast.Raise():
            return True
        case ast.If():
            return always_returns(node.body) and always_returns(node.orelse)
        case ast.Try():
            blocks = [node.body, *(handler.body for handler in node.handlers)]
            return all(map(always_returns, blocks))
        case ast.While(test=ast.Constant(value=True)):
            return not any(isinstance(inner, ast.Break) for inner in ast.walk(node))
    return False


@dataclass(frozen=True)
class Names:
    bound: frozenset[str]
    used: frozenset[str]


def names_in(code: str) -> Names | None:
    """Return the module-level names that it binds and uses, or None if it does not parse."""
    try:
        module = symtable.symtable(code, FILE_NAME, "exec")
    except PARSE_ERRORS:
        return None
    symbols = module.get_symbols()
    bound = {
        symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()
    }
    used = {symbol.get_name() for symbol in symbols if symbol.is_referenced()}
    scopes = module.get_children()
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        used |= {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global()}
    return Names(frozenset(bound), frozenset(used))


class Statement:
    """A line that starts at the margin, with all that hangs from it. It may be prose."""

    def __init__(self, text: str, masked: str | None = None) -> None:
        self.text = text
        self.masked = mask(text) if masked is None else masked
        self.head = self.masked.lstrip()
        definition, imported = _DEFINITION.match(self.head), _IMPORT.match(self.head)
        self.defines = definition[1] if definition else None
        self.imports = imported[1].partition(".")[0] if imported else None

    @cached_property
    def names(self) -> Names | None:
        return names_in(self.text)

    @cached_property
    def is_valid(self) -> bool:
        return parses(self.text)

    @property
    def is_indented(self) -> bool:
        before = self.masked[: len(self.masked) - len(self.head)]
        return bool(self.head) and before[-1:] in (" ", "\t")

    @cached_property
    def binds(self) -> frozenset[str]:
        """Even where it does not parse, as far as its first line tells."""
        if self.names:
            return self.names.bound
        assigned = _ASSIGNMENT.match(self.head)
        name = self.defines or (assigned[1] if assigned else None)
        return frozenset([name] if name else [])

    @property
    def returns(self) -> bool:
        return bool(_RETURN.search(self.masked))

    @property
    def returns_outside_function(self) -> bool:
        if self.defines or not self.returns or not self.is_valid:
            return False
        try:
            compile(self.text, FILE_NAME, "exec", dont_inherit=True)
        except PARSE_ERRORS:
            return True
        return False

    @property
    def looks_like_code(self) -> bool:
        return bool(_CODE_LINE.search(self.masked))


def split_statements(code: str) -> list[Statement]:
    """Joined again, they give the code back. The first holds whatever precedes the margin."""
    masked = mask(code)
    starts, depth = [0], 0
    for found in _BRACKET_OR_MARGIN.finditer("\n" + masked):
        mark, at = found[0], found.start()
        if mark != "\n":
            depth = depth + 1 if mark in "([{" else max(0, depth - 1)
        elif depth and not _NEVER_IN_BRACKETS.match(masked, at):
            continue
        elif not _CONTINUES.match(masked, at):
            depth = 0
            if (
                len(starts) > 1
                and masked[starts[-1]] == "@"
                and not _has_header(masked, starts[-1], at)
            ):
                continue
            starts.append(at)
    ends = [*starts[1:], len(code)]
    return [Statement(code[a:b], masked[a:b]) for a, b in zip(starts, ends, strict=True)]


def _has_header(masked: str, start: int, end: int) -> bool:
    """Whether a run of decorators has reached its definition, or has gone on too long to."""
    return end - start > 1000 or any(word in masked[start:end] for word in ("def ", "class "))
