"""Where a submission came from, and whether this site may show its code."""

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from leaderboard.accounts.models import Visitor
from leaderboard.catalogue.entries import Entry, entries
from leaderboard.catalogue.tasks import fetch_catalogue
from leaderboard.judging.tasks import send
from leaderboard.pages import parameters
from leaderboard.submissions.models import Submission


def entry_of(submission: Submission) -> Entry | None:
    return entries().get(submission.source or "")


def may_show_code(submission: Submission, visitor: Visitor) -> bool:
    entry = entry_of(submission)
    is_licensed = submission.source is None or (entry is not None and entry.licence)
    return bool(is_licensed or settings.SHOW_UNLICENSED_CODE or visitor.is_staff)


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
