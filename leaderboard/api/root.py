"""The API's routes, and how its exceptions become errors of one shape."""

from collections import defaultdict
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError

from leaderboard.api import benchmarks, rankings, runs, series, submissions
from leaderboard.api.conventions import Invalid
from leaderboard.api.documentation import Documentation
from leaderboard.middleware.errors import refusal
from leaderboard.middleware.receiving import NEEDS_TOKEN
from leaderboard.runs.control import Conflict

api = NinjaAPI(
    title="HumanEval Leaderboard API",
    version="1",
    urls_namespace="api",
    description=(
        "Reading what is listed needs no token. To submit, or to see your private work, make a "
        "token on your account page. Scores are shares from 0 to 1. Lists come in pages: follow "
        "“next” until it is null."
    ),
    docs=Documentation(),
)
api.add_router("", rankings.router, tags=["Rankings"])
api.add_router("", benchmarks.router, tags=["Benchmarks"])
api.add_router("", submissions.router, tags=["Submissions"])
api.add_router("", series.router, tags=["Submissions"])
api.add_router("", runs.router, tags=["Runs"])


@api.exception_handler(Invalid)
def _invalid(request: HttpRequest, error: Invalid) -> HttpResponse:
    message = " ".join(f"{name}: {' '.join(faults)}" for name, faults in error.fields.items())
    return refusal(request, 422, message, fields=error.fields)


@api.exception_handler(ValidationError)
def _mistyped(request: HttpRequest, error: ValidationError) -> HttpResponse:
    fields = defaultdict(list)
    for fault in error.errors:
        name = next(part for part in reversed(fault["loc"]) if isinstance(part, str))
        fields[name].append(f"{fault['msg']}.")
    return _invalid(request, Invalid(fields))


@api.exception_handler(AuthenticationError)
def _unauthenticated(request: HttpRequest, error: Any) -> HttpResponse:
    return refusal(request, 401, NEEDS_TOKEN)


@api.exception_handler(HttpError)
def _refused(request: HttpRequest, error: HttpError) -> HttpResponse:
    hint = ". Send it as JSON." if error.message.startswith("Cannot parse") else ""
    return refusal(request, error.status_code, error.message + hint)


@api.exception_handler(Conflict)
def _conflict(request: HttpRequest, error: Conflict) -> HttpResponse:
    return refusal(request, 409, str(error))


@api.exception_handler(Http404)
def _not_found(request: HttpRequest, error: Any) -> HttpResponse:
    return refusal(request, 404, "There is no such thing, or it is private and not yours.")
