"""Which column names each row's problem."""

from collections import Counter
from collections.abc import Callable, Mapping
from itertools import chain

from evaluator.benchmarks import Benchmark
from evaluator.cleanup import code_text
from evaluator.errors import BadInput
from evaluator.files import names
from evaluator.samples import contents, task_ids
from evaluator.samples.choosing import questions
from evaluator.samples.choosing.survey import Section
from evaluator.samples.columns import Column

POSITION: Column = (names.POSITION,)
# A column of bare numbers is believed once this share of the rows fit the problems that it gives.
_MOSTLY = 0.6


def choose_id_columns(section: Section, benchmark: Benchmark, id_field: str) -> list[Column]:
    """Return the column of ids and any that stand in for it in rows that lack it, or none.

    Raises BadInput where there are two, or only an order that cannot be trusted.
    """
    values = section.scalars
    if id_field:
        return questions.columns_called(id_field, values)[:1]

    def having(test: Callable[[object], bool]) -> list[Column]:
        return [column for column in values if any(map(test, values[column].values()))]

    explicit = having(lambda value: task_ids.is_explicit(value, benchmark))
    numbered = [column for column in having(task_ids.is_number) if column != POSITION]
    with_code = having(lambda value: isinstance(value, str) and code_text.has_code(value))
    named = [column for column in values if names.id_rank(column[-1]) and column not in with_code]
    varying = [column for column in explicit if len({*values[column].values()}) > 1]
    pool = varying or list(dict.fromkeys(explicit + numbered))
    named_in_pool = [column for column in pool if column in named]
    # A file that has ids is never read by the order of its rows.
    by_position = [POSITION] if POSITION in values and not named_in_pool else []
    finalists = (
        (varying if len(varying) == 1 else _best_fitting(pool, section, benchmark))
        or [column for column in pool if column in explicit]
        or _best_fitting(by_position, section, benchmark)
        or _wrongly_numbered(pool, section, benchmark)
        or named_in_pool
        or sorted(named, key=lambda column: -names.id_rank(column[-1]))[:1]
        or (by_position if all((names.VALUE,) in row.texts for row in section.rows) else [])
    )
    if not finalists:
        return []
    chosen = _by_name(finalists, explicit, section, benchmark)
    if chosen == POSITION:
        _check_order(section, benchmark)
    stand_ins = [
        column
        for column in values
        if (column in explicit or names.id_rank(column[-1]) == 2)
        and values[column].keys().isdisjoint(values[chosen])
    ]
    return [chosen, *stand_ins]


def _wrongly_numbered(pool: list[Column], section: Section, benchmark: Benchmark) -> list[Column]:
    """Return the columns that fit once renumbered, so that the check of the ids can say so."""
    count = len(benchmark.outline)
    return [
        column
        for renumbering in (task_ids.if_from_one(count), task_ids.if_sorted_as_text(count))
        for column in _best_fitting(pool, section, benchmark, renumbering)
    ]


def _best_fitting(
    pool: list[Column],
    section: Section,
    benchmark: Benchmark,
    renumbering: Mapping[int, int] | None = None,
) -> list[Column]:
    """Return the columns by which most rows fit their problems."""
    if not pool:
        return []
    fitting, rows_with_evidence = Counter[Column](), 0
    for row in section.rows:
        texts = [texts[0] for texts in row.texts.values() if texts]
        functions = {name for text in texts for name in contents.functions_in(text, benchmark)}
        bodies = () if functions else filter(code_text.has_code, texts)
        words = code_text.words_in("\n".join(bodies))
        if not functions and not words:
            continue
        rows_with_evidence += 1
        for column in pool:
            written = row.scalars.get(column)
            if renumbering and (number := task_ids.bare_number(written)) is not None:
                written = renumbering.get(number)
            task_id = task_ids.resolve(written, benchmark)
            if problem := benchmark.outline.get(task_id or ""):
                parameters = code_text.parameters_in(problem.prompt, problem.entry_point)
                if problem.entry_point in functions or not parameters.isdisjoint(words):
                    fitting[column] += 1
    enough = max(1, _MOSTLY * rows_with_evidence, 0.95 * max(fitting.values(), default=0))
    return [column for column in pool if fitting[column] >= enough]


def _by_name(
    finalists: list[Column], explicit: list[Column], section: Section, benchmark: Benchmark
) -> Column:
    values = section.scalars
    most_rows = max(len(values[column]) for column in finalists)

    def standing(column: Column) -> tuple[bool, bool, int]:
        return 2 * len(values[column]) > most_rows, column in explicit, names.id_rank(column[-1])

    best = max(finalists, key=standing)

    def is_rival(column: Column) -> bool:
        return standing(column) == standing(best) and any(
            task_ids.resolve(values[column][number], benchmark)
            != task_ids.resolve(values[best][number], benchmark)
            for number in values[column].keys() & values[best].keys()
        )

    if rivals := list(filter(is_rival, finalists)):
        reason = f"{questions.quoted([best, *rivals])} could each name the problem."
        raise _unclear(reason, [best, *rivals], section)
    return best


def _check_order(section: Section, benchmark: Benchmark) -> None:
    """Refuse a list with no ids, unless it is complete or each entry shows its own problem."""
    problems, count = list(benchmark.outline.values()), section.last_position + 1
    is_shown = count < len(problems) and all(
        any(
            problems[int(row.scalars.get(POSITION, 0))].entry_point
            in contents.functions_in(text, benchmark)
            for text in chain(*row.texts.values())
        )
        for row in section.rows
    )
    if count != len(problems) and not is_shown:
        raise BadInput(
            f"The list has {count:,} entries and no task_id, but {benchmark.title} has "
            f"{len(problems)} problems, so their order cannot be trusted. "
            "Give one entry for each problem, or write rows with a task_id."
        )


def no_ids(section: Section, benchmark: Benchmark, id_field: str) -> BadInput:
    """Return the refusal for a section in which no column was found to name the problems."""
    reason = f'{section.first_place}: there is no "{id_field or "task_id":.40}".'
    offered = [
        column
        for column, cells in section.scalars.items()
        if column != POSITION and any(task_ids.resolve(cell, benchmark) for cell in cells.values())
    ]
    if offered:
        return _unclear(reason, offered, section)
    return BadInput(f'{reason} Give each row an id, such as "{next(iter(benchmark.outline))}".')


def _unclear(reason: str, offered: list[Column], section: Section) -> BadInput:
    examples = {
        column: ", ".join(map(str, list(section.scalars[column].values())[:3]))
        for column in offered
    }
    return questions.which_column("id_field", reason, examples)
