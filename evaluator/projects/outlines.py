"""What a colleague would have open: outlines of a function's file, class and bases, and imports."""

import ast
import copy
import posixpath
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from evaluator.cleanup.parsing import Function
from evaluator.projects.functions import Module, SourceFunction, module_of, name_of, names_in

# In characters. What the real body uses is shown whatever its size.
_ROOM_FOR_UNUSED, _ROOM_FOR_UNUSED_MEMBERS = 2000, 2500
_LONGEST_CONSTANT, _LONGEST_INIT, _LONGEST_SUMMARY = 400, 1500, 200
_MOST_OWNERS, _MOST_CALLED, _FIRST_ITEMS = 2, 8, 3
Import = ast.Import | ast.ImportFrom


@dataclass(frozen=True)
class Definition:
    module: Module
    node: ast.stmt


@dataclass(frozen=True)
class Outline:
    # By path, the outlines of what the function can use from the project's other files.
    elsewhere: dict[str, list[str]]
    # Its own file, down to the function: imports, definitions, and last its class.
    own_file: list[str]


class Outliner:
    def __init__(self, modules: dict[str, Module], import_folders: tuple[str, ...]) -> None:
        self._by_name = {
            module_of(path, import_folders): module for path, module in modules.items()
        }
        self._import_folders = import_folders
        self._definitions = cache(self._find_definitions)
        self._top_level = cache(_top_level)
        # By the name of a method or an attribute, the classes that have it.
        self._owners: dict[str, list[Definition]] = defaultdict(list)
        for module in modules.values():
            for node in () if module.is_for_tests else module.tree.body:
                for name in _members_of(node):
                    self._owners[name].append(Definition(module, node))

    def is_projects_attribute(self, name: str) -> bool:
        return name in self._owners

    def imported_by(self, module: Module) -> set[str]:
        aliases = (alias for node in self._imports_of(module) for alias in node.names)
        return {alias.asname or alias.name.partition(".")[0] for alias in aliases}

    def outline_for(self, function: SourceFunction, called: list[SourceFunction]) -> Outline:
        """Outline what it can use. `called` has the functions that it was seen to call."""
        module, used = function.module, names_in(function.node) | _names_in_quotes(function.node)
        in_reach = self._in_reach(function, used)
        needed = [found for name, found in in_reach.items() if name in used]
        needed += [
            Definition(other.module, other.owner)
            for other in called
            if other.owner and other.node.name in used
        ][:_MOST_CALLED]
        if function.owner:
            needed += self._bases_of(Definition(module, function.owner))
        needed += [base for found in needed for base in self._bases_of(found)]
        needed += self._owners_of_the_rest(function, used, needed)
        texts = {found: _outline(found.node, used, function.node) for found in needed}
        room = _ROOM_FOR_UNUSED
        for found in in_reach.values():
            if found not in texts and not name_of(found.node).startswith("test"):
                text = _outline(found.node, set(), None, is_brief=True)
                if len(text) <= room:
                    texts[found], room = text, room - len(text)

        by_path: dict[str, dict[str, None]] = defaultdict(dict)
        # In the order of their files, which does not show which of them the real body uses.
        for found in sorted(texts, key=lambda found: (found.module.path, found.node.lineno)):
            if found.node not in (function.node, function.owner):
                by_path[found.module.path][texts[found]] = None
        own = ["\n".join(map(ast.unparse, self._imports_of(module))), *by_path.pop(module.path, ())]
        if function.owner:
            outline = _outline(function.owner, used, function.node)
            own.append(_reindented(outline, function.indentation))
        elsewhere = {path: list(outlines) for path, outlines in by_path.items()}
        return Outline(elsewhere, list(filter(None, own)))

    def _imports_of(self, module: Module) -> list[Import]:
        return [node for node in self._top_level(module) if isinstance(node, Import)]

    def _in_reach(self, function: SourceFunction, used: set[str]) -> dict[str, Definition]:
        """Return the project's definitions that the function can name, by those names."""
        module, found = function.module, dict[str, Definition]()
        inner = [node for node in ast.walk(function.node) if isinstance(node, Import)]
        for name, whole in self._modules_among([*self._imports_of(module), *inner], module).items():
            if name in used:
                found |= self._definitions(whole)
        for statement in inner:
            if source := self._by_name.get(self._source_of(statement, module)):
                offered = self._definitions(source)
                names = {alias.name for alias in statement.names}
                found |= {name: offered[name] for name in sorted(offered.keys() & names)}
        return found | self._definitions(module)

    def _modules_among(self, imports: list[Import], module: Module) -> dict[str, Module]:
        """Return the project's modules that are imported whole, by the last part of their names."""
        found = {}
        for statement in imports:
            for alias in statement.names:
                full_name = f"{self._source_of(statement, module)}.{alias.name}".strip(".")
                if full_name in self._by_name:
                    last_part = (alias.asname or alias.name).rpartition(".")[2]
                    found[last_part] = self._by_name[full_name]
        return found

    def _find_definitions(
        self, module: Module, seen: frozenset[Module] = frozenset()
    ) -> dict[str, Definition]:
        """Return what the module defines or imports from the project, by its names for them."""
        found = {}
        for statement in self._top_level(module):
            if name := name_of(statement):
                found[name] = Definition(module, statement)
            elif isinstance(statement, ast.ImportFrom) and len(seen) < 3:
                source = self._by_name.get(self._source_of(statement, module))
                if source is None or source in seen:
                    continue
                offered = self._definitions(source, seen | {module})
                for alias in statement.names:
                    if alias.name == "*":
                        found |= {name: offered[name] for name in offered if name[0] != "_"}
                    elif alias.name in offered:
                        found[alias.asname or alias.name] = offered[alias.name]
        return {name: definition for name, definition in found.items() if not name.startswith("__")}

    def _source_of(self, statement: ast.stmt, module: Module) -> str:
        """Return the full name of the module that a `from` import names, or else nothing."""
        if not isinstance(statement, ast.ImportFrom):
            return ""
        if not statement.level:
            return statement.module or ""
        folder = posixpath.normpath(posixpath.join(module.path, *[".."] * statement.level))
        package = module_of(f"{folder}/__init__.py", self._import_folders)
        return f"{package}.{statement.module or ''}".strip(".")

    def _bases_of(self, child: Definition, depth: int = 5) -> Iterator[Definition]:
        for base in getattr(child.node, "bases", ()) if depth else ():
            *owners, name = ast.unparse(base).partition("[")[0].split(".")
            modules = self._modules_among(self._imports_of(child.module), child.module)
            home = modules.get(owners[-1]) if owners else child.module
            parent = self._definitions(home).get(name) if home else None
            if parent and parent.node is not child.node:
                yield parent
                yield from self._bases_of(parent, depth - 1)

    def _owners_of_the_rest(
        self, function: SourceFunction, used: set[str], shown: list[Definition]
    ) -> list[Definition]:
        """Return the classes of attributes that the body uses and that nothing shown has."""
        nodes = [found.node for found in shown] + ([function.owner] if function.owner else [])
        known = {name for node in nodes for name in _members_of(node)}
        known |= {*dir(str), *dir(list), *dir(dict), *dir(set)}
        variables = {node.id for node in ast.walk(function.node) if isinstance(node, ast.Name)}
        found = []
        for name in sorted(((used - variables) | function.attributes_used) - known):
            if name not in known and (owners := self._owners.get(name, [])[:_MOST_OWNERS]):
                found += owners
                known |= _members_of(owners[0].node)
        return found


