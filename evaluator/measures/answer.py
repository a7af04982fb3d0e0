"""The part of a program that the model wrote, in a form that ignores names, comments and layout."""

import ast
import re
from dataclasses import dataclass

from evaluator.benchmarks import Problem
from evaluator.cleanup.braced.syntax import mask
from evaluator.cleanup.parsing import FILE_NAME, PARSE_ERRORS, Function

# More would add little to a mean over problems, and would leave the work unbounded.
SAMPLES_PER_PROBLEM = 5
MAX_CHARACTERS = 20_000
_TOKEN = re.compile(r"\w+|\S")


@dataclass(frozen=True)
class Answer:
    problem: Problem
    code: str
    # Where the model's own part of the code begins.
    start: int
    passed: bool = False

    @property
    def given_lines(self) -> int:
        return self.code.count("\n", 0, self.start)


def reference_of(problem: Problem) -> Answer:
    return Answer(problem, problem.reference_program, len(problem.prompt), True)


def own_tree(answer: Answer) -> ast.Module | None:
    """Return its definitions, less imports, docstrings and annotations, or None if unreadable."""
    if answer.problem.language != "python" or len(answer.code) > MAX_CHARACTERS:
        return None
    try:
        body = ast.parse(answer.code, FILE_NAME).body
        # A whole function replaces the prompt's header, and a repeated helper is the prompt's.
        given = {ast.dump(node) for node in body if (node.end_lineno or 0) <= answer.given_lines}
        own = [node for node in body if ast.dump(node) not in given]
        own = answer.problem.shape.own_part(answer.problem, own)
        last = {getattr(node, "name", id(node)): node for node in own}
        tree = ast.Module(list(last.values()), [])
        _Bare().generic_visit(tree)
        ast.unparse(tree)
    except PARSE_ERRORS:
        return None
    return tree


def words(answer: Answer) -> list[str]:
    """Return its tokens, with its own names."""
    if answer.problem.language == "python":
        tree = own_tree(answer)
        return _TOKEN.findall(ast.unparse(tree)) if tree else []
    if len(answer.code) > MAX_CHARACTERS:
        return []
    code = mask(answer.code, answer.problem.language)
    header = re.search(rf"\b{answer.problem.entry_point}\b[^;{{}}]*\{{", code)
    return _TOKEN.findall(code[header.end() if header else answer.start :].replace('"', ""))


def shape(answer: Answer) -> list[str]:
    """Return its tokens, with each name replaced by the order of its first use."""
    numbers: dict[str, str] = {}

    def numbered(name: str) -> str:
        return numbers.setdefault(name, f"_{len(numbers)}")

    if (tree := own_tree(answer)) is None:
        return [numbered(word) if word.isidentifier() else word for word in words(answer)]
    bound = _bound_names(tree)
    for node in ast.walk(tree):
        for field in ("id", "name") if isinstance(node, ast.keyword) else ("id", "name", "arg"):
            if (name := getattr(node, field, None)) in bound:
                setattr(node, field, numbered(name))
        if isinstance(node, (ast.Global, ast.Nonlocal)):
            node.names = list(map(numbered, node.names))
    return _TOKEN.findall(ast.unparse(tree))


def _bound_names(tree: ast.Module) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, Function | ast.ClassDef | ast.ExceptHandler) and node.name:
            names.add(node.name)
    return names


class _Bare(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST | None:
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_text or isinstance(node, (ast.Import, ast.ImportFrom, ast.Pass)):
            return None
        if isinstance(node, ast.AnnAssign) and node.value:
            node = ast.copy_location(ast.Assign([node.target], node.value), node)
        elif isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, Function):
            node.returns = None
        return self.generic_visit(node)
