"""How to read one section of a file: where its rows have their ids, answers and labels."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from evaluator.benchmarks import Benchmark
from evaluator.errors import BadInput
from evaluator.files import names
from evaluator.samples import columns, task_ids
from evaluator.samples.choosing import answers, ids
from evaluator.samples.choosing.answers import AnswerChoice
from evaluator.samples.choosing.evidence import problems_by_entry_point
from evaluator.samples.choosing.profiles import Profile, profiles_of
from evaluator.samples.choosing.questions import Unclear
from evaluator.samples.choosing.survey import Section
from evaluator.samples.columns import Cells, Column

_MAX_LABELS, _MAX_LABEL_VALUES = 8, 30


@dataclass
class Layout:
    section: Section
    id_columns: list[Column] = field(default_factory=list)
    answers: AnswerChoice | None = None
    # Why it has no id or no answers. That stops the reading only if its rows are wanted.
    refusal: BadInput | None = None
    has_code: bool = False
    # Columns that say which problem a row is about: its prompt and its entry point.
    prompt_columns: list[Column] = field(default_factory=list)
    entry_point_columns: list[Column] = field(default_factory=list)
    # Columns with few values, any of which may tell one run from another.
    label_columns: list[Column] = field(default_factory=list)
    temperature_columns: list[Column] = field(default_factory=list)
    # Columns of small numbers, any of which may count the tries at a problem.
    counter_columns: list[Column] = field(default_factory=list)
    # What stands above each run, where every source file holds several.
    heading_of_runs: str = ""
    # As with `baseline-HumanEval-7` and `tuned-HumanEval-7`.
    has_runs_in_ids: bool = False

    @property
    def has_samples(self) -> bool:
        return bool(self.id_columns) and (self.answers is not None or self.has_code)

    @cached_property
    def is_source_files(self) -> bool:
        return (names.FILE_CONTENT,) in self.section.rows[0].texts

    def id_in(self, fields: Mapping[str, Any]) -> object:
        values = (columns.value_at(fields, column) for column in self.id_columns)
        return next((value for value in values if value is not None and value != ""), None)

    def labels_in(self, fields: Mapping[str, Any]) -> tuple[tuple[str, str], ...]:
        values = ((column, columns.value_at(fields, column)) for column in self.label_columns)
        return tuple(
            (columns.name_of(column), str(value))
            for column, value in values
            if columns.is_scalar(value)
        )


def layout_of(section: Section, benchmark: Benchmark, field: str, id_field: str) -> Layout:
    layout = Layout(section)
    unclear_ids = None
    try:
        layout.id_columns = ids.choose_id_columns(section, benchmark, id_field)
    except Unclear as question:
        unclear_ids = question
    rows = []
    for cells in section.rows:
        written = next(
            (cells.scalars[each] for each in layout.id_columns if each in cells.scalars), None
        )
        rows.append((cells, benchmark.outline.get(task_ids.resolve(written, benchmark) or "")))
    # Rows of another data set say nothing of which column holds code.
    rows = [row for row in rows if row[1]] or rows
    profiles = [
        each
        for each in profiles_of(rows, benchmark)
        if each.column not in layout.id_columns and each.column != (names.MEMBER,)
        if not each.holds_numbers
    ]
    layout.has_code = any(each.rows_with_code and not each.holds for each in profiles)
    if unclear_ids and layout.has_code:
        raise unclear_ids
    if not layout.id_columns:
        layout.refusal = unclear_ids or ids.no_ids(section, benchmark, id_field)
        return layout
    try:
        layout.answers = answers.choose_answer_columns(profiles, field, section.first_place)
    except BadInput as refusal:
        layout.refusal = refusal
    taken = layout.answers.columns if layout.answers else []
    others = [each for each in profiles if each.column not in taken and each.texts]
    layout.prompt_columns = [each.column for each in others if _is_prompt(each)][:2]
    layout.entry_point_columns = [
        each.column for each in others if _is_entry_point(each, benchmark)
    ][:1]
    scalars = _scalars_of(section.rows, without=[*layout.id_columns, *taken])
    layout.label_columns = _labels_among(scalars)
    layout.counter_columns = [
        column
        for column, values in scalars.items()
        if column != ids.POSITION and {names.count_in(value) for value in values} & {0, 1}
    ][:_MAX_LABELS]
    runs = {run_in_id(cells.scalars.get(layout.id_columns[0])) for cells in section.rows}
    layout.has_runs_in_ids = 1 < len(runs) <= _MAX_LABEL_VALUES
    layout.temperature_columns = [
        each for each in scalars if names.plain(each[-1].rpartition(".")[2]) == "temperature"
    ]
    return layout


def run_in_id(written: object) -> str:
    return names.words_that_name_a_run(task_ids.around_problem(written))


def _is_prompt(profile: Profile) -> bool:
    """By its content, or by its name: with wrong ids, it is not the given problems' prompt."""
    is_named_so = "prompt" in names.plain(profile.column[-1])
    return profile.holds == "prompts" or (is_named_so and not profile.holds)


def _is_entry_point(profile: Profile, benchmark: Benchmark) -> bool:
    known = problems_by_entry_point(benchmark)
    count = sum(texts[0] in known for texts in profile.texts.values())
    is_named_so = names.plain(profile.column[-1]) == "entrypoint"
    varies = len({texts[0] for texts in profile.texts.values()}) > 1
    return is_named_so or (varies and 2 * count > len(profile.texts))


def _scalars_of(rows: list[Cells], without: list[Column]) -> dict[Column, set[object]]:
    found: dict[Column, set[object]] = defaultdict(set)
    for cells in rows:
        for column, value in cells.scalars.items():
            if column not in without:
                found[column].add(value)
    return found


def _labels_among(scalars: dict[Column, set[object]]) -> list[Column]:
    named, unnamed = [], []
    for column, values in scalars.items():
        name = column[-1].rpartition(".")[2]
        if names.is_model(name) or names.is_data_set(name) or name in (names.RUN_FOLDER, "filter"):
            named.append(column)
        elif 1 < len(values) <= _MAX_LABEL_VALUES and not names.is_outcome_or_repeat(name):
            is_setting = names.plain(name) in ("temperature", "temp", "step")
            is_words = not any(names.only_counts_repeats(str(value)) for value in values)
            if is_setting or (is_words and all(isinstance(value, str) for value in values)):
                unnamed.append(column)
    unnamed = [column for column in unnamed if column != (names.MEMBER,)]
    unnamed.sort(key=lambda column: len(scalars[column]))
    return [*named[:_MAX_LABELS], *unnamed[:_MAX_LABELS]]
