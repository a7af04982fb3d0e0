"""A project's modules, and the functions and methods in them."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.util import decode_source

from evaluator.benchmarks.project_tests import is_for_tests
from evaluator.cleanup.parsing import FILE_NAME, PARSE_ERRORS, Function


@dataclass(frozen=True, eq=False)
class Module:
    path: str
    lines: list[str]
    tree: ast.Module

    @property
    def is_for_tests(self) -> bool:
        return is_for_tests(self.path)


@dataclass(frozen=True, eq=False)
class SourceFunction:
    module: Module
    owner: ast.ClassDef | None
    node: Function

    @property
    def class_name(self) -> str:
        return self.owner.name if self.owner else ""

    @property
    def qualified_name(self) -> str:
        return ".".join(filter(None, (self.class_name, self.node.name)))

    @property
    def place(self) -> str:
        """Its name in the survey."""
        return f"{self.module.path}:{self.qualified_name}"

    @property
    def is_documented(self) -> bool:
        return bool(ast.get_docstring(self.node))

    @property
    def body(self) -> list[ast.stmt]:
        """Its statements, without its docstring."""
        return self.node.body[0 if ast.get_docstring(self.node) is None else 1 :]

    @property
    def unparsed_body(self) -> str:
        """Its statements in a standard layout, with no comments."""
        return "\n".join(map(ast.unparse, self.body))

    @property
    def attributes_used(self) -> set[str]:
        return {node.attr for node in ast.walk(self.node) if isinstance(node, ast.Attribute)}

    @cached_property
    def _header_end(self) -> int:
        """The number of the last line of its signature, or of its docstring."""
        if self.body != self.node.body:
            return self.node.body[0].end_lineno or 0
        last = _first_line_of(self.body[0]) - 1
        while last > self.node.lineno and self.module.lines[last - 1].strip()[:1] in ("", "#"):
            last -= 1
        return last

    @property
    def has_lines_of_its_own(self) -> bool:
        """Whether its body starts on a new line."""
        first = self.body[0]
        return not self.module.lines[first.lineno - 1].encode()[: first.col_offset].strip()

    @property
    def header(self) -> str:
        return "".join(self.module.lines[_first_line_of(self.node) - 1 : self._header_end])

    @property
    def reference(self) -> str:
        body = "".join(self.module.lines[self._header_end : self.node.end_lineno])
        return body.removesuffix("\n") + "\n"

    @property
    def indentation(self) -> str:
        return self.module.lines[self.node.lineno - 1][: self.node.col_offset]

    @property
    def is_one_statement(self) -> bool:
        statements = (
            node for top in self.body for node in ast.walk(top) if isinstance(node, ast.stmt)
        )
        return len(list(statements)) == 1


def _first_line_of(node: ast.stmt) -> int:
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


def module_of(path: str, import_folders: Sequence[str]) -> str:
    """Return the name by which the file is imported."""
    folder = next((folder for folder in import_folders if path.startswith(f"{folder}/")), "")
    inner = path.removeprefix(f"{folder}/").removesuffix(".py").removesuffix("/__init__")
    return inner.replace("/", ".")


def modules_in(files: Mapping[str, bytes]) -> dict[str, Module]:
    """Return the modules by path, without those that Python itself could not import."""
    modules = {}
    for path in files:
        if path.endswith(".py"):
            with suppress(*PARSE_ERRORS):
                source = decode_source(files[path])
                lines = re.findall(r"[^\n]*\n|[^\n]+", source)
                modules[path] = Module(path, lines, ast.parse(source, FILE_NAME))
    return modules


def functions_in(module: Module) -> Iterator[SourceFunction]:
    """Yield the functions of the module and of its classes. Of two with one name, the last."""
    classes = (node for node in module.tree.body if isinstance(node, ast.ClassDef))
    for owner in (None, *{node.name: node for node in classes}.values()):
        members = (owner or module.tree).body
        named = {member.name: member for member in members if isinstance(member, Function)}
        for node in named.values():
            yield SourceFunction(module, owner, node)


def names_in(node: ast.AST) -> set[str]:
    """Return the variables and the attributes that the code names."""
    fields = ("id", "attr")
    return {getattr(inner, field, "") for inner in ast.walk(node) for field in fields} - {""}


def name_of(statement: ast.stmt) -> str:
    """Return the name that a definition or a plain assignment binds, or else nothing."""
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return getattr(statement, "name", "")
