"""Links that keep what the reader chose: the benchmark, k, the filters and the ticked models."""

from django import template
from django.urls import reverse
from django.utils.http import urlencode

from leaderboard.benchmarks import registry
from leaderboard.judging.models import Evaluation
from leaderboard.pages.shared import parameters
from leaderboard.pages.shared.links import kept_query

register = template.Library()
register.filter("query_at", kept_query)
# Each section's label and address, and the other addresses that belong to it.
_SECTIONS = (
    ("Leaderboard", "board", ("charts", "measures", "reported", "languages", "overall", "model")),
    ("Compare", "compare", ()),
    ("Problems", "problems", ("problem",)),
    ("Benchmarks", "benchmarks", ("benchmark", "add-benchmark")),
    ("Method", "method", ()),
)


@register.simple_tag(takes_context=True)
def kept(context: template.Context) -> str:
    """Return the query that carries this page's benchmark and k to another."""
    request = context.get("request")
    k = context.get("k") or (parameters.chosen_k(request) if request else 1)
    return kept_query(context.get("benchmark") or registry.DEFAULT, k)


@register.simple_tag(takes_context=True)
def sections(context: template.Context) -> list[dict[str, object]]:
    match = getattr(context.get("request"), "resolver_match", None)
    here, benchmark = match and match.url_name, context.get("benchmark")
    # One that is known only by its reported scores has no problems, and no models to compare.
    query = kept(context) if benchmark and benchmark.version else ""
    return [
        {
            "label": label,
            "url": reverse(name) + (query if name in ("board", "compare", "problems") else ""),
            "is_current": here in (name, *others),
        }
        for label, name, others in _SECTIONS
    ]


@register.simple_tag(takes_context=True)
def sorting(context: template.Context, first: str) -> dict[str, str]:
    """Return a heading's `url`, which gives the order `first` or reverses it, and `direction`."""
    query = context["request"].GET.copy()
    current = query.get("sort") or "rank"
    if current.removeprefix("-") != first.removeprefix("-"):
        query["sort"], direction = first, ""
    elif current.startswith("-"):
        query["sort"], direction = current[1:], "descending"
    else:
        query["sort"], direction = f"-{current}", "ascending"
    query.pop("page", None)
    return {"url": f"?{query.urlencode()}", "direction": direction}


@register.filter
def as_query(evaluation: Evaluation) -> str:
    return urlencode({"benchmark": evaluation.benchmark_id, "mode": evaluation.mode})
