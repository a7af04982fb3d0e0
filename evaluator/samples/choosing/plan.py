"""From a file's rows to the plan by which it is read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

from evaluator.benchmarks import Benchmark
from evaluator.errors import BadInput
from evaluator.files import names
from evaluator.samples import task_ids
from evaluator.samples.choosing import ids, retries, runs_in_files
from evaluator.samples.choosing.census import groups_of, key_of
from evaluator.samples.choosing.evidence import evidence_among
from evaluator.samples.choosing.layouts import Layout, layout_of
from evaluator.samples.choosing.runs import Selection, select_run
from evaluator.samples.choosing.survey import Survey
from evaluator.samples.formats.json_documents import EXAMPLE
from evaluator.samples.formats.record import Context, Row, Skip


@dataclass(frozen=True)
class Plan:
    # By section.
    layouts: dict[str, Layout]
    selection: Selection
    tries: retries.Tries | None = None

    def skip_for(self, row: Row, benchmark: Benchmark) -> Skip | None:
        """Returns why the row is left out, if it is."""
        layout, left_out = self.layouts[row.section], self.selection.left_out
        if not layout.has_samples:
            lack = "name no problem" if not layout.id_columns else "hold no answer"
            return Skip(f'rows of "{row.section or "the top level":.60}", which {lack}')
        if left_out and (reason := left_out.get(key_of(row, layout, benchmark))):
            return Skip(reason, row.place if layout.is_source_files else "")
        if self.tries and not self.tries.includes(row, layout, benchmark):
            return Skip("other tries at the same problems")
        return None


def make_plan(
    rows: Callable[[], Iterator[Row]],
    context: Context,
    id_field: str,
    select: str,
    *,
    is_guess: bool,
) -> Plan:
    """`rows` starts a pass over the file. Raises BadInput."""
    benchmark, survey = context.benchmark, Survey()
    for row in rows():
        survey.add(row)
    if not survey.sections:
        raise BadInput(f"The file holds no samples. Each line should look like {EXAMPLE}.")
    layouts = {}
    for name, section in survey.sections.items():
        layouts[name] = layout_of(section, benchmark, context.field, id_field)
        if layouts[name].has_samples:
            context.meter.allow_for_choosing(len(section.rows))
        context.meter.check()
    if context.field and any(layout.answers for layout in layouts.values()):
        # The user named one section's field. Another section may call its answers otherwise.
        for name in [name for name, layout in layouts.items() if layout.answers is None]:
            layouts[name] = layout_of(survey.sections[name], benchmark, "", id_field)
    _set_aside_lists_with_no_order(layouts, context)
    if not any(layout.has_samples for layout in layouts.values()):
        likeliest = max(layouts.values(), key=lambda each: (each.has_code, each.section.row_count))
        assert likeliest.refusal
        raise likeliest.refusal

    def rows_to_take() -> Iterator[tuple[Row, Layout]]:
        so_far = Plan(layouts, selection)
        return (
            (row, layouts[row.section]) for row in rows() if not so_far.skip_for(row, benchmark)
        )

    run, choice_of_tries = retries.split_choice(select)
    selection, tries, sections = Selection(), None, set(layouts)
    if run or not _is_plainly_one_run(layouts, benchmark):
        groups = groups_of(rows_to_take(), benchmark)
        selection = select_run(groups, layouts, benchmark, run, is_guess=is_guess)
        sections = {group.key.section for group in groups if group.key not in selection.left_out}
    taken = [layout for name, layout in layouts.items() if name in sections]
    for layout in taken:
        if layout.refusal:
            raise layout.refusal
        if layout.is_source_files:
            files = [cells.texts[names.FILE_CONTENT,][0] for cells in layout.section.rows]
            layout.heading_of_runs = runs_in_files.heading_of_runs(files, choice_of_tries)
    is_chosen_for_rows = choice_of_tries and not any(layout.is_source_files for layout in taken)
    if is_chosen_for_rows or any(layout.counter_columns for layout in taken):
        tries = retries.tries_to_take(rows_to_take(), benchmark, run, choice_of_tries)
    return Plan(layouts, replace(selection, name=select) if tries else selection, tries)


def _is_plainly_one_run(layouts: dict[str, Layout], benchmark: Benchmark) -> bool:
    """A quick yes for the usual file, which saves a pass over it."""
    layout, *others = layouts.values()
    may_hold_runs = layout.label_columns or layout.has_runs_in_ids or layout.is_source_files
    if others or layout.refusal or may_hold_runs:
        return False
    written = (row.scalars.get(layout.id_columns[0]) for row in layout.section.rows)
    return all(
        task_ids.resolve(each, benchmark) and not task_ids.x_language(each) for each in written
    )


def _set_aside_lists_with_no_order(layouts: dict[str, Layout], context: Context) -> None:
    """A list with no ids must have one entry for each problem, or entries that show their own."""
    problems = list(context.benchmark.outline.values())
    for layout in layouts.values():
        if layout.id_columns != [ids.POSITION]:
            continue
        positions = [int(row.scalars.get(ids.POSITION, 0)) for row in layout.section.rows]
        count = layout.section.last_position + 1
        is_shown = count < len(problems) and all(
            any(
                each.functions and each.fits(problems[position])
                for each in evidence_among(chain(*row.texts.values()), context.benchmark)
            )
            for position, row in zip(positions, layout.section.rows, strict=True)
        )
        if count != len(problems) and not is_shown:
            layout.id_columns = []
            layout.refusal = BadInput(
                f"The list has {count:,} entries and no task_id, but {context.benchmark.title} has "
                f"{len(problems)} problems, so their order cannot be trusted. "
                "Give one entry for each problem, or write rows with a task_id."
            )
