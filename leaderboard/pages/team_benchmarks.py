"""The pages on which a team adds and manages its own benchmark."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import BadRequest, PermissionDenied
from django.db import IntegrityError, transaction
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from evaluator.benchmarks.problem_file import as_lines
from evaluator.benchmarks.problem_rows import as_written
from evaluator.benchmarks.team_problems import Row
from evaluator.benchmarks.team_settings import TeamSettings
from evaluator.home import examples_folder
from leaderboard import lookups
from leaderboard.accounts import notices
from leaderboard.accounts.current_user import signed_in
from leaderboard.accounts.models import User
from leaderboard.benchmarks import approval, registry, versions
from leaderboard.benchmarks.forms import BenchmarkForm
from leaderboard.benchmarks.models import StoredBenchmark, Version
from leaderboard.forms import editing, seen
from leaderboard.pages.shared.downloads import attachment
from leaderboard.pages.shared.responses import acts_on, finished, users_post
from leaderboard.submissions.models import Submission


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
            _save(stored, form, user)
        except IntegrityError:
            form.add_error("name", "That name is taken.")
        else:
            return redirect(stored)
    return render(request, "benchmarks/add.html", {"form": form})


@never_cache
def manage(request: HttpRequest, name: str) -> HttpResponse:
    if request.method == "POST":
        return _edit(request, name)
    stored = _managed(request, name)
    return _manage_page(request, stored, BenchmarkForm(stored=stored, initial=_settings_of(stored)))


def _edit(request: HttpRequest, name: str) -> HttpResponse:
    stored = _managed(request, name)
    form = BenchmarkForm(request.POST, request.FILES, stored=stored, initial=_settings_of(stored))
    form.full_clean()  # Before the lock, since its file may be large.
    with transaction.atomic():
        versions.lock(stored.pk)
        stored = _managed(request, name)
        current = BenchmarkForm(request.POST, stored=stored, initial=_settings_of(stored))
        refused = editing.refuse_if_stale(request, current)
        if not refused and form.is_valid():
            newest = _facts_of_newest(stored)
            _save(stored, form, signed_in(request))
            messages.success(request, _what_was_saved(stored, newest, form))
            return redirect(stored if stored.is_managed_by(request.user) else "benchmarks")
    shown = refused or form
    if "file" in request.FILES:
        shown.note_lost_file(str(request.FILES["file"]))
    return _manage_page(request, stored, shown, status=409 if refused else 200)


def _what_was_saved(stored: StoredBenchmark, before: seen.Facts, form: BenchmarkForm) -> str:
    if _facts_of_newest(stored) != before:  # Not its number, which a corrected file keeps.
        return f"Saved, with version {stored.newest_version().number} of its problems."
    if form.cleaned_data["file"]:
        return "Saved. The file has the problems that it had, so there is no new version."
    return "Saved."


def _settings_of(stored: StoredBenchmark) -> dict[str, object]:
    newest = stored.newest_version()
    return {
        **{field: getattr(stored, field) for field in ("title", "about", "is_public")},
        "file": newest.digest,  # Never shown. It tells a stale form that the file was replaced.
        "hides_tests": newest.hides_tests,
        "members": " ".join(stored.members.order_by("username").values_list("username", flat=True)),
        "owner": str(stored.owner),
    }


def _manage_page(
    request: HttpRequest, stored: StoredBenchmark, form: BenchmarkForm, status: int = 200
) -> HttpResponse:
    history = list(stored.versions.defer(*Version.LARGE).order_by("-number"))
    context = {
        "stored": stored,
        "form": form,
        "seen": editing.seal_of(form),
        "seen_version": seen.seal(_facts_of_newest(stored)),
        "history": history,
        "newest": history[0],
        "sound": history[0].problem_count - len(history[0].faults),
        "benchmark": registry.find(stored.name),
    }
    return render(request, "benchmarks/manage.html", context, status=status)


def _facts_of_newest(stored: StoredBenchmark) -> dict[str, object]:
    newest = stored.newest_version()
    return {"the newest version": [newest.pk, newest.digest, newest.hides_tests]}


@transaction.atomic
def _save(stored: StoredBenchmark, form: BenchmarkForm, editor: User) -> None:
    given = form.cleaned_data
    members, new_owner = given["members"], given.get("owner")
    if new_owner and new_owner != stored.owner:
        members, stored.owner = [*members, stored.owner], new_owner
        notices.tell(new_owner, f"You now own the benchmark {stored}.", stored.get_absolute_url())
    stored.title, stored.about = given["title"], given["about"]
    stored.is_public = given["is_public"]
    stored.save()
    stored.members.set(members)
    if given["file"] or "hides_tests" in form.changed_data:
        settings, rows = given["file"] or _file_of(stored.versions.latest("number"))
        added = versions.add(stored, rows, hides_tests=given["hides_tests"], settings=settings)
        if added and added.state == Version.State.UNAPPROVED:
            approval.ask(added, editor)


@never_cache
def status(request: HttpRequest, name: str) -> HttpResponse:
    waiting = _managed(request, name).versions.filter(state=Version.State.WAITING)
    if (newest := waiting.only("last_fault", "benchmark").first()) is None:
        return finished()
    return render(request, "benchmarks/checking.html", {"newest": newest})


@require_POST
@transaction.atomic
def use_sound(request: HttpRequest, name: str, number: int) -> HttpResponse:
    stored = _managed(request, name)
    versions.lock(stored.pk)
    if change := seen.what_changed(request, _facts_of_newest(stored)):
        messages.warning(request, change)
    elif not versions.use_sound_problems(stored, number):
        messages.warning(request, "That version has changed since you opened this page.")
    return redirect(stored)


@require_POST
def check_again(request: HttpRequest, name: str, number: int) -> HttpResponse:
    versions.check_again(stored := _managed(request, name), number)
    return redirect(stored)


@users_post
@transaction.atomic
def decide_packages(request: HttpRequest, name: str, number: int) -> HttpResponse:
    if not request.user.is_staff:
        raise PermissionDenied
    stored = _managed(request, name)
    if "seen" not in request.POST or request.POST.get("decision") not in ("approve", "decline"):
        raise BadRequest
    versions.lock(stored.pk)
    approve = request.POST["decision"] == "approve"
    if change := seen.what_changed(request, _facts_of_newest(stored)):
        messages.warning(request, change)
    elif not approval.decide(stored, number, signed_in(request), approve=approve):
        messages.warning(request, "Its packages have already been decided on.")
    return redirect(stored)


def download_problems(request: HttpRequest, name: str, number: int) -> HttpResponse:
    stored = _managed(request, name)
    version = get_object_or_404(stored.versions, number=number)
    if stored.newest_version().hides_tests or version.hides_tests:
        raise Http404
    lines = as_lines(*_file_of(version))
    return HttpResponse(lines, "application/jsonl", headers=attachment(f"{name}-{number}", "jsonl"))


@acts_on("benchmark", then="benchmarks")
def delete(request: HttpRequest, name: str) -> HttpResponse:
    stored, change = _managed(request, name), ""
    if request.method == "POST":
        with transaction.atomic():
            versions.lock(stored.pk)
            change = seen.what_changed(request, _facts_for_deleting(stored))
            if not change:
                stored.delete()
                messages.success(request, f"{stored} was deleted.")
                return redirect("benchmarks")
        messages.warning(request, change)
    context = {
        "stored": stored,
        "submission_count": Submission.objects.filter(benchmark=name).count(),
        "seen": seen.seal(_facts_for_deleting(stored)),
    }
    return render(request, "benchmarks/delete.html", context, status=409 if change else 200)


def _facts_for_deleting(stored: StoredBenchmark) -> dict[str, object]:
    count = Submission.objects.filter(benchmark=stored.name).count()
    return {"the benchmark": stored.pk, "the number of its submissions": count}


def _file_of(version: Version) -> tuple[TeamSettings, list[Row]]:
    return version.team_settings, list(map(as_written, version.rows))


def _managed(request: HttpRequest, name: str) -> StoredBenchmark:
    of_teams = StoredBenchmark.objects.open_to(request.user).exclude(owner=None)
    stored = get_object_or_404(of_teams, name=name)
    lookups.require_manager(request, stored)
    return stored
