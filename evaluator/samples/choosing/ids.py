"""Which column names each row's problem."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from evaluator.benchmarks import Benchmark
from evaluator.cleanup import code_text
from evaluator.errors import BadInput
from evaluator.files import names
from evaluator.samples import columns, task_ids
from evaluator.samples.choosing import questions
from evaluator.samples.choosing.evidence import evidence_among
from evaluator.samples.choosing.survey import Section
from evaluator.samples.columns import Column

POSITION: Column = (names.POSITION,)
# A column of bare numbers is believed once this share of the rows fit the problems that it gives.
_MOSTLY = 0.6
# From each surveyed row's number to its value in a column.
Values = dict[int, object]


def choose_id_columns(section: Section, benchmark: Benchmark, id_field: str) -> list[Column]:
    """The one chosen, and then any that stand in for it in rows that lack it. Empty for none."""
    values: dict[Column, Values] = defaultdict(dict)
    for number, row in enumerate(section.rows):
        for column, value in row.scalars.items():
            values[column][number] = value
    if id_field:
        return questions.columns_called(id_field, values)[:1]

    def having(test: Callable[[object], bool]) -> list[Column]:
        return [column for column in values if any(map(test, values[column].values()))]

    explicit = having(lambda value: task_ids.is_explicit(value, benchmark))
    numbered = having(lambda value: task_ids.bare_number(value) is not None)
    with_code = having(lambda value: isinstance(value, str) and code_text.has_code(value))
    named = [column for column in values if names.id_rank(column[-1]) and column not in with_code]
    varying = [column for column in explicit if len({*values[column].values()}) > 1]
    pool = varying or [*explicit, *(column for column in numbered if column != POSITION)]
    fitting = (
        _best_fitting(pool, values, section, benchmark) if varying != pool[:1] or pool[1:] else []
    )
    named_in_pool = [column for column in pool if column in named]
    # A file that has ids is never read by the order of its rows.
    by_position = [POSITION] if POSITION in values and not named_in_pool else []
    finalists = (
        fitting
        or [column for column in pool if column in explicit]
        or _best_fitting(by_position, values, section, benchmark)
        or _wrongly_numbered(pool, values, section, benchmark)
        or named_in_pool
        or sorted(named, key=lambda column: -names.id_rank(column[-1]))[:1]
    )
    if not finalists:
        is_bare_list = all((names.VALUE,) in row.texts for row in section.rows)
        return [POSITION] if is_bare_list and POSITION in values else []
    chosen = _by_name(finalists, explicit, values, benchmark)
    stand_ins = [
        column
        for column in values
        if (column in explicit or names.id_rank(column[-1]) == 2)
        and values[column].keys().isdisjoint(values[chosen])
    ]
    return [chosen, *stand_ins]


def _best_fitting(
    pool: list[Column],
    values: dict[Column, Values],
    section: Section,
    benchmark: Benchmark,
    renumbering: Mapping[int, int] | None = None,
) -> list[Column]:
    """Returns the columns by which most rows fit their problems."""
    counts, with_evidence = dict.fromkeys(pool, 0), 0
    for number, row in enumerate(section.rows if pool else ()):
        found = evidence_among((texts[0] for texts in row.texts.values() if texts), benchmark)
        found = [each for each in found if each.functions] or found
        with_evidence += bool(found)
        for column in pool:
            written = values[column].get(number)
            if renumbering and (bare := task_ids.bare_number(written)) is not None:
                written = renumbering.get(bare)
            if task_id := task_ids.resolve(written, benchmark):
                counts[column] += any(each.fits(benchmark.outline[task_id]) for each in found)
    enough = max(1, _MOSTLY * with_evidence, 0.95 * max(counts.values(), default=0))
    return [column for column, count in counts.items() if count >= enough]


def _wrongly_numbered(
    pool: list[Column], values: dict[Column, Values], section: Section, benchmark: Benchmark
) -> list[Column]:
    """Such a column is chosen only so that the check of the ids can name the cause."""
    count = len(benchmark.outline)
    return [
        column
        for renumbering in (task_ids.if_from_one(count), task_ids.if_sorted_as_text(count))
        for column in _best_fitting(pool, values, section, benchmark, renumbering)
    ]


def _by_name(
    finalists: list[Column],
    explicit: list[Column],
    values: dict[Column, Values],
    benchmark: Benchmark,
) -> Column:
    def standing(column: Column) -> tuple[bool, bool, int]:
        is_in_most_rows = 2 * len(values[column]) > max(len(values[each]) for each in finalists)
        return is_in_most_rows, column in explicit, names.id_rank(column[-1])

    def differ(one: Column, other: Column) -> bool:
        return any(
            task_ids.resolve(values[one][number], benchmark)
            != task_ids.resolve(values[other][number], benchmark)
            for number in values[one].keys() & values[other].keys()
        )

    best = max(finalists, key=standing)
    rivals = [each for each in finalists if standing(each) == standing(best) and differ(each, best)]
    if rivals:
        reason = f"{questions.quoted([best, *rivals])} could each name the problem."
        raise questions.Unclear("id_field", reason, _choices([best, *rivals], values))
    return best


def _choices(offered: list[Column], values: dict[Column, Values]) -> dict[str, str]:
    return {
        questions.choice_name(columns.name_of(column)): questions.excerpt(
            ", ".join(map(str, list(values[column].values())[:3]))
        )
        for column in offered
    }


def no_ids(section: Section, benchmark: Benchmark, id_field: str) -> BadInput:
    """Why a file with no other section cannot be read."""
    values: dict[Column, Values] = defaultdict(dict)
    for number, row in enumerate(section.rows):
        for column, value in row.scalars.items():
            if column != POSITION and task_ids.resolve(value, benchmark):
                values[column][number] = value
    reason = f'{section.first_place}: there is no "{id_field or "task_id":.40}".'
    if values:
        return questions.Unclear("id_field", reason, _choices(list(values), values))
    return BadInput(f'{reason} Give each row an id, such as "{next(iter(benchmark.outline))}".')
