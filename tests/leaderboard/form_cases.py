"""Every form of the site: how to reach it, what to type, and how its page may go stale."""

from collections.abc import Callable
from dataclasses import dataclass, field

from django.test import Client

from evaluator.benchmarks.team_settings import TeamSettings
from leaderboard.accounts import login_links, tokens
from leaderboard.accounts.models import User
from leaderboard.benchmarks import checking, versions
from leaderboard.benchmarks.models import StoredBenchmark
from leaderboard.catalogue import snapshot
from leaderboard.judging import stopping
from leaderboard.runs import control, offers
from leaderboard.submissions import deleting, drafts, managing
from leaderboard.submissions.forms import details_of
from leaderboard.submissions.models import Submission
from leaderboard.submissions.reading import read_draft
from tests.leaderboard.conftest import draft_of, started_run, submit
from tests.support.files import answers, jsonl, team_problems
from tests.support.page_forms import open_form

PASSWORD = "a long and odd phrase"
NEW_PASSWORD = "another phrase, as odd"
SAMPLES = answers({53}, [53])


class Scene:
    """One logged-in user, and the subject of their form. Each method gives a page's address."""

    def __init__(self, work, pool):
        self._work, self._pool = work, pool
        self.user = User.objects.create_user(
            "ada", "ada@example.org", PASSWORD, is_staff=True, may_add_benchmarks=True
        )
        self.client = Client(enforce_csrf_checks=True)
        self.client.force_login(self.user)
        self.subject = None

    def logged_out(self, address):
        self.client.logout()
        return address

    def mailed_link(self):
        self.user.refresh_from_db()
        return self.logged_out(login_links.login_path(self.user))

    def with_token(self):
        tokens.issue(self.user, "nightly")
        self.subject = self.user.tokens.get()
        return "/accounts/"

    def draft(self, content):
        self.subject = draft_of(content, self.user)
        read_draft(self.subject.pk)
        return self.subject.get_absolute_url()

    def queued(self, **fields):
        self.subject = submit(SAMPLES, self.user, **fields)
        return self.subject.get_absolute_url()

    def in_review(self):
        address = self.queued(visibility="review")
        self._work()
        self.subject.refresh_from_db()
        return address

    def series(self):
        self.queued(series="Run", step=1, visibility="private")
        return self.subject.series.get_absolute_url()

    def checkpoints(self):
        form = open_form(self.client, "/series/new/", "Upload")
        return form.send(series="Run", files=jsonl(SAMPLES)).request["PATH_INFO"]

    def cancelled(self):
        address = self.queued()
        stopping.cancel(self.subject, self.user)
        return address

    def judged(self, **fields):
        address = self.queued(**fields)
        self._work()
        return address

    def from_snapshot(self):
        snapshot.load()
        self.subject = Submission.objects.filter(source="gpt-4o").get()
        return self.subject.get_absolute_url()

    def benchmark(self, rows=None):
        self.subject = StoredBenchmark.objects.create(name="team", title="Team", owner=self.user)
        self.add_version(rows or team_problems())
        return self.subject.get_absolute_url()

    def faulty_benchmark(self):
        first, *others = team_problems()
        return self.benchmark([first | {"canonical_solution": "    pass"}, *others])

    def unchecked_benchmark(self):
        address = self.benchmark()
        self.subject.versions.update(state="failed", error="The disk is full.")
        return address

    def benchmark_with_a_package(self):
        address = self.benchmark()
        settings = TeamSettings(packages=("pandas",))
        versions.add(self.subject, team_problems(), hides_tests=False, settings=settings)
        return address

    def add_version(self, rows):
        checking.check(versions.add(self.subject, rows, hides_tests=False).pk, self._pool)

    def estimate(self):
        offers.offer(["openai"])
        return "/runs/new/estimate/?provider=openai&model=m&benchmarks=humaneval&visibility=link"

    def trial_estimate(self):
        offers.offer(["openai"])
        return "/trials/new/estimate/?models=openai/m+openai/n&benchmark=humaneval"

    def run(self):
        self.subject = started_run(self.user)
        return self.subject.get_absolute_url()

    def stopped_run(self):
        address = self.run()
        self.subject.parts.get().replies.create(
            task_id="HumanEval/0", number=0, text="", usage={}, max_tokens=9
        )
        control.cancel(self.subject)
        return address

    def outside_team(self):
        self.benchmark()
        self.subject.owner = User.objects.create_user("lead")
        self.subject.save()
        self.user.is_staff = False
        self.user.save()
        self.subject = submit([{"task_id": "team/slug", "completion": ""}], self.user, "M", "team")
        return self.subject.get_absolute_url()

    def members_row(self):
        self.benchmark()
        User.objects.update(is_staff=False)
        rows = [{"task_id": "team/slug", "completion": ""}]
        self.subject = submit(rows, User.objects.create_user("former"), "M", "team")
        return self.subject.get_absolute_url()


def delete_subject(scene):
    remove = {"submission": lambda own: deleting.delete(own, own.owner), "upload": drafts.discard}
    remove.get(scene.subject._meta.model_name, type(scene.subject).delete)(scene.subject)


