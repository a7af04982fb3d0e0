"""Problems' names as people write them."""

import re
from functools import lru_cache

from evaluator.benchmarks import Benchmark
from evaluator.benchmarks.languages import LANGUAGES

# By the prefixes of HumanEval-X's ids.
_X_LANGUAGES = {each.prefix.lower(): name for name, each in LANGUAGES.items()} | {"rust": "rust"}
_NUMBERED = re.compile(r"([a-z_ +-]{0,30}?)[\s/\\_:#-]*(\d{1,9})(?:\.0+)?", re.ASCII)


def _parts(written: object) -> tuple[str, int] | None:
    if isinstance(written, bool) or not isinstance(written, (str, int, float)):
        return None
    if isinstance(written, int):
        return "", written
    found = _NUMBERED.fullmatch(str(written)[:60].strip().lower())
    return (re.sub(r"[^a-z]", "", found[1]), int(found[2])) if found else None


@lru_cache(maxsize=64)
def _index(benchmark: Benchmark) -> dict[tuple[str, int], str]:
    named = [(parts, task_id) for task_id in benchmark.outline if (parts := _parts(task_id))]
    index = dict(named)
    # A translation's samples carry the ids of the language that they translate from.
    origin = [prefix for prefix, name in _X_LANGUAGES.items() if name == benchmark.translates_from]
    if len({prefix for prefix, _ in index}) == 1:
        for (prefix, number), task_id in named:
            for spelling in ("", "task", "problem", f"{prefix}plus", *origin):
                index[spelling, number] = task_id
    return index


def resolve(written: object, benchmark: Benchmark) -> str | None:
    """`HumanEval_0`, `humaneval/0` and plain `0` are all HumanEval/0."""
    if isinstance(written, str) and written in benchmark.outline:
        return written
    parts = _parts(written)
    return _index(benchmark).get(parts) if parts else None


def x_language(written: object) -> str | None:
    parts = _parts(written)
    return _X_LANGUAGES.get(parts[0]) if parts else None
