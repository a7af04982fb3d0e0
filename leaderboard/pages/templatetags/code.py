"""Shows code, with its failing line and a linter's findings marked."""

from collections.abc import Sequence

from django import template

from evaluator.measures.quality import Finding
from leaderboard.pages.shared import highlighting

register = template.Library()


@register.inclusion_tag("parts/code.html", takes_context=True)
def code_block(
    context: template.Context,
    code: str,
    label: str,
    is_code: bool = True,
    traceback: str = "",
    after: str = "",
    findings: Sequence[Finding] = (),
) -> dict[str, object]:
    """Show code or text. `after` is the part of the program above it, for the line numbers."""
    language = getattr(context.get("benchmark"), "language", "python") if is_code else "text"
    skipped = after.count("\n")
    line = (highlighting.failing_line(traceback) or 0) - skipped
    notes = [
        (finding.line - skipped, f"{finding.family_title}: {finding.message} ({finding.rule})")
        for finding in findings
    ]
    return {
        "skipped": skipped,
        "markup": highlighting.as_html(code, language=language, marked_line=line, notes=notes),
        "label": label,
        "is_code": is_code,
        "hidden": max(0, len(code) - highlighting.SHOWN_CHARACTERS),
    }
