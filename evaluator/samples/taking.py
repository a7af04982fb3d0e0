"""Takes the id and the answers from one row, by the columns that were chosen for its section."""

from evaluator.samples import columns, names, replies
from evaluator.samples.choosing import runs_in_files
from evaluator.samples.choosing.layouts import Layout
from evaluator.samples.formats import json_shapes
from evaluator.samples.formats.record import Context, Fault, Record, Row, Skip

_FAILED = "requests that failed, which are missing samples and not wrong answers"


def take(row: Row, layout: Layout, context: Context) -> tuple[Record | None, list[Skip | Fault]]:
    assert layout.answers
    fields, chosen = row.everything, layout.answers.columns[0]
    written = layout.id_in(fields)
    column, found = _replies(row, layout)
    name = f'"{columns.name_of(column):.60}"'
    if written is None:
        if found.is_absent and not json_shapes.holds_code(fields):
            return None, [Skip("rows with neither an id nor an answer", row.place.lower())]
        wanted, example = layout.id_columns[0], next(iter(context.benchmark.outline))
        message = f'there is no "{columns.name_of(wanted):.60}". Add one, such as "{example}".'
        return None, [Fault(row.place, message)]
    if found.has_other_type:
        return None, [
            Fault(row.place, f"{name} is not text, nor a list of texts. Put the reply there.")
        ]
    if not any(found.texts) and not found.failures:
        is_blank = "" in found.texts
        if failure := replies.request_failure(fields, has_blank_reply=is_blank):
            found.texts, found.failures = [], [failure]
        elif found.is_absent and columns.value_at(fields, chosen[:1]) is None:
            return None, [Fault(row.place, f"there is no {name}. Put the model's answer there.")]
        elif found.is_absent and json_shapes.holds_code(columns.value_at(fields, chosen[:1])):
            return None, [Fault(row.place, f"the answer is not in {name}, as in the other rows.")]
        elif found.is_absent and replies.finish_reasons(columns.value_at(fields, chosen[:1])):
            found.texts.append("")  # The model did reply, and nothing came of it.
        elif found.is_absent:
            found.failures.append(f"there is no {name}")

    texts = [text or "" for text in found.texts]
    if layout.heading_of_runs and texts:
        texts = runs_in_files.split(texts[0], layout.heading_of_runs)
        context.findings.note(f'Each numbered "{layout.heading_of_runs}" in a file is one sample.')
    reasons = replies.finish_reasons(row.fields)
    reasons = reasons if len(reasons) == len(texts) else [""] * len(texts)
    answers = list(zip(texts, reasons, strict=True))
    errors = [answer for answer in answers if replies.is_clients_error(*answer)]
    answers = [answer for answer in answers if answer not in errors]
    found.failures += [" ".join(text.split()) for text, _ in errors]

    taken: list[Skip | Fault] = [
        Skip(_FAILED, f"{written!s:.60} ({failure:.80})") for failure in found.failures
    ]
    if found.other_turns:
        reason = "the model's other turns in conversations, beside its last with code"
        taken.append(Skip(reason, count=found.other_turns))
    if found.verdicts:
        reason = 'texts such as "pass" after a reply, which were taken for verdicts on it'
        taken.append(Skip(reason, row.place.lower(), found.verdicts))
    if answers:
        _learn(row, layout, column, context)
    return Record(row.place, written, answers, row.fields) if answers else None, taken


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
    findings.learn(prompt_style=row.fields.get("prompt_style"))
    for temperature in layout.temperature_columns:
        findings.learn(temperature=columns.value_at(row.everything, temperature))
