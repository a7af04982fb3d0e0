"""The list of benchmarks, and the pages on which a team manages its own."""

import json

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from evaluator.benchmarks import humaneval_v
from evaluator.benchmarks.problem_file import COLUMNS
from evaluator.home import examples_folder
from leaderboard.accounts.views import signed_in
from leaderboard.celery import send
from leaderboard.judging import heartbeats, tasks
from leaderboard.library import shelf, versions
from leaderboard.library.forms import BenchmarkForm
from leaderboard.library.models import StoredBenchmark, Version
from leaderboard.pages.shared.downloads import attachment
from leaderboard.pages.shared.live import finished
from leaderboard.rankings.board import build_board
from leaderboard.rankings.listing import current_listing


def overview(request: HttpRequest) -> HttpResponse:
    known, listing = shelf.open_to(request.user), current_listing()
    lacking = heartbeats.lacking_everywhere()
    rows = [
        (each, len(build_board(each, 1, listing).rows), lacking.get(each.name))
        for each in known.values()
        if not each.is_teams_own and not each.translates_from
        if each.family != humaneval_v.FAMILY or each.name == humaneval_v.FAMILY
    ]
    stored = (
        StoredBenchmark.objects.open_to(request.user).exclude(owner=None).select_related("owner")
    )
    own = [
        (each, known.get(each.name), each.is_managed_by(request.user))
        for each in stored.order_by("title")
        if each.name in known or each.is_managed_by(request.user)
    ]
    return render(request, "benchmarks/overview.html", {"rows": rows, "own": own})


def download_example(request: HttpRequest) -> FileResponse:
    path = examples_folder() / "team-problems.jsonl"
    return FileResponse(path.open("rb"), as_attachment=True, content_type="application/jsonl")


@login_required
def add(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    if not (user.is_staff or user.may_add_benchmarks):
        raise PermissionDenied
    form = BenchmarkForm(*((request.POST, request.FILES) if request.method == "POST" else ()))
    if form.is_valid():
        stored = StoredBenchmark(name=form.cleaned_data["name"], owner=user)
        try:
            _save(stored, form)
        except IntegrityError:
            form.add_error("name", "That name is taken.")
        else:
            return redirect(stored)
    return render(request, "benchmarks/add.html", {"form": form})


@never_cache
def manage(request: HttpRequest, name: str) -> HttpResponse:
    stored = _managed(request, name)
    history = list(stored.versions.defer("rows").order_by("-number"))
    initial = {
        **{field: getattr(stored, field) for field in ("title", "about", "is_public")},
        "hides_tests": history[0].hides_tests,
        "members": " ".join(stored.members.order_by("username").values_list("username", flat=True)),
    }
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    form = BenchmarkForm(*sent, stored=stored, initial=initial)
    if form.is_valid():
        _save(stored, form)
        messages.success(request, "Saved.")
        return redirect(stored)
    context = {
        "stored": stored,
        "form": form,
        "history": history,
        "newest": history[0],
        "sound": history[0].problem_count - len(history[0].faults),
        "benchmark": shelf.find(name),
    }
    return render(request, "benchmarks/manage.html", context)


@transaction.atomic
def _save(stored: StoredBenchmark, form: BenchmarkForm) -> None:
    given = form.cleaned_data
    stored.title, stored.about, stored.is_public = (
        given["title"],
        given["about"],
        given["is_public"],
    )
    stored.save()
    stored.members.set(given["members"])
    if given["file"] or "hides_tests" in form.changed_data:
        rows = given["file"] or _rows_of(stored.versions.latest("number"))
        if version := versions.add(stored, rows, hides_tests=given["hides_tests"]):
            send(tasks.check_version, version.pk)


@never_cache
def status(request: HttpRequest, name: str) -> HttpResponse:
    if not _managed(request, name).versions.filter(state=Version.State.WAITING).exists():
        return finished()
    return render(request, "benchmarks/checking.html")


@require_POST
def use_sound(request: HttpRequest, name: str, number: int) -> HttpResponse:
    stored = _managed(request, name)
    if not versions.use_sound_problems(stored, number):
        messages.warning(request, "That version has changed since you opened this page.")
    return redirect(stored)


def download_problems(request: HttpRequest, name: str, number: int) -> HttpResponse:
    own = _managed(request, name).versions
    version = get_object_or_404(own, number=number)
    if own.latest("number").hides_tests or version.hides_tests:
        raise Http404
    lines = (json.dumps(row) + "\n" for row in _rows_of(version))
    return HttpResponse(lines, "application/jsonl", headers=attachment(f"{name}-{number}", "jsonl"))


def delete(request: HttpRequest, name: str) -> HttpResponse:
    stored = _managed(request, name)
    if request.method != "POST":
        return render(request, "benchmarks/delete.html", {"stored": stored})
    stored.delete()
    messages.success(request, f"{stored} was deleted.")
    return redirect("benchmarks")


def _rows_of(version: Version) -> list[dict[str, str]]:
    return [{column: row[column] for column in COLUMNS} for row in version.rows]


def _managed(request: HttpRequest, name: str) -> StoredBenchmark:
    teams = StoredBenchmark.objects.open_to(request.user).exclude(owner=None)
    stored = get_object_or_404(teams, name=name)
    if not stored.is_managed_by(request.user):
        raise PermissionDenied
    return stored
