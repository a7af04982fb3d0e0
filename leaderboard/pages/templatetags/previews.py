"""What a chat or a search engine shows of a link. Each filter takes a block, which is HTML."""

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

register = template.Library()
_SITE = "HumanEval Leaderboard"


def _in_one_line(block: str) -> SafeString:
    return SafeString(" ".join(block.split()).replace('"', "&quot;"))


@register.filter
def title_tags(block: str) -> SafeString:
    return format_html(
        '<title>{title} · {site}</title><meta property="og:title" content="{title}">'
        '<meta property="og:site_name" content="{site}">',
        title=_in_one_line(block),
        site=_SITE,
    )


@register.filter
def description_tags(block: str) -> SafeString:
    return format_html(
        '<meta name="description" property="og:description" content="{}">'
        '<meta name="twitter:card" content="summary">',
        _in_one_line(block),
    )
