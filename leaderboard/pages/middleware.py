from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

Handler = Callable[[HttpRequest], HttpResponse]

# Plotly positions its parts with inline styles, and exports images through blob: addresses.
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_FORM_BYTES = 2**20


def content_security_policy(handler: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = handler(request)
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        return response

    return middleware


def refuse_bad_requests(handler: Handler) -> Handler:
    """Runs before the CSRF check, which would write a body of any size to the disk."""

    def middleware(request: HttpRequest) -> HttpResponse:
        # No name or key holds NUL, and PostgreSQL would raise an error rather than find nothing.
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return render(request, "400.html", status=400)
        declared = request.META.get("CONTENT_LENGTH") or "0"
        length = int(declared) if declared.isdecimal() else 0
        if length > _FORM_BYTES:
            if request.path != reverse("upload"):
                return render(request, "400.html", status=413)
            if not request.user.is_authenticated:
                return redirect_to_login(request.path)
            if length > settings.FILE_LIMITS.file_bytes + _FORM_BYTES:
                limit = {"refusal": settings.FILE_LIMITS.refusal("file_bytes")}
                return render(request, "upload/too_large.html", limit, status=413)
        return handler(request)

    return middleware