def add_checkpoint(scene):
    submit(SAMPLES, scene.user, series="Run", step=2)


def end_session(scene):
    scene.client.session.delete()


def change_password(scene):
    scene.user.set_password("changed in another tab")
    scene.user.save()


def take_the_name(scene):
    User.objects.create_user("Bob")


def take_the_benchmarks_name(scene):
    StoredBenchmark.objects.create(name="team", title="Theirs", owner=User.objects.create_user("b"))


def edit_elsewhere(scene):
    scene.subject.refresh_from_db()
    managing.edit(scene.subject, details_of(scene.subject) | {"notes": "Changed"}, scene.user)


def make_private(scene):
    scene.subject.refresh_from_db()
    managing.edit(scene.subject, details_of(scene.subject) | {"visibility": "private"}, scene.user)


def add_a_member(scene):
    scene.subject.members.add(User.objects.create_user("bob"))


def add_a_version(scene):
    scene.add_version(team_problems()[1:])


def ask_for_another_package(scene):
    settings = TeamSettings(packages=("pandas", "other"))
    versions.add(scene.subject, team_problems(), hides_tests=False, settings=settings)


def submit_to_it(scene):
    submit([{"task_id": "team/slug", "completion": ""}], scene.user, "M", "team")


def remove_the_provider(scene):
    offers.offer([])


def take_the_permission(scene):
    User.objects.update(is_staff=False)


def cancel_the_run(scene):
    control.cancel(scene.subject)


def resume_with_another_cap(scene):
    control.resume(control.locked(scene.subject), cap=1, max_tokens=9000)
    control.cancel(scene.subject)


@dataclass(frozen=True)
class Case:
    template: str
    # The name of the address that it posts to. Blank if that is its own page.
    target: str
    button: str
    address: Callable[[Scene], str]
    # Each is something that happens in another tab. After it, the form must change nothing.
    stale_after: tuple[Callable[[Scene], None], ...]
    typed: dict = field(default_factory=dict)


_GONE = (delete_subject, end_session)
_TWO_COLUMNS = jsonl([{"task_id": 53, "a": "    return x + y", "b": "    return x - y"}])
_X_IDS = jsonl([{"task_id": "Go/53", "generation": "    return x + y\n}"}])

