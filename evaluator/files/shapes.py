"""Tells a JSON value that is one row from one that holds rows, by what is in it."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from evaluator.files import names
from evaluator.files.rows import Clues, Row

# How surely an object names a problem. The first two are what `names.id_rank` says of a number.
NUMBERS_SOMETHING, NUMBERS_PROBLEMS, EXPLICIT = 1, 2, 3
MAX_SETTINGS = 60
_ITEMS_LOOKED_AT, _DEPTH = 20, 4


def is_problem_key(key: str, clues: Clues) -> bool:
    """Whether it is an id, or a bare number, though that may turn out to number only the rows."""
    return clues.is_number(key) or clues.is_id(key)


def is_mistyped_entry(key: str, value: object, clues: Clues) -> bool:
    """Whether a key that stands among problems' ids is meant to be one too."""
    if isinstance(value, str) and not names.is_not_answer(key) and clues.holds_code(value):
        return True
    return any(map(str.isdecimal, key[-12:])) and ("/" in key or clues.holds_code(value))


def is_plain_row(value: dict[str, Any], clues: Clues) -> bool:
    """A quick yes for the usual row."""
    if any(isinstance(value.get(key), (str, dict)) for key in clues.row_keys):
        return True
    has_id = isinstance(value.get("task_id"), (str, int))
    return has_id and not any(isinstance(inner, (list, dict)) for inner in value.values())


def could_be_sample(row: Row, clues: Clues) -> bool:
    return _own_id(row.everything, clues)[0] > 0 or clues.holds_code(row.everything)


def is_list_of_rows(value: object, clues: Clues) -> bool:
    """Whether it is a list of objects, other than the messages or parts of a reply."""
    if not isinstance(value, list) or not value or not isinstance(value[0], dict):
        return False
    return not clues.model_turns(value[:50]) and not any(map(clues.model_turns, value[:3]))


def is_list_of_cells(value: object, clues: Clues) -> bool:
    """Whether it is a row without names, such as ["HumanEval/0", "..."]."""
    if not isinstance(value, list) or len(value) < 2:
        return False
    return type(value[0]) is int or clues.is_id(value[0])


def is_section(value: object, clues: Clues) -> bool:
    """Whether an object's field has rows in it, or is one."""
    if isinstance(value, dict):
        is_row = _own_id(value, clues)[0] > 0 and clues.holds_code(value)
        return is_row or holds_rows(value, clues)
    return isinstance(value, list) and (holds_rows({"": value}, clues) or clues.holds_code(value))


def holds_rows(value: dict[str, Any], clues: Clues) -> bool:
    """Whether what is inside it names problems more surely than it does itself."""
    inner_ids = list(islice(_ids_inside(value, clues, _DEPTH), 200))
    if not inner_ids:
        return False
    outer_rank, outer_id = _own_id(value, clues)
    inner_rank = max(rank for rank, _ in inner_ids)
    has_own_code = any(isinstance(text, str) and clues.holds_code(text) for text in value.values())
    if inner_rank == EXPLICIT and outer_rank == EXPLICIT:
        others = {task_id for rank, task_id in inner_ids if rank == EXPLICIT} - {outer_id}
        return bool(others) and not has_own_code
    if inner_rank < EXPLICIT and has_own_code and (outer_rank or not inner_rank):
        return False
    return inner_rank > outer_rank or not outer_rank


def _own_id(value: object, clues: Clues, depth: int = _DEPTH) -> tuple[int, object]:
    """Return how surely an object's own fields name a problem, and the id that they give."""
    best: tuple[int, object] = (0, None)
    if not isinstance(value, dict) or not depth:
        return best
    for name, inner in islice(value.items(), 100):
        if clues.is_id(inner):
            return EXPLICIT, inner
        if isinstance(inner, dict) and not is_problem_key(name, clues):
            best = max(best, _own_id(inner, clues, depth - 1), key=lambda found: found[0])
        elif clues.is_number(inner) and names.id_rank(name) > best[0]:
            best = names.id_rank(name), inner
    return best


