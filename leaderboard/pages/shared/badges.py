"""A score as a small picture, for a README."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from evaluator.benchmarks import Benchmark
from leaderboard.pages.shared import parameters
from leaderboard.pages.shared.links import kept_query
from leaderboard.rankings.results import Result


def picture_of(request: HttpRequest, result: Result) -> HttpResponse:
    k = parameters.chosen_k(request)
    if k > result.scores.largest_k:
        raise Http404
    text = f"{result.evaluation.benchmark_title} pass@{k}"
    text += "" if result.evaluation.complete else ", partial"
    text += "".join(f" ({sign.label.lower()})" for sign in result.signs)
    left = 14 + 7 * len(text)
    context = {"text": text, "score": result.scores.at(k).value, "left": left, "width": left + 52}
    return render(request, "submission/badge.svg", context, content_type="image/svg+xml")


def addresses_for(request: HttpRequest, page: str, benchmark: Benchmark) -> dict[str, str]:
    """Return the address of a page's badge, and the Markdown that shows it."""
    query = kept_query(benchmark, 1)
    picture = f"{page}badge.svg{query}"
    if hasattr(request, "is_export"):  # Only the browser knows where an export is served.
        return {"picture": picture}
    whole_picture, whole_page = map(request.build_absolute_uri, (picture, page + query))
    return {
        "picture": picture,
        "markdown": f"[![{benchmark.title}]({whole_picture})]({whole_page})",
    }