CASES = {
    "sign up": Case(
        "account/signup.html",
        "",
        "Sign up",
        lambda scene: scene.logged_out("/accounts/signup/"),
        (take_the_name,),
        {"username": "bob", "password1": PASSWORD, "password2": PASSWORD},
    ),
    "log in": Case(
        "account/login.html",
        "",
        "Log in",
        lambda scene: scene.logged_out("/accounts/login/"),
        (change_password,),
        {"username": "ada", "password": PASSWORD},
    ),
    "log out": Case(
        "parts/site_header.html",
        "account_logout",
        "Log out",
        lambda scene: "/method/",
        (end_session,),
    ),
    "use a link": Case(
        "account/password_reset_from_key.html",
        "",
        "Set password",
        Scene.mailed_link,
        (change_password,),
        {"password1": NEW_PASSWORD, "password2": NEW_PASSWORD},
    ),
    "ask for a link": Case(
        "account/password_reset.html",
        "",
        "Send",
        lambda scene: scene.logged_out("/accounts/reset/"),
        (change_password,),
        {"email": "ada@example.org"},
    ),
    "make a token": Case(
        "accounts/account.html", "", "Make", Scene.with_token, (end_session,), {"name": "CI"}
    ),
    "revoke a token": Case("accounts/account.html", "revoke", "Revoke", Scene.with_token, _GONE),
    "upload": Case(
        "upload/choose.html",
        "upload",
        "Upload",
        lambda scene: "/upload/",
        (end_session,),
        {"file": jsonl(SAMPLES)},
    ),
    "upload checkpoints": Case(
        "series/new.html",
        "",
        "Upload, and check",
        lambda scene: "/series/new/",
        (end_session,),
        {"series": "Run", "files": jsonl(SAMPLES)},
    ),
    "confirm the steps": Case(
        "series/steps.html", "", "Judge them", lambda scene: scene.checkpoints(), (end_session,)
    ),
    "share a series": Case(
        "series/page.html",
        "share-series",
        "Share by link",
        lambda scene: scene.series(),
        (*_GONE, add_checkpoint),
    ),
    "delete a series": Case(
        "series/delete.html",
        "",
        "Delete",
        lambda scene: f"{scene.series()}delete/",
        (*_GONE, add_checkpoint),
    ),
    "try the example": Case(
        "upload/choose.html", "try-example", "Try it", lambda scene: "/upload/", (end_session,)
    ),
    "confirm": Case(
        "upload/confirm.html",
        "",
        "Judge it",
        lambda scene: scene.draft(jsonl(SAMPLES)),
        _GONE,
        {"model_name": "Mine", "visibility": "listed"},
    ),
    "discard": Case(
        "upload/confirm.html",
        "discard-draft",
        "Discard",
        lambda scene: scene.draft(jsonl(SAMPLES)),
        _GONE,
    ),
    "choose a column": Case(
        "upload/question.html",
        "choose-field",
        "Read it again",
        lambda scene: scene.draft(_TWO_COLUMNS),
        _GONE,
        {"field": "a"},
    ),
    "choose a benchmark": Case(
        "upload/question.html",
        "choose-field",
        "Read it again",
        lambda scene: scene.draft(_X_IDS),
        _GONE,
        {"benchmark": "humaneval-x-go"},
    ),
    "remove a rejected file": Case(
        "upload/unusable.html", "discard-draft", "Remove", lambda scene: scene.draft(b"?"), _GONE
    ),
    "remove the rejected files": Case(
        "submission/own.html",
        "discard-rejected",
        "Remove",
        lambda scene: scene.draft(b"?") and "/submissions/",
        (end_session,),
    ),
    "take a row off one's board": Case(
        "submission/detail.html", "withdraw", "Take it off", Scene.members_row, (delete_subject,)
    ),
    "edit": Case(
        "submission/edit.html",
        "",
        "Save",
        lambda scene: scene.queued() + "edit/",
        (*_GONE, edit_elsewhere, make_private),
        {"notes": "Mine"},
    ),
    "withdraw": Case(
        "submission/controls.html", "withdraw", "Withdraw", Scene.queued, (*_GONE, make_private)
    ),
    "withdraw from outside a team": Case(
        "submission/outside_team.html", "withdraw", "Withdraw", Scene.outside_team, _GONE
    ),
    "cancel": Case("submission/controls.html", "cancel", "Cancel", Scene.queued, _GONE),
    "go on": Case("submission/stopped.html", "retry", "Go on", Scene.cancelled, _GONE),
    "rejudge": Case("submission/controls.html", "rejudge", "Rejudge", Scene.judged, _GONE),
    "rejudge everything": Case(
        "staff/rejudging.html",
        "rejudge-all",
        "Rejudge everything",
        lambda scene: scene.judged() and "/staff/",
        _GONE,
    ),
    "review": Case(
        "submission/review.html",
        "review",
        "List it",
        lambda scene: scene.in_review(),
        (*_GONE, edit_elsewhere, make_private),
    ),
    "delete": Case(
        "submission/delete.html", "", "Delete it", lambda scene: scene.queued() + "delete/", _GONE
    ),
    "report": Case(
        "submission/answer.html",
        "",
        "Send the report",
        lambda scene: scene.judged() + "answers/HumanEval/53",
        _GONE,
        {"reason": "wrong"},
    ),
    "fetch": Case("submission/detail.html", "fetch", "Fetch", Scene.from_snapshot, _GONE),
    "fetch for a sample": Case(
        "parts/no_code.html",
        "fetch",
        "Fetch",
        lambda scene: scene.from_snapshot() + "answers/HumanEval/53",
        _GONE,
    ),
    "start a run": Case(
        "runs/estimate.html",
        "",
        "Start the run",
        Scene.estimate,
        (end_session, remove_the_provider, take_the_permission),
    ),
    "start a trial": Case(
        "trials/estimate.html",
        "",
        "Start the trial",
        Scene.trial_estimate,
        (end_session, remove_the_provider, take_the_permission),
    ),
    "cancel a run": Case(
        "runs/detail.html", "cancel-run", "Cancel the run", Scene.run, (*_GONE, cancel_the_run)
    ),
    "resume a run": Case(
        "runs/stopped.html",
        "resume-run",
        "Resume",
        Scene.stopped_run,
        (*_GONE, resume_with_another_cap, remove_the_provider, take_the_permission),
    ),
    "judge a part of a run": Case(
        "runs/stopped.html",
        "judge-run",
        "Judge what it has",
        Scene.stopped_run,
        (*_GONE, resume_with_another_cap),
    ),
    "add a benchmark": Case(
        "benchmarks/add.html",
        "",
        "Check and add it",
        lambda scene: "/benchmarks/new/",
        (take_the_benchmarks_name, end_session),
        {"name": "team", "title": "Team", "file": jsonl(team_problems())},
    ),
    "manage a benchmark": Case(
        "benchmarks/manage.html",
        "",
        "Save",
        Scene.benchmark,
        (*_GONE, add_a_member, add_a_version),
        {"about": "Ours"},
    ),
    "use the sound problems": Case(
        "benchmarks/manage.html",
        "use-version",
        "Use the other",
        Scene.faulty_benchmark,
        (*_GONE, add_a_version),
    ),
    "check again": Case(
        "benchmarks/manage.html", "check-again", "Check it again", Scene.unchecked_benchmark, _GONE
    ),
    "approve packages": Case(
        "benchmarks/approval.html",
        "decide-packages",
        "Approve the packages",
        Scene.benchmark_with_a_package,
        (*_GONE, ask_for_another_package),
    ),
    "delete a benchmark": Case(
        "benchmarks/delete.html",
        "",
        "Delete",
        lambda scene: scene.benchmark() + "delete/",
        (*_GONE, submit_to_it),
    ),
}
