"""Any table as CSV or JSON: add `format=csv` or `format=json` to its page's address."""

import csv
from collections.abc import Callable, Iterable, Mapping

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.text import slugify

Table = Iterable[Mapping[str, object]]


def attachment(name: str, suffix: str) -> dict[str, str]:
    return {
        "Content-Disposition": f'attachment; filename="{slugify(name)[:80] or "table"}.{suffix}"'
    }


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def download(request: HttpRequest, name: str, table: Callable[[], Table]) -> HttpResponse | None:
    """None if the address asks for the page itself."""
    match request.GET.get("format"):
        case "json":
            return JsonResponse({"rows": list(table())}, headers=attachment(name, "json"))
        case "csv":
            response = HttpResponse(
                content_type="text/csv; charset=utf-8", headers=attachment(name, "csv")
            )
            # Quoted, since a spreadsheet that splits at semicolons would find formulas mid-cell.
            writer = csv.writer(response, quoting=csv.QUOTE_NONNUMERIC)
            for number, row in enumerate(table()):
                if number == 0:
                    writer.writerow(row)
                writer.writerow(map(_inert, row.values()))
            return response
    return None