def _top_level(module: Module) -> list[ast.stmt]:
    """Return the module's statements, and those within a `try` or an `if` at its top."""
    found: list[ast.stmt] = []
    for statement in module.tree.body:
        is_for_script = "__main__" in module.lines[statement.lineno - 1]
        if isinstance(statement, ast.Try | ast.If) and not is_for_script:
            found += [*statement.body, *statement.orelse]
        else:
            found.append(statement)
    return found


def _names_in_quotes(function: Function) -> set[str]:
    values = (node.value for node in ast.walk(function) if isinstance(node, ast.Constant))
    return {value for value in values if isinstance(value, str) and value.isidentifier()}


def _reindented(code: str, step: str) -> str:
    """Return the code with `step` in place of each four spaces of its indentation."""
    return re.sub(r"(?m)^(?:    )+", lambda margin: margin[0].replace("    ", step), code)


@cache
def _members_of(node: ast.stmt) -> frozenset[str]:
    """Return the names of a class's methods, constants and attributes."""
    if not isinstance(node, ast.ClassDef):
        return frozenset()
    stored = (
        inner.attr
        for inner in ast.walk(node)
        if isinstance(inner, ast.Attribute) and isinstance(inner.ctx, ast.Store)
        if getattr(inner.value, "id", "") == "self"
    )
    return frozenset({*map(name_of, node.body), *stored} - {""})


