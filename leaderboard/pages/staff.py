"""The staff page, and what only staff can do: review, rejudge, and fetch a catalogue file."""

from collections.abc import Callable
from datetime import datetime
from functools import wraps
from itertools import groupby
from typing import Any

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import BadRequest, PermissionDenied
from django.db import transaction
from django.db.models import Count, F, Q, Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from evaluator.text import counted
from leaderboard.accounts.text_fields import NameField
from leaderboard.benchmarks import approval
from leaderboard.catalogue.fetching import ask_to_fetch
from leaderboard.catalogue.licensing import entry_of
from leaderboard.forms import seen
from leaderboard.judging import heartbeats, rejudging
from leaderboard.judging.forecast import forecasts
from leaderboard.judging.models import Evaluation, Worker
from leaderboard.maintenance.models import Sweep
from leaderboard.measures.models import Report
from leaderboard.pages.shared import parameters
from leaderboard.submissions import managing
from leaderboard.submissions.forms import facts_for_review
from leaderboard.submissions.models import Submission, Upload, Visibility
from leaderboard.work.waking import broker_fault

_SHOWN = 50
View = Callable[..., HttpResponse]


def staff_only(view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, **parts: Any) -> HttpResponse:
        if not request.user.is_authenticated:
            return redirect_to_login(request.path)
        if not request.user.is_staff:
            raise PermissionDenied
        return view(request, **parts)

    return guarded


@never_cache
@staff_only
def overview(request: HttpRequest) -> HttpResponse:
    submissions = Submission.objects.select_related("model", "owner", "upload")
    queue = forecasts()
    lacking = heartbeats.lacking_everywhere()
    unfinished = Q(
        evaluations__in=Evaluation.objects.filter(status__in=Evaluation.UNFINISHED).exclude(
            benchmark__in=lacking
        )
    )
    queued = (
        submissions.filter(unfinished)
        .annotate(to_go=Sum(F("evaluations__total") - F("evaluations__judged")))
        .in_bulk(list(queue)[:_SHOWN])
    )
    evaluations = Evaluation.objects.filter(submission__is_deleted=False).defer(*Evaluation.LARGE)
    evaluations = evaluations.select_related("submission__model", "submission__owner")
    stopped = evaluations.filter(
        status__in=(Evaluation.Status.FAILED, Evaluation.Status.OVER_BUDGET)
    )
    scoreless = evaluations.filter(is_main=True, is_rejudge=False, status__in=Evaluation.STOPPED)
    rejudged = evaluations.filter(published=True, changes__isnull=False)
    silent_before = timezone.now() - heartbeats.SILENT_AFTER
    context = {
        "for_review": submissions.filter(visibility=Visibility.REVIEW)
        .exclude(pk__in=scoreless.values("submission"))
        .order_by("listing_asked_at")[:_SHOWN],
        "queue": [(queued[pk], queue[pk]) for pk in queue if pk in queued],
        "queued": len(queue),
        "unapproved": approval.waiting()[:_SHOWN],
        "open_reports": Report.objects.filter(status=Report.Status.OPEN).count(),
        "unread": Upload.objects.filter(state__in=("waiting", "reading")).count(),
        "lacking": dict.fromkeys(lacking.values()),
        "hosts": _hosts(silent_before),
        "processes": heartbeats.heard_lately().filter(problem="").count(),
        "sweep": Sweep.objects.filter(seen_at__gte=silent_before).order_by("-seen_at").first(),
        "broker_fault": broker_fault(),
        "stopped": stopped.order_by("-pk")[:_SHOWN],
        "rejudging": evaluations.aggregate(
            left=Count("pk", filter=Q(is_rejudge=True, status__in=Evaluation.UNFINISHED))
        )["left"],
        "rejudged": rejudged.count(),
        "changed": rejudged.exclude(changes__problems=[]).order_by(F("finished_at").desc())[
            :_SHOWN
        ],
    }
    return render(request, "staff/overview.html", context)


def _hosts(silent_before: datetime) -> list[dict[str, object]]:
    """A host's processes share a row for as long as they report the same."""
    groups = groupby(
        Worker.objects.order_by("host", "number"),
        key=lambda each: (each.host, each.problem, each.lacking, each.seen_at < silent_before),
    )
    return [
        {
            "worker": (alike := list(group))[0],
            "processes": len(alike),
            "is_silent": key[-1],
            # One benchmark for each reason, since a missing compiler keeps it from several.
            "lacking": {why: name for name, why in reversed(alike[0].lacking.items())},
        }
        for key, group in groups
    ]


@require_POST
@staff_only
@transaction.atomic
def review(request: HttpRequest, key: str) -> HttpResponse:
    submission = managing.locked(parameters.visible_submission(request, key))
    if submission is None:
        raise Http404
    if "seen" not in request.POST or request.POST.get("decision") not in ("list", "decline"):
        raise BadRequest
    approve = request.POST["decision"] == "list"
    note = NameField().to_python(request.POST.get("note"))[:500]
    change = seen.what_changed(request, facts_for_review(submission))
    if not change and managing.review(submission, approve=approve, note=note):
        messages.success(request, f"{submission.title} is {'listed' if approve else 'declined'}.")
        return redirect("staff")
    if not change and submission.visibility == Visibility.REVIEW:
        change = "It cannot be listed until its answers have been checked for forgery."
    messages.warning(request, f"{change or 'It is not waiting for review.'} Look at it again.")
    return redirect(submission)


@require_POST
@staff_only
def rejudge(request: HttpRequest, key: str = "") -> HttpResponse:
    """One submission, or all of them."""
    chosen = [parameters.visible_submission(request, key)] if key else Submission.objects.all()
    queued = sum(map(rejudging.rejudge, chosen))
    messages.success(
        request,
        f"{counted(queued, 'submission')} queued. Each score stands until its new one is whole.",
    )
    return redirect(chosen[0] if key else "staff")


@require_POST
def fetch(request: HttpRequest, key: str) -> HttpResponse:
    submission = parameters.visible_submission(request, key)
    entry = entry_of(submission)
    if entry is None or not request.user.is_staff:
        raise PermissionDenied
    ask_to_fetch(entry.key)
    messages.info(
        request, "A worker will fetch the file and judge it. If it cannot, the log says why."
    )
    return redirect(submission)
