"""The server's side of static/js/live.js, which polls a part of a page."""

from django.http import HttpResponse


def finished() -> HttpResponse:
    """Tells the script that there is more to show than the part, so it loads the page again."""
    return HttpResponse(status=205)
