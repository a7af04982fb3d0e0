"""A page's table as a file: add `format=csv`, `format=json` or, for a paper, `export=latex`."""

import csv
from collections.abc import Iterable, Mapping

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.text import slugify

from evaluator.benchmarks import Benchmark
from evaluator.reports import figures, for_papers
from evaluator.statistics.comparison import Comparison
from evaluator.text import not_a_formula
from leaderboard.benchmarks.files import with_texts

Table = Iterable[Mapping[str, object]]

# From the name in the address: what writes it, its suffix and its content type.
_FOR_PAPERS = {
    "latex": (for_papers.as_latex, "tex", "application/x-tex"),
    "markdown": (for_papers.as_markdown, "md", "text/markdown"),
    "csv": (for_papers.as_csv, "csv", "text/csv"),
    "svg": (figures.as_svg, "svg", "image/svg+xml"),
}


def attachment(name: str, suffix: str) -> dict[str, str]:
    file_name = f"{slugify(name)[:80] or 'table'}.{suffix}"
    return {"Content-Disposition": f'attachment; filename="{file_name}"'}


def about_scores(benchmark: Benchmark, k: int) -> dict[str, object]:
    """Return the columns that say what a row's score is, so that a file needs no page beside it."""
    return {"benchmark": benchmark.name, "k": k, "unit": "share of problems, from 0 to 1"}


def download(request: HttpRequest, name: str, table: Table) -> HttpResponse | None:
    """Return the file that the address asks for, or None. Only then is a lazy table read."""
    if request.GET.get("format") == "json":
        return JsonResponse({"rows": list(table)}, headers=attachment(name, "json"))
    if request.GET.get("format") != "csv":
        return None
    response = HttpResponse(content_type="text/csv; charset=utf-8", headers=attachment(name, "csv"))
    # Quoted, since a spreadsheet that splits at semicolons would find formulas mid-cell.
    writer = csv.writer(response, quoting=csv.QUOTE_NONNUMERIC)
    for number, row in enumerate(table):
        if number == 0:
            writer.writerow(row)
        writer.writerow(map(not_a_formula, row.values()))
    return response


def paper_export(
    request: HttpRequest, name: str, benchmark: Benchmark, comparison: Comparison, note: str = ""
) -> HttpResponse | None:
    """Return the table or the figure that the address asks for, or None."""
    if request.GET.get("export") not in _FOR_PAPERS:
        return None
    write, suffix, content_type = _FOR_PAPERS[request.GET["export"]]
    loaded = with_texts(benchmark)
    method = for_papers.method_of(comparison, loaded, cleaned=True, shows_p=suffix != "svg")
    text = write(comparison, f"{method} {note}".strip())
    return HttpResponse(text, f"{content_type}; charset=utf-8", headers=attachment(name, suffix))
