"""From a file's rows to the plan by which it is read."""

from evaluator.benchmarks import Benchmark
from evaluator.errors import BadInput
from evaluator.files import names
from evaluator.files.opening import Passes
from evaluator.files.rows import EXAMPLE_ROW, Row, Skip
from evaluator.samples import task_ids
from evaluator.samples.choosing import census, retries, runs_in_files
from evaluator.samples.choosing.layouts import Layout
from evaluator.samples.choosing.runs import select_run
from evaluator.samples.choosing.survey import sections_of
from evaluator.samples.findings import Findings

_SECONDS_PER_SURVEYED_ROW = 5e-3


class Plan:
    """Which rows to take, given each section's layout. Making one may raise BadInput."""

    def __init__(
        self,
        passes: Passes,
        layouts: dict[str, Layout],
        findings: Findings,
        select: str,
        is_guess: bool,
    ) -> None:
        self.layouts = layouts
        run, tries = retries.split_choice(select)
        taken, groups = list(layouts.values()), {}
        if run or len(taken) > 1 or not _is_plainly_one_run(taken[0]):
            groups = census.groups_of(passes.rows(), layouts)
            select_run(list(groups.values()), findings, run, is_guess)
            taken = [group.layout for group in groups.values() if not group.left_out]
        self._left_out = {key: group.left_out for key, group in groups.items() if group.left_out}
        for layout in dict.fromkeys(taken):
            if layout.refusal:
                raise layout.refusal
            if layout.is_source_files:
                files = [cells.texts[names.FILE_CONTENT,][0] for cells in layout.section.rows]
                layout.heading_of_runs = runs_in_files.heading_of_runs(files, tries)
        self._tries = None
        has_only_data = not any(layout.is_source_files for layout in taken)
        if has_only_data or any(layout.counter_columns for layout in taken):
            self._tries = retries.tries_to_take(groups.values(), run, tries)
        if self._tries:
            findings.selection = select

    def skip_for(self, row: Row) -> Skip | None:
        """Return why the row is left out, if it is."""
        layout = self.layouts[row.section]
        if not layout.has_samples:
            lack = "name no problem" if not layout.id_columns else "hold no answer"
            return Skip(f'rows of "{row.section or "the top level":.60}", which {lack}')
        if self._left_out and (reason := self._left_out.get(census.key_of(row, layout))):
            return Skip(reason, row.place if layout.is_source_files else "")
        if self._tries:
            column, wanted = self._tries
            number = census.try_number(row, column)
            if number is not None and number != wanted.get(layout.problem_of(row), number):
                return Skip("other tries at the same problems")
        return None


def layouts_of(
    passes: Passes, benchmark: Benchmark, field: str, id_field: str
) -> dict[str, Layout]:
    """Choose the columns of each section. Raise BadInput."""
    sections, meter = sections_of(passes.rows()), passes.context.meter
    if not sections:
        raise BadInput(f"The file holds no samples. Each line should look like {EXAMPLE_ROW}.")
    layouts = {}
    for name, section in sections.items():
        layouts[name] = Layout(section, benchmark, field, id_field)
        if layouts[name].has_samples:
            meter.allow(_SECONDS_PER_SURVEYED_ROW * len(section.rows))
        meter.check()
    if field and any(layout.answer_columns for layout in layouts.values()):
        # The user named one section's field. Another section may call its answers otherwise.
        for name in [name for name, layout in layouts.items() if layout.refusal]:
            layouts[name] = Layout(sections[name], benchmark, "", id_field)
    if not any(layout.has_samples for layout in layouts.values()):
        likeliest = max(
            layouts.values(), key=lambda layout: (layout.has_code, layout.section.row_count)
        )
        assert likeliest.refusal
        raise likeliest.refusal
    return layouts


def _is_plainly_one_run(layout: Layout) -> bool:
    """A quick yes for the usual file, which saves a pass over it."""
    may_hold_runs = layout.label_columns or layout.has_runs_in_ids or layout.is_source_files
    if layout.refusal or layout.counter_columns or may_hold_runs:
        return False
    return all(
        task_ids.resolve(written, layout.benchmark) and not task_ids.x_language(written)
        for written in layout.surveyed_ids
    )
