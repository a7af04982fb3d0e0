"""Parses Python without running it, and without warnings about it."""

import ast
import warnings

# Python's warnings about code that bears this name are dropped. Unlike `catch_warnings`, that is
# safe from any thread.
FILE_NAME = "<reply>"
warnings.filterwarnings("ignore", module=FILE_NAME)
PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)

Function = ast.FunctionDef | ast.AsyncFunctionDef


def parsed(code: str) -> ast.Module | None:
    """Return the code's syntax tree, or None if Python would not compile it."""
    try:
        tree = ast.parse(code, FILE_NAME)
        compile(tree, FILE_NAME, "exec", dont_inherit=True)
    except PARSE_ERRORS:
        return None
    return tree


def with_empty_body(prompt: str) -> str | None:
    """Return the prompt as a program that does nothing, or None if no body would complete it."""
    for ending in ("", "\n    pass", "\n        pass", "\n\t\tpass"):
        if parsed(prompt + ending):
            return prompt + ending
    return None
