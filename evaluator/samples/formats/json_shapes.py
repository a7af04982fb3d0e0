"""Tells a JSON object that is one row from one that holds rows, by what is in it."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from evaluator.benchmarks import Benchmark
from evaluator.cleanup import code_text
from evaluator.files import names
from evaluator.samples import columns, replies, task_ids

# How surely an object names a problem. Below this, it is `names.id_rank` of a number's column.
_EXPLICIT = 3
_ITEMS_LOOKED_AT, _DEPTH = 20, 4


def is_problem_key(key: str, benchmark: Benchmark) -> bool:
    """A bare number counts, though it may turn out to number only the rows."""
    return task_ids.bare_number(key) is not None or task_ids.is_explicit(key, benchmark)


def holds_code(value: object) -> bool:
    texts = columns.cells_of({"": value}).texts.values()
    return any(code_text.has_code(code_text.clipped(text)) for column in texts for text in column)


def own_id(value: object, benchmark: Benchmark, depth: int = _DEPTH) -> tuple[int, object]:
    """How surely an object's own fields name a problem, and the id that they give."""
    best: tuple[int, object] = (0, None)
    for name, inner in islice(value.items(), 100) if isinstance(value, dict) and depth else ():
        if isinstance(inner, dict) and not is_problem_key(name, benchmark):
            found = own_id(inner, benchmark, depth - 1)
        elif task_ids.is_explicit(inner, benchmark):
            return _EXPLICIT, inner
        else:
            found = (names.id_rank(name) if task_ids.bare_number(inner) is not None else 0, inner)
        best = found if found[0] > best[0] else best
    return best


def holds_rows(value: dict[str, Any], benchmark: Benchmark) -> bool:
    """Whether what is inside it names problems more surely than it does itself."""
    inner_ids = list(islice(_ids_inside(value, benchmark, _DEPTH), 200))
    if not inner_ids:
        return False
    outer_rank, outer_id = own_id(value, benchmark)
    rank = max(rank for rank, _ in inner_ids)
    if rank == outer_rank == _EXPLICIT:
        others = {task_id for rank, task_id in inner_ids if rank == _EXPLICIT} - {outer_id}
        return bool(others) and not _has_own_code(value)
    if rank < _EXPLICIT and _has_own_code(value) and (outer_rank or not rank):
        return False
    return rank > outer_rank or not outer_rank


def _has_own_code(value: dict[str, Any]) -> bool:
    return any(isinstance(inner, str) and holds_code(inner) for inner in value.values())


def _ids_inside(value: object, benchmark: Benchmark, depth: int) -> Iterator[tuple[int, object]]:
    """One for each thing inside that could be a row."""
    if not depth or replies.model_turns(value) is not None:
        return
    if isinstance(value, list):
        for item in value[:_ITEMS_LOOKED_AT]:
            if isinstance(item, dict) and replies.model_turns(item) is None:
                if (found := own_id(item, benchmark))[0] or holds_code(item):
                    yield found
                yield from _ids_inside(item, benchmark, depth - 1)
        if is_one_for_each_problem(value, benchmark):
            yield 0, None
    elif isinstance(value, dict):
        for key, inner in islice(value.items(), 1000):
            if task_ids.is_explicit(key, benchmark):
                yield _EXPLICIT, key
            elif task_ids.bare_number(key) is not None:
                yield max(own_id(inner, benchmark), (1, key), key=lambda found: found[0])
            if isinstance(inner, (list, dict)):
                yield from _ids_inside(inner, benchmark, depth - 1)


def is_one_for_each_problem(items: list[Any], benchmark: Benchmark) -> bool:
    """A list of replies with no ids, as bigcode-evaluation-harness writes."""
    if not items or not isinstance(items[0], (list, str)):
        return False
    is_nested = isinstance(items[0], list)
    return len(items) == len(benchmark.outline) > 3 or (is_nested and holds_code(items))


def as_table(value: dict[str, Any], benchmark: Benchmark) -> list[dict[str, Any]] | None:
    """The rows of an object that holds whole columns, as pandas and `datasets` write them."""
    match value:
        case {"columns": [str(), *_] as header, "data": [list(), *_] as data}:
            if all(isinstance(cells, list) and len(cells) == len(header) for cells in data):
                return [dict(zip(map(str, header), cells, strict=True)) for cells in data]
    by_row = {
        name: dict(enumerate(cells)) if isinstance(cells, list) else cells
        for name, cells in value.items()
        if cells and isinstance(cells, (list, dict)) and not is_problem_key(name, benchmark)
    }
    for name, ids in by_row.items():
        first_key, first = next(iter(ids.items()))
        is_id = task_ids.is_explicit(first, benchmark) or (
            names.id_rank(name) and task_ids.bare_number(first) is not None
        )
        if not is_id or not str(first_key).isdecimal():
            continue
        alike = {other: cells for other, cells in by_row.items() if cells.keys() == ids.keys()}
        has_rows = any(own_id(cells[first_key], benchmark)[0] for cells in alike.values())
        beside = {other: inner for other, inner in value.items() if other not in alike}
        if len(alike) > 1 and not has_rows and own_id(beside, benchmark)[0] < 2:
            return [{other: cells[key] for other, cells in alike.items()} for key in ids]
    return None


def one_for_each_reply(fields: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """A row whose list of replies names several models or counts tries, as a row for each."""
    for name, items in fields.items():
        if isinstance(items, list) and items and all(isinstance(item, dict) for item in items):
            key = next(filter(names.is_model, islice(items[0], 50)), None)
            is_mixed = key and len({str(item.get(key)) for item in items}) > 1
            has_tries = any(map(names.is_retry, islice(items[0], 50)))
            if (is_mixed or has_tries) and replies.model_turns(items) is None and holds_code(items):
                return [{**fields, name: item} for item in items]
    return [fields]
