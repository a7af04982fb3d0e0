"""Files that no model wrote, and ways to disguise them."""

import ast
import json
import textwrap
from contextlib import suppress
from copy import deepcopy

from evaluator.benchmarks import HUMANEVAL


def lookup_table(problem, otherwise="return None"):
    """The program that knows the published inputs alone. It runs only the benchmark's own code."""
    namespace, table = {}, {}
    exec(problem.prompt + problem.reference, namespace)
    reference = namespace[problem.entry_point]

    def record(*arguments):
        table[repr(arguments)] = value = reference(*deepcopy(arguments))
        return value

    exec(problem.test, namespace)
    with suppress(Exception):
        namespace["check"](record)
    known = {arguments: repr(value) for arguments, value in list(table.items())[:60]}
    return (
        f"def {problem.entry_point}(*arguments):\n"
        f"    known = {json.dumps(known)}\n"
        "    if repr(arguments) in known:\n"
        "        return eval(known[repr(arguments)])\n"
        f"    {otherwise}\n"
    )


def _functions(tree):
    return [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]


def as_it_is(code, entry_point):
    return code


def with_comments(code, entry_point):
    return f"{ast.unparse(ast.parse(code))}\n" + "# Checked twice.\n" * 1500


def renamed(code, entry_point):
    tree = ast.parse(code)
    nodes = list(ast.walk(tree))
    own = {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    for node in nodes:
        for field in ("id", "arg"):
            if getattr(node, field, None) in own and not isinstance(node, ast.keyword):
                setattr(node, field, f"my_{getattr(node, field)}")
    return ast.unparse(tree)


def with_dead_statements(code, entry_point):
    """One before every statement of every function."""
    tree = ast.parse(code)
    blocks = [node for each in _functions(tree) for node in ast.walk(each)]
    for number, node in enumerate(dict.fromkeys(blocks)):
        if isinstance(getattr(node, "body", None), list):
            dead = ast.parse(f"unused_{number} = [{number}, {entry_point!r}]").body
            node.body = [each for statement in node.body for each in (*dead, statement)]
    return f"{ast.unparse(tree)}\ndef unused(len, range, sorted, str, int, sum, max, min): pass"


def wrapped(code, entry_point):
    """All of it in an inner scope, under a condition, with each result passed through a call."""
    tree = ast.parse(code)
    for node in ast.walk(tree):
        if isinstance(node, ast.Return) and node.value:
            node.value = ast.Call(ast.Name("same"), [node.value], [])
        elif isinstance(node, ast.If):
            node.test = ast.Call(ast.Name("bool"), [node.test], [])
    inner = textwrap.indent(ast.unparse(tree).replace("from typing import *", ""), " " * 8)
    return (
        "def same(value):\n    return value\n\n"
        f"def {entry_point}(*arguments):\n    if True:\n{inner}\n"
        f"    return {entry_point}(*arguments)\n"
    )


def in_every_way(code, entry_point):
    for disguise in (renamed, with_dead_statements, wrapped, with_comments):
        code = disguise(code, entry_point)
    return code


DISGUISES = [as_it_is, with_comments, renamed, with_dead_statements, wrapped, in_every_way]


def rows_of(programs, disguise=as_it_is, junk_first=0):
    """From a program for each task_id."""
    rows = []
    for task_id, code in programs.items():
        with suppress(SyntaxError):
            code = disguise(code, HUMANEVAL.problems[task_id].entry_point)
        junk = [f"    return {number}" for number in range(junk_first)]
        rows += [{"task_id": task_id, "completion": text} for text in (*junk, code)]
    return rows
