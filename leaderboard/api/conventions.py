"""What every route shares: the token, pages, errors and the choice of benchmark."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Any, Generic, TypeVar

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, StreamingHttpResponse
from ninja import Field, Query, Schema
from ninja.security import HttpBearer
from pydantic import BeforeValidator

from evaluator.benchmarks import Benchmark
from leaderboard.benchmarks import registry
from leaderboard.benchmarks.files import with_texts

Row = TypeVar("Row")
Tries = Annotated[int, Query(ge=1, le=10**6)]
NullIfBlank = Annotated[str | None, BeforeValidator(lambda text: text or None)]
# For routes at which a token shows more, and none is needed.
TOKEN_OPTIONAL: dict[str, Any] = {"security": [{}, {"Token": []}]}


class Token(HttpBearer):
    """Middleware has checked it. A cookie never counts, so no other site can forge a change."""

    def authenticate(self, request: HttpRequest, token: str) -> object:
        return request.user if request.user.is_authenticated else None


class Invalid(Exception):
    def __init__(self, fields: Mapping[str, Sequence[object]]) -> None:
        self.fields = {name: [str(fault) for fault in faults] for name, faults in fields.items()}


class Fault(Schema):
    code: str = Field(examples=["not_found"])
    message: str
    fields: dict[str, list[str]] = Field(description="What is wrong with each parameter.")


class Error(Schema):
    error: Fault


def or_error(successes: dict[int, Any]) -> dict[Any, Any]:
    return {**successes, frozenset({400, 401, 403, 404, 409, 413, 422, 429, 503}): Error}


class Paging(Schema):
    page: int = Field(1, ge=1, le=10**6)
    page_size: int = Field(100, ge=1, le=500)

    @property
    def start(self) -> int:
        return (self.page - 1) * self.page_size

    @property
    def stop(self) -> int:
        return self.start + self.page_size


class Page(Schema, Generic[Row]):
    count: int = Field(description="On all pages together.")
    next: str | None
    rows: list[Row]


def _page_of(request: HttpRequest, paging: Paging, count: int, rows: list[Any]) -> dict[str, Any]:
    query = request.GET.copy()
    query["page"] = str(paging.page + 1)
    following = request.build_absolute_uri(f"?{query.urlencode()}")
    return {"count": count, "next": following if paging.stop < count else None, "rows": rows}


def streamed_page(
    request: HttpRequest, paging: Paging, count: int, rows: Iterable[Schema]
) -> StreamingHttpResponse:
    """Send a page of rows that may be large, with one at a time in memory."""

    def parts() -> Iterator[str]:
        yield json.dumps(_page_of(request, paging, count, [])).removesuffix("]}")
        for number, row in enumerate(rows):
            yield (", " if number else "") + json.dumps(row.model_dump())
        yield "]}"

    return StreamingHttpResponse(parts(), content_type="application/json; charset=utf-8")


def paged(
    request: HttpRequest,
    paging: Paging,
    items: Sequence[Any] | QuerySet[Any],
    describe: Callable[[list[Any]], Iterable[object]] = list,
) -> dict[str, Any]:
    """Return one page of the items. `describe` gets only those that are on it."""
    rows = list(describe(list(items[paging.start : paging.stop])))
    return _page_of(request, paging, Paginator(items, paging.page_size).count, rows)


def benchmark_named(request: HttpRequest, name: str) -> Benchmark:
    if (benchmark := registry.find(name, request.user)) is None:
        known = registry.open_to(request.user).values()
        names = ", ".join(other.name for other in known if not other.translates_from)
        raise Invalid({"benchmark": [f"Choose one of {names}, or a translation from /benchmarks."]})
    return with_texts(benchmark)
