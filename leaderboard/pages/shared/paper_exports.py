"""Several scores as a table or a figure for a paper: add `export=latex` to their page's address."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from evaluator.benchmarks import Benchmark
from evaluator.reports import figures, for_papers
from evaluator.statistics.comparison import Comparison
from leaderboard.benchmarks.files import with_texts
from leaderboard.pages.shared.downloads import attachment

# From the name in the address: what writes it, its suffix and its content type.
_FORMATS = {
    "latex": (for_papers.as_latex, "tex", "application/x-tex"),
    "markdown": (for_papers.as_markdown, "md", "text/markdown"),
    "csv": (for_papers.as_csv, "csv", "text/csv"),
    "svg": (figures.as_svg, "svg", "image/svg+xml"),
}


def paper_export(
    request: HttpRequest, name: str, benchmark: Benchmark, compare: Callable[[], Comparison]
) -> HttpResponse | None:
    """None if the address asks for the page itself."""
    if (chosen := _FORMATS.get(request.GET.get("export", ""))) is None:
        return None
    write, suffix, content_type = chosen
    comparison = compare()
    method = for_papers.method_of(
        comparison, with_texts(benchmark), cleaned=True, shows_p=suffix != "svg"
    )
    text = write(comparison, method)
    return HttpResponse(text, f"{content_type}; charset=utf-8", headers=attachment(name, suffix))
