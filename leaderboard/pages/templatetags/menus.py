"""The choice of benchmark: a family first, and then one of its tracks."""

from typing import Any

from django import template
from django.http import HttpRequest
from django.urls import reverse

from evaluator.benchmarks import Benchmark, humaneval_v, humaneval_x
from evaluator.benchmarks.languages import LANGUAGES
from leaderboard.library import shelf

register = template.Library()
Choice = tuple[str, str, bool]
_FAMILIES = {
    "humaneval": "HumanEval",
    "humaneval-plus": "HumanEval+",
    "humaneval-next": "Next",
    humaneval_x.name_of("python"): "X",
    humaneval_v.FAMILY: "V",
}


@register.inclusion_tag("parts/benchmark_menu.html", takes_context=True)
def benchmark_menu(context: template.Context, is_board: bool = False) -> dict[str, Any]:
    """The table of all languages has no `benchmark`, only `translates_from`."""
    request: HttpRequest = context["request"]
    known, current = shelf.open_to(request.user), context.get("benchmark")
    family = current.family if current else humaneval_x.FAMILY
    origin = current.translates_from if current else context["translates_from"]

    def all_languages(source: str) -> str:
        return reverse("languages") + (f"?from={source}" if source else "")

    def choice(label: str, name: str) -> Choice:
        return (
            label,
            _address(request, current, known[name]),
            bool(current and current.name == name),
        )

    rows: dict[str, list[Choice]] = {"Benchmark": []}
    for name, label in _FAMILIES.items():
        _, url, is_current = choice(label, name)
        url = all_languages("") if is_board and label == "X" else url
        rows["Benchmark"].append(
            (label, url, is_current or known[name].family == family != "humaneval")
        )
    if own := [choice(each.title, name) for name, each in known.items() if each.is_teams_own]:
        rows["Teams’ own"] = own
    if family == humaneval_v.FAMILY:
        rows["Setting"] = [choice(label, name) for name, label in humaneval_v.SETTINGS.items()]
    if family == humaneval_x.FAMILY:
        rows["Language"] = [("All", all_languages(origin), not current)] * is_board + [
            choice(each.title, humaneval_x.name_of(name, origin))
            for name, each in LANGUAGES.items()
            if name != origin
        ]
        sources = {"": "Description"} | {name: each.title for name, each in LANGUAGES.items()}
        rows["From"] = [
            choice(title, humaneval_x.name_of(current.language, name))
            if current
            else (title, all_languages(name), name == origin)
            for name, title in sources.items()
            if not current or name != current.language
        ]
    return {"rows": rows}


def _address(request: HttpRequest, current: Benchmark | None, other: Benchmark) -> str:
    """Choices of submission, order and topic carry over only to the same answers."""
    if current is None:
        return f"{reverse('board')}?benchmark={other.name}"
    query = request.GET.copy()
    is_alike = (current.extends or current).name == (other.extends or other).name
    for name in ("page",) if is_alike else ("page", "s", "sort", "topic", "k", "organisation"):
        query.pop(name, None)
    query["benchmark"] = other.name
    return f"?{query.urlencode()}"
