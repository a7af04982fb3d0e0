"""Lists of thousands of items, on which a template's own loop would take most of a page's time."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any
from urllib.parse import quote

from django import template
from django.utils.safestring import SafeString

from evaluator.sandbox.verdicts import Verdict

register = template.Library()


@register.simple_tag
def select_options(options: Iterable[tuple[str, str]]) -> SafeString:
    return SafeString(
        "".join(f'<option value="{escape(key)}">{escape(label)}</option>' for key, label in options)
    )


@register.simple_tag
def problem_links(task_ids: Iterable[str], url_prefix: str) -> SafeString:
    prefix = escape(url_prefix)
    return SafeString(
        "".join(
            f'<a href="{prefix}problem={quote(task_id)}" aria-label="{escape(task_id)}">'
            f"{escape(task_id.rpartition('/')[2])}</a>"
            for task_id in task_ids
        )
    )


@register.simple_tag
def problem_tiles(problems: Iterable[Mapping[str, Any]]) -> SafeString:
    """Draw each problem as a link to its answers, with its function and its tally."""

    def verdicts(problem: Mapping[str, Any]) -> str:
        return " ".join(
            f'<span class="verdict {kind}">{Verdict(kind).label}'
            f"{f' {count:,}' if problem['tally'].total() > 1 else ''}</span>"
            for kind, count in problem["tally"].most_common()
        )

    return SafeString(
        "".join(
            f'<a href="{escape(problem["url"])}"><strong>{escape(problem["task_id"])}</strong> '
            f"<code>{escape(problem['name'])}</code> <span>{verdicts(problem)}</span></a>"
            for problem in problems
        )
    )
