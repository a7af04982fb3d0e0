"""The staff page, and what only staff can do: review, rejudge, and fetch a catalogue file."""

from datetime import datetime
from itertools import groupby

from django.contrib import messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.db import transaction
from django.db.models import F, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from evaluator.text import counted
from leaderboard import lookups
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
from leaderboard.pages.shared.responses import acts_on, staff_only
from leaderboard.submissions import reviewing
from leaderboard.submissions.forms import facts_for_review
from leaderboard.submissions.models import Submission, Upload, Visibility
from leaderboard.work.waking import broker_fault

_SHOWN = 50


@never_cache
@staff_only
def overview(request: HttpRequest) -> HttpResponse:
    submissions = Submission.objects.select_related("model", "owner", "upload")
    queue = forecasts()
    lacking = heartbeats.lacking_everywhere()
    unfinished = Evaluation.objects.filter(status__in=Evaluation.UNFINISHED)
    judgeable = submissions.filter(evaluations__in=unfinished.exclude(benchmark__in=lacking))
    to_go = Sum(F("evaluations__total") - F("evaluations__judged"))
    queued = judgeable.annotate(to_go=to_go).in_bulk(list(queue)[:_SHOWN])
    evaluations = Evaluation.objects.filter(submission__is_deleted=False).defer(*Evaluation.LARGE)
    evaluations = evaluations.select_related("submission__model", "submission__owner")
    stopped = evaluations.filter(status__in=Evaluation.STOPPED)
    scoreless = stopped.filter(is_main=True, is_rejudge=False).values("submission")
    for_review = submissions.filter(visibility=Visibility.REVIEW).exclude(pk__in=scoreless)
    rejudged = evaluations.filter(published=True, changes__isnull=False)
    silent_before = timezone.now() - heartbeats.SILENT_AFTER
    context = {
        "for_review": for_review.order_by("listing_asked_at")[:_SHOWN],
        "review_count": for_review.count(),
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
        "stopped": stopped.exclude(status=Evaluation.Status.CANCELLED).order_by("-pk")[:_SHOWN],
        "rejudging": unfinished.filter(is_rejudge=True, submission__is_deleted=False).count(),
        "rejudged": rejudged.count(),
        "changed": rejudged.exclude(changes__problems=[]).order_by("-finished_at")[:_SHOWN],
    }
    return render(request, "staff/overview.html", context)


def _hosts(since: datetime) -> list[dict[str, object]]:
    """Return a row for each run of a host's processes that report the same."""
    rows = []
    for (*_, is_silent), group in groupby(
        Worker.objects.order_by("host", "number"),
        key=lambda worker: (worker.host, worker.problem, worker.lacking, worker.seen_at < since),
    ):
        alike = list(group)
        # One benchmark for each reason, since a missing compiler keeps it from several.
        lacking = {why: name for name, why in reversed(alike[0].lacking.items())}
        rows.append(
            {
                "worker": alike[0],
                "processes": len(alike),
                "is_silent": is_silent,
                "lacking": lacking,
            }
        )
    return rows


@require_POST
@staff_only
@acts_on("submission", then="staff")
@transaction.atomic
def review(request: HttpRequest, key: str) -> HttpResponse:
    submission = lookups.locked_submission(lookups.submission(request, key))
    if "seen" not in request.POST or request.POST.get("decision") not in ("list", "decline"):
        raise BadRequest
    approve = request.POST["decision"] == "list"
    note = NameField().to_python(request.POST.get("note"))[:500]
    change = seen.what_changed(request, facts_for_review(submission))
    if not change and reviewing.review(submission, approve=approve, note=note):
        request.session.pop("unsent_review_note", None)
        messages.success(request, f"{submission.title} is {'listed' if approve else 'declined'}.")
        return redirect("staff")
    if not change and submission.visibility == Visibility.REVIEW:
        change = "It cannot be listed until its answers have been checked for forgery."
    request.session["unsent_review_note"] = {submission.key: note}
    messages.warning(request, f"{change or 'It is not waiting for review.'} Look at it again.")
    return redirect(submission)


@require_POST
@staff_only
@acts_on("submission", then="staff")
def rejudge(request: HttpRequest, key: str = "") -> HttpResponse:
    """Queue one submission to be judged again, or all of them."""
    chosen = [lookups.submission(request, key)] if key else Submission.objects.all()
    queued = len([submission for submission in chosen if rejudging.rejudge(submission)])
    messages.success(
        request,
        f"{counted(queued, 'submission')} queued. Each score stands until its new one is whole.",
    )
    return redirect(chosen[0] if key else "staff")


@require_POST
def fetch(request: HttpRequest, key: str) -> HttpResponse:
    submission = lookups.submission(request, key)
    entry = entry_of(submission)
    if entry is None or not request.user.is_staff:
        raise PermissionDenied
    ask_to_fetch(entry.key)
    messages.info(
        request, "A worker will fetch the file and judge it. If it cannot, the log says why."
    )
    return redirect(submission)
