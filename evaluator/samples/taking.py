"""Takes the answers from one row, by the columns that were chosen for its section."""

from evaluator.files import names
from evaluator.files.rows import Fault, Row, Skip
from evaluator.samples import columns, replies
from evaluator.samples.choosing import runs_in_files
from evaluator.samples.choosing.layouts import Layout
from evaluator.samples.choosing.questions import quoted
from evaluator.samples.findings import Findings, Skips

_FAILED = "requests that failed, which are missing samples and not wrong answers"


def take(
    row: Row, written_id: object, layout: Layout, findings: Findings, skips: Skips
) -> list[tuple[str, str]]:
    """Return each answer's text, and why it ended if the row says. Raise Fault."""
    column, found = _replies(row, layout.answer_columns)
    if written_id is None:
        if found.is_absent and not columns.holds_code(row.everything):
            skips.add(Skip("rows with neither an id nor an answer", row.place.lower()))
            return []
        wanted, example = quoted(layout.id_columns[:1]), next(iter(layout.benchmark.outline))
        raise Fault(row.place, f'there is no {wanted}. Add one, such as "{example}".')
    if found.has_other_type:
        message = f"{quoted([column])} is not text, nor a list of texts. Put the reply there."
        raise Fault(row.place, message)
    if not any(found.texts) and not found.failures:
        _explain_blank(row, column, found)
    texts = [text or "" for text in found.texts]
    if layout.heading_of_runs and texts:
        texts = runs_in_files.split(texts[0], layout.heading_of_runs)
        findings.note(f'Each "{layout.heading_of_runs}N" in a file heads one sample.')
    reasons = replies.finish_reasons(row.fields)
    if len(reasons) != len(texts):
        reasons = [""] * len(texts)
    answers = []
    for text, reason in zip(texts, reasons, strict=True):
        if replies.is_clients_error(text, reason):
            found.failures.append(" ".join(text.split()))
        elif "filter" in reason.lower() and "recitation" not in reason.lower():
            found.failures.append("the provider's filter ended its reply")
        else:
            answers.append((text, reason))
    for failure in found.failures:
        skips.add(Skip(_FAILED, f"{written_id!s:.60} ({failure:.80})"))
    for reason, count in found.left_out.items():
        skips.add(Skip(reason, row.place.lower(), count))
    if answers:
        chosen = layout.answer_columns[0]
        if column != chosen:
            findings.note(
                f"Where a row has no {quoted([chosen])}, its {quoted([column])} was taken."
            )
        findings.note(*layout.notes)
        if not findings.id_field:
            _learn_from_first_row(row, chosen, layout, findings)
    return answers


def _replies(row: Row, wanted: list[columns.Column]) -> tuple[columns.Column, columns.Replies]:
    """Read the first column, or where that is null or missing, one that stands in for it."""
    found = columns.replies_at(row.everything, wanted[0])
    if all(text is None for text in found.texts) and not found.failures:
        for column in wanted[1:]:
            other = columns.replies_at(row.everything, column)
            if any(other.texts) or (found.is_absent and not other.is_absent):
                return column, other
    return wanted[0], found


def _explain_blank(row: Row, column: columns.Column, found: columns.Replies) -> None:
    """Make a row with no text a failed request or an empty reply, or raise Fault."""
    holder, name = columns.value_at(row.everything, column[:1]), quoted([column])
    if failure := replies.request_failure(row.everything, has_blank_reply="" in found.texts):
        found.texts, found.failures = [], [failure]
    elif not found.is_absent:
        return
    elif holder is None:
        raise Fault(row.place, f"there is no {name}. Put the model's answer there.")
    elif columns.holds_code(holder):
        raise Fault(row.place, f"the answer is not in {name}, as in the other rows.")
    elif replies.finish_reasons(holder):
        found.texts.append("")  # The model did reply, and nothing came of it.
    else:
        found.failures.append(f"there is no {name}")


def _learn_from_first_row(
    row: Row, answers: columns.Column, layout: Layout, findings: Findings
) -> None:
    findings.id_field = columns.name_of(layout.id_columns[0])
    if answers not in ((names.VALUE,), (names.FILE_CONTENT,)):
        findings.field = columns.name_of(answers)
    match row.fields:
        case {"model": str(model), "extra": {"reasoning_effort": str(effort)}}:  # From `generate`.
            findings.model = ""  # The model's name alone does not say which was asked.
            findings.learn(model=f"{model} ({effort})")
    findings.learn(prompt_style=row.fields.get("prompt_style"))
    for column in layout.temperature_columns:
        findings.learn(temperature=columns.value_at(row.everything, column))
