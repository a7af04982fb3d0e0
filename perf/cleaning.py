"""Clean-up of long replies, including those built to be slow."""

import time
from pathlib import Path
from statistics import median

from evaluator.benchmarks import HUMANEVAL
from evaluator.samples.cleanup import clean

_ANSWER = "\ndef add(x, y):\n    return x + y\n"
_FILLERS = (
    *("Let me think about what to return.\n", "x\n", "x = 1\n", "\n", " ", "    x += 1\n"),
    *(
        "```python\nreturn 1\n```\n",
        "```",
        "<think>",
        "</think>'",
        "<|a|>",
        "(",
        "'",
        '"""',
        "@a\n",
    ),
    *(
        _ANSWER,
        "def add(",
        "import os\n",
        "def f():\n    return g()\n",
        "return (\n",
        "a",
        "\\n",
        "add = f(add)\n",
    ),
)


def long_replies(folder: Path, runs: int) -> None:
    prompt = HUMANEVAL.problems["HumanEval/53"].prompt

    def seconds(reply: str) -> float:
        started = time.perf_counter()
        clean(reply, prompt, "add")
        return time.perf_counter() - started

    slowest = {}
    for size in (2**17, 2**20):
        fillers = [each * (size // len(each)) for each in _FILLERS]
        replies = [
            text
            for each in fillers
            for text in (each, each + _ANSWER, _ANSWER + each, f"```\n{each}{_ANSWER}```")
        ]
        times = [(median(seconds(reply) for _ in range(runs)), reply) for reply in replies]
        slowest[size] = max(times)
    print(f"\nClean-up, the slowest of {len(replies)} kinds of reply (median of {runs})")
    for size, (taken, reply) in slowest.items():
        ratio = taken / slowest[2**17][0]
        print(f"  {size // 1024:>5} KB {taken:6.2f} s {ratio:6.2f}×   {reply[:60]!r}")
