"""Finds what an address names, for pages and the API. What a visitor may not see is not found."""

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from leaderboard.benchmarks import registry
from leaderboard.benchmarks.models import StoredBenchmark
from leaderboard.runs import control
from leaderboard.runs.models import Run, Trial
from leaderboard.submissions import managing
from leaderboard.submissions.models import Series, Submission


def require_manager(request: HttpRequest, subject: Submission | Series | StoredBenchmark) -> None:
    if not subject.is_managed_by(request.user):
        raise PermissionDenied("Only its owner can do that.")


def submission(request: HttpRequest, key: str) -> Submission:
    visible = Submission.objects.open_to(request.user)
    return get_object_or_404(visible.select_related("model", "owner", "upload"), key=key)


def own_or_visible_submission(request: HttpRequest, key: str) -> Submission:
    """Also find one whose owner has had to leave its benchmark. Show nothing of that benchmark."""
    visible = Submission.objects.own_or_open_to(request.user)
    return get_object_or_404(visible.select_related("model", "owner", "upload"), key=key)


def managed_submission(request: HttpRequest, key: str) -> Submission:
    found = own_or_visible_submission(request, key)
    require_manager(request, found)
    return found


def locked_submission(opened: Submission) -> Submission:
    if (found := managing.locked(opened)) is None:
        raise Http404
    return found


def series(request: HttpRequest, key: str) -> Series:
    """Find a series that has something to show to this visitor."""
    found = get_object_or_404(Series.objects.select_related("owner"), key=key)
    if found.checkpoints_open_to(request.user).exists():
        return found
    if found.is_managed_by(request.user) and found.drafts().exists():
        return found
    raise Http404


def run(request: HttpRequest, key: str) -> Run:
    return get_object_or_404(Run.objects.open_to(request.user), key=key)


def trial(request: HttpRequest, key: str) -> Trial:
    trials = Trial.objects.filter(benchmark__in=list(registry.open_to(request.user)))
    own = trials if request.user.is_staff else trials.filter(owner=request.user.pk or 0)
    return get_object_or_404(own, key=key)


def locked_run(request: HttpRequest, key: str) -> Run:
    if (found := control.locked(run(request, key))) is None:
        raise Http404
    return found
