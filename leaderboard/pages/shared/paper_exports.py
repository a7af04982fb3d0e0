"""Several scores as a table or a figure for a paper: add `export=latex` to their page's address."""

from collections.abc import Mapping

from django.http import HttpRequest, HttpResponse

from evaluator.comparing import for_papers
from evaluator.comparing.comparison import compare
from leaderboard.pages.shared.downloads import attachment
from leaderboard.rankings.results import Result

# From the name in the address: what writes it, its suffix and its content type.
_FORMATS = {
    "latex": (for_papers.as_latex, "tex", "application/x-tex"),
    "markdown": (for_papers.as_markdown, "md", "text/markdown"),
    "csv": (for_papers.as_csv, "csv", "text/csv"),
    "svg": (for_papers.as_svg, "svg", "image/svg+xml"),
}


def paper_export(
    request: HttpRequest, name: str, results: Mapping[str, Result], k: int, *, has_baseline: bool
) -> HttpResponse | None:
    """None if the address asks for the page itself. `results` are by their labels."""
    if (chosen := _FORMATS.get(request.GET.get("export", ""))) is None:
        return None
    write, suffix, content_type = chosen
    contenders = [result.as_contender(label) for label, result in results.items()]
    comparison = compare(contenders, k, has_baseline=has_baseline)
    benchmark = next(iter(results.values())).benchmark
    text = write(comparison, for_papers.method_of(comparison, benchmark, cleaned=True))
    return HttpResponse(text, f"{content_type}; charset=utf-8", headers=attachment(name, suffix))
