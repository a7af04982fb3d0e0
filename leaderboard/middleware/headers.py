from django.conf import settings
from django.http import HttpRequest, HttpResponse

from leaderboard.middleware.handler import Handler

# Plotly positions its parts with inline styles, and exports images through blob: addresses.
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; frame-ancestors 'none'; form-action 'self'"
)


def add_headers(handler: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = handler(request)
        policy = _POLICY
        if settings.SOCIALACCOUNT_PROVIDERS and request.path.startswith("/accounts/"):
            policy += f" https: {settings.ISSUER_ORIGIN}"  # Such a form leads on to its provider.
        response.headers.setdefault("Content-Security-Policy", policy.rstrip())
        # What is public now may be withdrawn, so no cache on the way may keep any of it.
        response.headers.setdefault("Cache-Control", "private, no-cache")
        if request.path.startswith(("/submissions/", "/series/", "/compare/", "/api/")):
            response.headers["X-Robots-Tag"] = "noindex"  # These can show unlisted work.
        return response

    return middleware
