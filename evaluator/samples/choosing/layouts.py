"""How to read one section of a file: where its rows have their ids, answers and labels."""

from evaluator.benchmarks import Benchmark
from evaluator.errors import BadInput
from evaluator.files import names
from evaluator.files.rows import Row
from evaluator.samples import columns, contents, task_ids
from evaluator.samples.choosing import ids
from evaluator.samples.choosing.answers import choose_answer_columns
from evaluator.samples.choosing.profiles import Holds, Profile, profiles_of
from evaluator.samples.choosing.questions import Unclear
from evaluator.samples.choosing.survey import Section
from evaluator.samples.columns import Column

_MAX_LABELS, _MAX_LABEL_VALUES = 8, 30


class Layout:
    def __init__(self, section: Section, benchmark: Benchmark, field: str, id_field: str) -> None:
        self.section, self.benchmark = section, benchmark
        self.is_source_files = (names.FILE_CONTENT,) in section.rows[0].texts
        # What stands above each run, where every source file holds several.
        self.heading_of_runs = ""
        # Why it has no id or no answers. That stops the reading only if its rows are wanted.
        self.refusal: BadInput | None = None
        self.id_columns: list[Column] = []
        self.answer_columns: list[Column] = []
        try:
            self.id_columns = ids.choose_id_columns(section, benchmark, id_field)
        except BadInput as refusal:
            self.refusal = refusal
        profiles = profiles_of(section, self.id_columns, benchmark)
        self.has_code = any(profile.holds_answers for profile in profiles)
        if isinstance(self.refusal, Unclear) and self.has_code:
            raise self.refusal
        try:
            if not self.id_columns:
                raise self.refusal or ids.no_ids(section, benchmark, id_field)
            place = section.first_place
            self.answer_columns, self.notes = choose_answer_columns(profiles, field, place)
        except BadInput as refusal:
            self.refusal = refusal
        self.has_samples = bool(self.id_columns) and (not self.refusal or self.has_code)
        self._choose_other_columns(profiles)

    def _choose_other_columns(self, profiles: list[Profile]) -> None:
        taken = self.id_columns + self.answer_columns
        texts = [profile for profile in profiles if profile.column not in taken and profile.texts]
        scalars = {
            column: set(cells.values())
            for column, cells in self.section.scalars.items()
            if column not in taken and column != ids.POSITION
        }
        # Columns that say which problem a row is about.
        self.prompt_columns = [profile.column for profile in texts if _is_prompt(profile)][:2]
        self.entry_point_columns = [
            profile.column for profile in texts if _is_entry_point(profile, self.benchmark)
        ][:1]
        # Columns with few values, any of which may tell one run from another.
        self.label_columns = _labels_among(scalars)
        # Columns of small numbers, any of which may count the tries at a problem.
        self.counter_columns = [
            column for column in scalars if set(map(names.count_in, scalars[column])) & {0, 1}
        ][:_MAX_LABELS]
        self.temperature_columns = [
            column for column in scalars if names.plain(columns.last_key(column)) == "temperature"
        ]
        # Each surveyed row's id, and whether those are as `base-HumanEval-7` and `new-HumanEval-7`.
        self.surveyed_ids = [
            row.scalars.get(column) for column in self.id_columns[:1] for row in self.section.rows
        ]
        run_count = len(set(map(_run_in_id, self.surveyed_ids)))
        self.has_runs_in_ids = 1 < run_count <= _MAX_LABEL_VALUES

    def id_in(self, row: Row) -> object:
        values = (columns.value_at(row.everything, column) for column in self.id_columns)
        return next((value for value in values if value is not None and value != ""), None)

    def problem_of(self, row: Row) -> str:
        """Return the row's task_id, or its id as written if that names no problem."""
        written = self.id_in(row)
        return task_ids.resolve(written, self.benchmark) or f"{written!s:.100}"

    def labels_in(self, row: Row) -> tuple[tuple[Column, str], ...]:
        values = {column: columns.value_at(row.everything, column) for column in self.label_columns}
        labels = {key: str(value) for key, value in values.items() if names.is_label("", value)}
        if self.has_runs_in_ids:
            labels[names.WORDS_IN_ID,] = _run_in_id(self.id_in(row))
        return tuple(labels.items())


def _run_in_id(written: object) -> str:
    return names.words_that_name_a_run(task_ids.around_problem(written))


def _is_prompt(profile: Profile) -> bool:
    """Whether it holds prompts, or is named so: with wrong ids, they are other problems'."""
    is_named_so = "prompt" in names.plain(profile.column[-1])
    return profile.holds is Holds.PROMPTS or (is_named_so and not profile.holds)


def _is_entry_point(profile: Profile, benchmark: Benchmark) -> bool:
    known, texts = contents.problems_by_entry_point(benchmark), profile.first_texts
    is_mostly_known = 2 * sum(text in known for text in texts) > len(texts)
    is_named_so = names.plain(profile.column[-1]) == "entrypoint"
    return is_named_so or (is_mostly_known and len(set(texts)) > 1)


def _labels_among(scalars: dict[Column, set[str | int | float]]) -> list[Column]:
    named, unnamed = [], []
    for column, values in scalars.items():
        name = columns.last_key(column)
        if names.is_model(name) or names.is_data_set(name) or name in (names.RUN_FOLDER, "filter"):
            named.append(column)
        elif 1 < len(values) <= _MAX_LABEL_VALUES and not names.is_outcome_or_repeat(name):
            is_setting = names.plain(name) in ("temperature", "temp", "step")
            is_words = all(
                isinstance(value, str) and not names.only_counts_repeats(value) for value in values
            )
            if (is_setting or is_words) and name != names.MEMBER:
                unnamed.append(column)
    unnamed.sort(key=lambda column: len(scalars[column]))
    return [*named[:_MAX_LABELS], *unnamed[:_MAX_LABELS]]
