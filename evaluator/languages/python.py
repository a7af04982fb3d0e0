"""What must stand above a Python program's prompt."""

import re

from evaluator.cleanup.syntax import split_statements

_FUTURE_IMPORTS_WITHIN = 4000
_USUAL_MODULES = "math re sys copy datetime itertools collections heapq statistics functools"
_USUAL_IMPORTS = {
    **{name: f"import {name}" for name in f"{_USUAL_MODULES} hashlib numpy string".split()},
    "np": "import numpy as np",
}


def usual_imports(code: str) -> str:
    """Return what HumanEval-X's harness imports for every program, less what this never names."""
    named = set(re.findall(rf"\b(?:{'|'.join(_USUAL_IMPORTS)})\b", code))
    lines = [line for name, line in _USUAL_IMPORTS.items() if name in named]
    return "\n".join([*lines, "from typing import *", "from collections import *\n"])


def split_future_imports(code: str) -> tuple[str, str]:
    """Return the `__future__` imports, which are allowed only at the very top, and the rest."""
    start, end = code[:_FUTURE_IMPORTS_WITHIN], code[_FUTURE_IMPORTS_WITHIN:]
    if "__future__" not in start:
        return "", code
    *statements, last = split_statements(start)
    future = "".join(line.text for line in statements if line.imports == "__future__")
    rest = "".join(line.text for line in statements if line.imports != "__future__")
    return future, rest + last.text + end
