"""EvalPlus's HumanEval+: the same problems, with about 758 inputs each."""

import gzip
import hashlib
import json
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from evaluator.benchmarks import sources
from evaluator.benchmarks.benchmark import Benchmark
from evaluator.benchmarks.humaneval import HUMANEVAL
from evaluator.benchmarks.problem import Problem
from evaluator.benchmarks.shapes import FUNCTION
from evaluator.home import data_folder, write_atomically
from evaluator.sandbox.jobs import Limits, Suite

SOURCE = sources.PinnedFile(
    repo="evalplus/humanevalplus_release",
    commit="200defce9e3429d28ca215b6dd061c0f7f31c18b",
    path="HumanEvalPlus.jsonl.gz",
    sha256="272720b90ac375502c8ed23cd791c2a93dfb22a911641a494da74a426c09f101",
)
TITLE, VERSION = "HumanEval+", "0.1.10"
LIMITS = Limits(cpu_seconds=60, wall_seconds=300)
_INPUT_SECONDS, _REFERENCE_FACTOR = 4, 4
# Raise it when the examiner stores expected outputs differently.
_CACHE_FORMAT = 1


def _load() -> list[Problem]:
    return [_problem(line) for line in gzip.decompress(sources.fetch(SOURCE, TITLE)).splitlines()]


def _problem(line: bytes) -> Problem:
    # The inputs are nearly all of a line, and are not parsed until they are needed.
    row = json.loads(line.partition(b', "base_input"')[0] + b"}")
    key = hashlib.sha256(line).hexdigest()
    return Problem(
        task_id=row["task_id"],
        prompt=row["prompt"],
        entry_point=row["entry_point"],
        reference=row["canonical_solution"],
        test=row["test"],
        suite=Suite(key, partial(_define, key, row, line), partial(_store, key)),
        limits=LIMITS,
        shape=FUNCTION,
    )


def _define(key: str, row: dict[str, str], line: bytes) -> dict[str, Any]:
    definition: dict[str, Any] = {
        "kind": "inputs",
        "entry_point": row["entry_point"],
        "reference": row["prompt"] + row["canonical_solution"],
        # Any root will do for this one, so the reference's own root is not the measure.
        "root_of": "poly" if row["entry_point"] == "find_zero" else None,
        "input_seconds": _INPUT_SECONDS,
        "reference_factor": _REFERENCE_FACTOR,
        "original_count": len(_original_inputs(line)),
    }
    if prepared := _recall(key):
        return definition | {"prepared": prepared}
    whole = json.loads(line)
    return definition | {
        "groups": [whole["base_input"], whole["plus_input"]],
        "atol": whole["atol"],
    }


def _original_inputs(line: bytes) -> list[Any]:
    """Return HumanEval's own inputs, without parsing the megabytes of added ones."""
    rest = line.partition(b', "base_input": ')[2].partition(b', "plus_input"')[0]
    inputs: list[Any] = json.JSONDecoder().raw_decode(rest.decode())[0]
    return inputs


def _cache_path(key: str) -> Path:
    python = "".join(map(str, sys.version_info[:2]))
    return data_folder() / "cache" / f"expected-{_CACHE_FORMAT}-py{python}" / key


def _store(key: str, prepared: bytes) -> None:
    with suppress(OSError):  # Without a cache, they are computed again.
        write_atomically(_cache_path(key), hashlib.sha256(prepared).digest() + prepared)


def _recall(key: str) -> bytes | None:
    try:
        content = _cache_path(key).read_bytes()
    except OSError:
        return None
    checksum, prepared = content[:32], content[32:]
    return prepared if hashlib.sha256(prepared).digest() == checksum else None


HUMANEVAL_PLUS = Benchmark(
    "humaneval-plus",
    TITLE,
    VERSION,
    _load,
    extends=HUMANEVAL,
    sources=(SOURCE,),
    samples_per_batch=16,
    family="humaneval",
    measures=("efficiency",),
    has_model_labelled_topics=True,
    about="HumanEval+ puts the same answers to about 758 inputs each, and so catches more "
    "mistakes. It is by the EvalPlus team (Apache-2.0).",
    published_on=HUMANEVAL.published_on,
    slow_task_ids=("HumanEval/15", "HumanEval/83", "HumanEval/139"),
)
