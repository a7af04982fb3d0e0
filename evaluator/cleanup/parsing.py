"""Parses a prompt or a test script without running it."""

import ast
import warnings


def parsed(code: str) -> ast.Module | None:
    """Return the code's syntax tree, or None if Python would not compile it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code)
            compile(tree, "<problem>", "exec", dont_inherit=True)
            return tree
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def with_empty_body(prompt: str) -> str | None:
    """Return the prompt as a program that does nothing, or None if no body would complete it."""
    for ending in ("", "\n    pass", "\n        pass"):
        if parsed(prompt + ending):
            return prompt + ending
    return None
