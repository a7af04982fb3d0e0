"""Lists of thousands of items, on which a template's own loop would take most of a page's time."""

from collections.abc import Iterable
from html import escape
from urllib.parse import quote

from django import template
from django.utils.safestring import SafeString

register = template.Library()


@register.simple_tag
def select_options(options: Iterable[tuple[str, str]], chosen: str) -> SafeString:
    return SafeString(
        "".join(
            f'<option value="{escape(key)}"{" selected" * (key == chosen)}>{escape(label)}</option>'
            for key, label in options
        )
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
