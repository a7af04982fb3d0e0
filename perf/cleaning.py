"""Clean-up of long replies, including those built to be slow."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median

from evaluator.benchmarks import HUMANEVAL
from evaluator.cleanup import clean
from evaluator.cleanup.braced import reply as braced
from tests.support.family import COMPILED, twice

_ANY_FILLERS = ("Let me think about what to return.\n", "x\n", "x = 1\n", "\n", " ", "a", "\\n")
_ANY_FILLERS_OF_MARKUP = ("```", "<think>", "</think>'", "<|a|>", "(", "'", '"""', "return (\n")
_PYTHON_ANSWER = "\ndef add(x, y):\n    return x + y\n"
_PYTHON_FILLERS = (
    *("    x += 1\n", "```python\nreturn 1\n```\n", "@a\n", _PYTHON_ANSWER, "def add("),
    *("import os\n", "def f():\n    return g()\n", "add = f(add)\n"),
)
_BRACED_FILLERS = (
    *("{", "}", "}\n", "/*", "/", "`", "@A\n", "int a,\n", "int f(", "x = /[", "class A {"),
    *("int f() { return g(); }\n", "const a = () =>\n", "func f() {\n}\n", "```\nreturn 1\n}\n"),
)


def long_replies(folder: Path, runs: int) -> None:
    prompt = HUMANEVAL.problems["HumanEval/53"].prompt
    cleaner = partial(clean, prompt=prompt, entry_point="add")
    _report("python", cleaner, _PYTHON_ANSWER, _PYTHON_FILLERS, runs)
    for language in COMPILED:
        problem = twice(language)
        answer = f"\n{problem.prompt.splitlines()[-1]}\n{problem.reference}\n"
        braced_cleaner = partial(
            braced.clean, prompt=problem.prompt, entry_point=problem.entry_point, language=language
        )
        _report(language, braced_cleaner, answer, (*_BRACED_FILLERS, answer), runs)


def _report(
    language: str, cleaner: Callable[[str], object], answer: str, fillers: Sequence[str], runs: int
) -> None:
    def seconds(reply: str) -> float:
        started = time.perf_counter()
        cleaner(reply)
        return time.perf_counter() - started

    slowest = {}
    for size in (2**17, 2**20):
        every_filler = (*_ANY_FILLERS, *_ANY_FILLERS_OF_MARKUP, *fillers)
        replies = [
            text
            for filling in (each * (size // len(each)) for each in every_filler)
            for text in (filling, filling + answer, answer + filling, f"```\n{filling}{answer}```")
        ]
        times = [(median(seconds(reply) for _ in range(runs)), reply) for reply in replies]
        slowest[size] = max(times)
    print(f"\nClean-up in {language}, the slowest of {len(replies)} replies (median of {runs})")
    for size, (taken, reply) in slowest.items():
        ratio = taken / slowest[2**17][0]
        print(
            f"  {size // 1024:>5} KB {taken:6.2f} s {ratio:6.2f}×   {reply[:30]!r} {reply[-20:]!r}"
        )
