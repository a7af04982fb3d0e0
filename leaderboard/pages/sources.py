"""Staff's request to fetch a catalogue file."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from leaderboard.catalogue.licensing import entry_of
from leaderboard.catalogue.tasks import fetch_catalogue
from leaderboard.celery import send
from leaderboard.pages import parameters


@require_POST
def fetch(request: HttpRequest, key: str) -> HttpResponse:
    submission = parameters.visible_submission(request, key)
    entry = entry_of(submission)
    if entry is None or not request.user.is_staff:
        raise PermissionDenied
    send(fetch_catalogue, entry.key, expires=None)
    messages.info(
        request, "A worker will fetch the file and judge it. If it cannot, the log says why."
    )
    return redirect(submission)
