"""Takes the answers from one row, by the columns that were chosen for its section."""

from evaluator.files import names
from evaluator.samples import columns, replies
from evaluator.samples.choosing import runs_in_files
from evaluator.samples.choosing.layouts import Layout
from evaluator.samples.formats import json_shapes
from evaluator.samples.formats.record import Context, Fault, Row, Skip
from evaluator.samples.skips import Skips

_FAILED = "requests that failed, which are missing samples and not wrong answers"


def take(row: Row, layout: Layout, context: Context, skips: Skips) -> list[tuple[str, str]]:
    """Returns each answer's text, and why it ended if the row says. Raises Fault."""
    written = layout.id_in(row.everything)
    column, found = _replies(row, layout)
    name = f'"{columns.name_of(column):.60}"'
    if written is None:
        if found.is_absent and not json_shapes.holds_code(row.everything):
            skips.add(Skip("rows with neither an id nor an answer", row.place.lower()))
            return []
        wanted, example = (
            columns.name_of(layout.id_columns[0]),
            next(iter(context.benchmark.outline)),
        )
        raise Fault(row.place, f'there is no "{wanted:.60}". Add one, such as "{example}".')
    if found.has_other_type:
        raise Fault(row.place, f"{name} is not text, nor a list of texts. Put the reply there.")
    if not any(found.texts) and not found.failures:
        holder = columns.value_at(row.everything, column[:1])
        if failure := replies.request_failure(row.everything, has_blank_reply="" in found.texts):
            found.texts, found.failures = [], [failure]
        elif found.is_absent and holder is None:
            raise Fault(row.place, f"there is no {name}. Put the model's answer there.")
        elif found.is_absent and json_shapes.holds_code(holder):
            raise Fault(row.place, f"the answer is not in {name}, as in the other rows.")
        elif found.is_absent and replies.finish_reasons(holder):
            found.texts.append("")  # The model did reply, and nothing came of it.
        elif found.is_absent:
            found.failures.append(f"there is no {name}")

    texts = [text or "" for text in found.texts]
    if layout.heading_of_runs and texts:
        texts = runs_in_files.split(texts[0], layout.heading_of_runs)
        context.findings.note(f'Each "{layout.heading_of_runs}N" in a file heads one sample.')
    reasons = replies.finish_reasons(row.fields)
    answers, reasons = [], reasons if len(reasons) == len(texts) else [""] * len(texts)
    for text, reason in zip(texts, reasons, strict=True):
        if replies.is_clients_error(text, reason):
            found.failures.append(" ".join(text.split()))
        elif "filter" in reason.lower() and "recitation" not in reason.lower():
            found.failures.append("the provider's filter ended its reply")
        else:
            answers.append((text, reason))
    for failure in found.failures:
        skips.add(Skip(_FAILED, f"{written!s:.60} ({failure:.80})"))
    if found.other_turns:
        reason = "the model's other turns in conversations, beside its last with code"
        skips.add(Skip(reason, count=found.other_turns))
    if found.verdicts:
        reason = 'texts such as "pass" after a reply, which were taken for verdicts on it'
        skips.add(Skip(reason, row.place.lower(), found.verdicts))
    if answers:
        _learn(row, layout, column, context)
    return answers


def _replies(row: Row, layout: Layout) -> tuple[columns.Column, columns.Replies]:
    """From the chosen column, or where that is null or missing, from one that stands in for it."""
    assert layout.answers
    fields, (chosen, *stand_ins) = row.everything, layout.answers.columns
    found = columns.replies_at(fields, chosen)
    if all(text is None for text in found.texts) and not found.failures:
        for column in stand_ins:
            other = columns.replies_at(fields, column)
            if any(other.texts) or (found.is_absent and not other.is_absent):
                return column, other
    return chosen, found


def _learn(row: Row, layout: Layout, column: columns.Column, context: Context) -> None:
    assert layout.answers
    findings, chosen = context.findings, layout.answers.columns[0]
    if column != chosen:
        findings.note(
            f'Where a row has no "{columns.name_of(chosen):.60}", '
            f'its "{columns.name_of(column):.60}" was taken.'
        )
    for note in layout.answers.notes:
        findings.note(note)
    if findings.id_field:
        return
    is_inspect_log = findings.format == "Inspect log"
    findings.id_field = "id" if is_inspect_log else columns.name_of(layout.id_columns[0])
    if chosen not in ((names.VALUE,), (names.FILE_CONTENT,)):
        findings.field = columns.name_of(chosen)
    match row.fields:
        case {"model": str(model), "extra": {"reasoning_effort": str(effort)}}:  # From `generate`.
            findings.learn(model=f"{model} ({effort})")
    findings.learn(prompt_style=row.fields.get("prompt_style"))
    for temperature in layout.temperature_columns:
        findings.learn(temperature=columns.value_at(row.everything, temperature))
