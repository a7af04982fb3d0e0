"""Decides who is asking, and whether their body is wanted, before a byte of it is read."""

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import TooManyFilesSent
from django.http import HttpRequest, HttpResponse, UnreadablePostError
from django.http.multipartparser import MultiPartParserError
from django.urls import reverse

from evaluator.text import counted
from leaderboard.accounts import tokens
from leaderboard.accounts.models import User
from leaderboard.accounts.rate_limits import LimitReached
from leaderboard.benchmarks.forms import MAX_FILE_BYTES
from leaderboard.middleware.errors import refusal
from leaderboard.middleware.handler import Handler, is_api
from leaderboard.quotas import allowance

NEEDS_TOKEN = (
    "This needs an API token. Make one on your account page, and send the header "
    "`Authorization: Bearer TOKEN`."
)
_FORM_BYTES = 2**20


class ReceiveBody:
    """Middleware that runs before the CSRF check, which would store a body of any size."""

    def __init__(self, handler: Handler) -> None:
        self._handler = handler

    def __call__(self, request: HttpRequest) -> HttpResponse:
        try:
            refused = (
                _malformed(request) or _identify(request) or _closed(request) or _receive(request)
            )
        except LimitReached as error:
            refused = self.process_exception(request, error)
        return refused or self._handler(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, LimitReached):
            return refusal(request, 429, str(error), headers=error.headers)
        return None


def _malformed(request: HttpRequest) -> HttpResponse | None:
    # No name or key holds NUL, and PostgreSQL would raise an error rather than find nothing.
    if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
        return refusal(request, 400, "The address holds a NUL character.")
    if "Transfer-Encoding" in request.headers:
        return refusal(request, 411, "Send the body with a Content-Length, and not in chunks.")
    return None


def _identify(request: HttpRequest) -> HttpResponse | None:
    """Check an API token. Other schemes pass, since a proxy may have a password of its own."""
    if is_api(request) and request.headers.get("Authorization", "").lower().startswith("bearer"):
        if (user := tokens.bearer_of(request)) is None:
            return refusal(request, 401, "That token is not valid. It may have been revoked.")
        request.user = user
    elif is_api(request) and request.method == "POST" and request.path == reverse("api:submit"):
        return refusal(request, 401, NEEDS_TOKEN)
    return None


def _closed(request: HttpRequest) -> HttpResponse | None:
    """Turn a stranger away from a site that requires log-in. Each account page guards itself."""
    if not settings.LOGIN_REQUIRED or request.user.is_authenticated:
        return None
    if request.path.startswith(reverse("account")) or request.path == reverse("healthz"):
        return None
    if is_api(request):
        return refusal(request, 401, NEEDS_TOKEN)
    return redirect_to_login(request.get_full_path())


def _receive(request: HttpRequest) -> HttpResponse | None:
    declared = request.META.get("CONTENT_LENGTH") or "0"
    length = int(declared) if declared.isdecimal() else 0
    takes_samples = request.path in map(reverse, ("upload", "new-series", "api:submit"))
    if request.method != "POST" or not takes_samples:
        takes_problems = (
            request.path.startswith(reverse("benchmarks")) and request.user.is_authenticated
        )
        limit = MAX_FILE_BYTES + 2**16 if takes_problems else _FORM_BYTES
        message = f"The form is over the limit of {limit >> 20} MB."
        return refusal(request, 413, message) if length > limit else _read_files(request)
    if not isinstance(request.user, User):
        return redirect_to_login(request.path)
    if length > settings.FILE_LIMITS.file_bytes + _FORM_BYTES:
        message = f"{settings.FILE_LIMITS.refusal('file_bytes')} Nothing was stored."
        return refusal(request, 413, message)
    allowance.check_room(request.user, length)
    return _read_files(request)


def _read_files(request: HttpRequest) -> HttpResponse | None:
    if request.method != "POST" or request.content_type != "multipart/form-data":
        return None
    most = settings.DATA_UPLOAD_MAX_NUMBER_FILES if request.path == reverse("new-series") else 1
    try:
        if sum(len(files) for _, files in request.FILES.lists()) > most:
            raise TooManyFilesSent
    except TooManyFilesSent:
        message = f"Send at most {counted(most, 'file')} at once. Nothing was stored."
        return refusal(request, 400, message)
    except UnreadablePostError:
        return refusal(request, 400, "The upload broke off, and nothing was stored. Send it again.")
    except MultiPartParserError:
        return refusal(request, 400, "The body is not well-formed multipart/form-data.")
    return None
