"""Every refusal: a page for a browser, and one shape of JSON for the API."""

import sys
from collections.abc import Mapping
from http import HTTPStatus

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from leaderboard.middleware.handler import Handler, is_api
from leaderboard.submissions.disk import DISK_FULL, is_disk_full

# The API's word for each status, and a page's heading.
_KINDS = {
    400: ("bad_request", "That request cannot be served"),
    401: ("unauthorized", "Log in first"),
    403: ("forbidden", "That is not yours to do"),
    404: ("not_found", "There is no such page"),
    405: ("method_not_allowed", "That request cannot be served"),
    409: ("conflict", "That cannot be done now"),
    411: ("length_required", "That request cannot be served"),
    413: ("too_large", "That is too large"),
    422: ("invalid", "That request cannot be served"),
    429: ("limit_reached", "A limit is reached"),
    500: ("server_error", "Something went wrong on our side"),
    503: ("unavailable", "The site is briefly unavailable"),
    507: ("disk_full", "The site is out of space"),
}


def refusal(
    request: HttpRequest,
    status: int,
    message: str,
    *,
    fields: Mapping[str, list[str]] | None = None,
    headers: Mapping[str, str] | None = None,
) -> HttpResponse:
    code, heading = _KINDS.get(status, _KINDS[400])
    if status == 401:
        headers = {"WWW-Authenticate": "Bearer"}
    if is_api(request):
        error = {"code": code, "message": message, "fields": fields or {}}
        return JsonResponse({"error": error}, status=status, headers=headers)
    # Drawing the page for its user would need the database, which may be what failed.
    page = render_to_string(
        "refusal.html", {"heading": heading, "message": message}, request if status < 500 else None
    )
    return HttpResponse(page, status=status, headers=headers)


def server_error(request: HttpRequest) -> HttpResponse:
    error = sys.exception()
    if error and is_disk_full(error):
        return refusal(request, 507, DISK_FULL)
    if isinstance(error, (OperationalError, InterfaceError)):
        message = "The database is not answering. Accepted work is kept. Try again in a moment."
        return refusal(request, 503, message, headers={"Retry-After": "5"})
    return refusal(request, 500, "The error is in the site’s log. Try again in a moment.")


def uniform_api_errors(handler: Handler) -> Handler:
    """Give the API's shape to the errors that Django makes before any route of ours is reached."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = handler(request)
        status = response.status_code
        if not is_api(request) or status < 400 or "json" in response.get("Content-Type", ""):
            return response
        message = f"{HTTPStatus(status).phrase}. /api/v1/docs describes every route."
        allowed = {"Allow": response["Allow"]} if "Allow" in response else {}
        return refusal(request, status, message, headers=allowed)

    return middleware