def _outline(
    statement: ast.stmt, used: set[str], without: Function | None, *, is_brief: bool = False
) -> str:
    if not isinstance(statement, ast.ClassDef):
        return ast.unparse(_stub(statement))
    members, room = [], 0 if is_brief else _ROOM_FOR_UNUSED_MEMBERS
    for member in statement.body:
        name = name_of(member)
        if not name or member is without:
            continue
        is_whole = (
            name in ("__init__", "__post_init__") and not is_brief and _fits(member, _LONGEST_INIT)
        )
        shown = _without_docstring(member) if is_whole else _stub(member)
        size = len(ast.unparse(shown))
        if name in used or name == "__init__" or is_whole:
            members.append(shown)
        elif size <= room:
            members.append(shown)
            room -= size
    outline = copy.copy(statement)
    outline.body = [*_summary(statement), *members] or [ast.Expr(ast.Constant(...))]
    return ast.unparse(outline).replace("\n\n", "\n")


def _fits(node: ast.stmt, characters: int) -> bool:
    return len(ast.unparse(_without_docstring(node))) <= characters


def _without_docstring(statement: ast.stmt) -> ast.stmt:
    bare = copy.copy(statement)
    if isinstance(bare, Function) and ast.get_docstring(bare) and len(bare.body) > 1:
        bare.body = bare.body[1:]
    return bare


def _summary(node: Function | ast.ClassDef) -> list[ast.stmt]:
    first_paragraph = " ".join((ast.get_docstring(node) or "").partition("\n\n")[0].split())
    summary = textwrap.shorten(first_paragraph, _LONGEST_SUMMARY)
    return [ast.Expr(ast.Constant(summary))] if summary else []


def _stub(statement: ast.stmt) -> ast.stmt:
    """Return the definition without its body or its long value."""
    stub, rest = copy.copy(statement), ast.Constant(...)
    if isinstance(stub, Function | ast.ClassDef):
        stub.body = [*_summary(stub), ast.Expr(rest)]
    elif isinstance(stub, ast.Assign | ast.AnnAssign) and not _fits(stub, _LONGEST_CONSTANT):
        stub.value = _start_of(stub.value)
        if not _fits(stub, _LONGEST_CONSTANT):
            stub.value = rest
    return stub


def _start_of(value: ast.expr | None) -> ast.expr:
    """Return the first items of a long table, which show its form."""
    rest = ast.Constant(...)
    if isinstance(value, ast.Dict):
        return ast.Dict([*value.keys[:_FIRST_ITEMS], rest], [*value.values[:_FIRST_ITEMS], rest])
    if isinstance(value, ast.List | ast.Tuple | ast.Set):
        return type(value)([*value.elts[:_FIRST_ITEMS], rest])
    return rest