def _ids_inside(value: object, clues: Clues, depth: int) -> Iterator[tuple[int, object]]:
    """Yield a rank and an id for each thing inside that could be a row."""
    if not depth or clues.model_turns(value) is not None:
        return
    if isinstance(value, list):
        for item in value[:_ITEMS_LOOKED_AT]:
            if isinstance(item, dict) and clues.model_turns(item) is None:
                rank, task_id = _own_id(item, clues)
                if rank or clues.holds_code(item):
                    yield rank, task_id
                yield from _ids_inside(item, clues, depth - 1)
        if _is_one_for_each_problem(value, clues):
            yield 0, None
    elif isinstance(value, dict):
        for key, inner in islice(value.items(), 1000):
            if clues.is_id(key):
                yield EXPLICIT, key
            elif clues.is_number(key):
                rank, task_id = _own_id(inner, clues)
                yield (rank, task_id) if rank else (NUMBERS_SOMETHING, key)
            if isinstance(inner, (list, dict)):
                yield from _ids_inside(inner, clues, depth - 1)


def _is_one_for_each_problem(items: list[Any], clues: Clues) -> bool:
    """Whether it is a list of replies with no ids, as bigcode-evaluation-harness writes."""
    if not items or not isinstance(items[0], (list, str)):
        return False
    is_complete = len(items) == clues.problem_count and len(items) > 3
    return is_complete or (isinstance(items[0], list) and clues.holds_code(items))


def settings_in(fields: dict[str, Any], clues: Clues) -> dict[str, Any]:
    """Return the short values of an object that encloses rows, which hold for each of the rows."""
    settings: dict[str, Any] = {}
    for key, value in islice(fields.items(), MAX_SETTINGS):
        if is_problem_key(key, clues):
            continue
        if names.is_label(key, value):
            settings[key] = value
        elif isinstance(value, dict) and not is_section(value, clues):
            inner = settings_in(value, clues)
            settings |= {f"{key}.{name}": inner[name] for name in inner}
    return dict(islice(settings.items(), MAX_SETTINGS))


def as_table(value: dict[str, Any], clues: Clues) -> list[dict[str, Any]] | None:
    """Return the rows of an object of whole columns, as pandas and `datasets` write them."""
    match value:
        case {"columns": [str(), *_] as header, "data": [list(), *_] as data}:
            if all(isinstance(cells, list) and len(cells) == len(header) for cells in data):
                return [dict(zip(map(str, header), cells, strict=True)) for cells in data]
    columns = {
        name: dict(enumerate(cells)) if isinstance(cells, list) else cells
        for name, cells in value.items()
        if cells and isinstance(cells, (list, dict)) and not is_problem_key(name, clues)
    }
    for name, ids in columns.items():
        first_key, first = next(iter(ids.items()))
        is_id = clues.is_id(first) or (names.id_rank(name) and clues.is_number(first))
        if not is_id or not str(first_key).isdecimal():
            continue
        alike = {other: cells for other, cells in columns.items() if cells.keys() == ids.keys()}
        has_rows = any(_own_id(cells[first_key], clues)[0] for cells in alike.values())
        beside = {other: inner for other, inner in value.items() if other not in alike}
        if len(alike) > 1 and not has_rows and _own_id(beside, clues)[0] < NUMBERS_PROBLEMS:
            return [{other: cells[key] for other, cells in alike.items()} for key in ids]
    return None


def one_for_each_reply(fields: Mapping[str, Any], clues: Clues) -> list[Mapping[str, Any]]:
    """Split a row whose list of replies names several models, or counts tries."""
    for name, items in fields.items():
        if isinstance(items, list) and items and all(isinstance(item, dict) for item in items):
            key = next(filter(names.is_model, islice(items[0], 50)), None)
            is_mixed = key and len({str(item.get(key)) for item in items}) > 1
            must_split = is_mixed or any(map(names.is_retry, islice(items[0], 50)))
            if must_split and clues.model_turns(items) is None and clues.holds_code(items):
                return [{**fields, name: item} for item in items]
    return [fields]
