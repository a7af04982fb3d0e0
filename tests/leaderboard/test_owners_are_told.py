"""Of what happens to their work while they are away."""

import pytest

from leaderboard.accounts import tokens
from leaderboard.benchmarks import checking, registry, versions
from leaderboard.maintenance import sweeper
from leaderboard.measures.models import Report
from tests.leaderboard.conftest import client_of, scored, submit, team_benchmark
from tests.support.files import team_problems, team_samples
from tests.support.page_forms import open_form


def told(user):
    return [notice.text for notice in user.notices.all()]


def by_api(user, submission, method, **changes):
    send = getattr(client_of(user), method)
    headers = {"Authorization": f"Bearer {tokens.issue(user, 't')}"}
    address = f"/api/v1/submissions/{submission.key}"
    assert send(address, changes, "application/json", headers=headers).status_code < 300


def by_form(user, address, button, **changes):
    assert open_form(client_of(user), address, button).send(**changes).status_code < 400


def in_admin(row):
    return f"/admin/{row._meta.app_label}/{row._meta.model_name}/{row.pk}/change/"


ROUTES = {
    "button": lambda user, own: client_of(user).post(own.get_absolute_url() + "withdraw/"),
    "edit page": lambda user, own: by_form(
        user, own.get_absolute_url() + "edit/", "Save", visibility="private"
    ),
    "API": lambda user, own: by_api(user, own, "patch", visibility="link"),
    "admin": lambda user, own: by_form(user, in_admin(own), "Save", visibility="link"),
}


@pytest.mark.parametrize("route", ROUTES)
def test_staff_take_it_down(owner, staff, route):
    for visibility in ("listed", "review"):
        ROUTES[route](staff, scored(visibility, [1], owner=owner, visibility=visibility))
    assert sorted(told(owner)) == [
        "Staff did not list your submission of review.",
        "Staff took your submission of listed off the leaderboard.",
    ]


def test_only_what_others_do_is_news(owner, staff):
    ROUTES["button"](owner, own := scored("Alpha", [1], owner=owner))
    assert told(owner) == []
    by_api(staff, own, "delete")
    assert told(owner) == ["Staff deleted your submission of Alpha."]


@pytest.mark.parametrize("route", ["list", "page"])
def test_a_report_is_upheld(owner, staff, route):
    own = scored("Alpha", [1], owner=owner)
    facts = {"benchmark_id": "humaneval", "number": 1, "reason": "unsafe", "reporter": staff}
    report = Report.objects.create(submission=own, sample=own.upload.samples.get(), **facts)
    for _ in range(2):
        if route == "page":
            by_form(staff, in_admin(report), "Save", status="upheld")
        else:
            ticked = {"action": "uphold", "_selected_action": report.pk}
            client_of(staff).post("/admin/measures/report/", ticked)
    assert told(owner) == [
        "Staff upheld a report on an answer in your submission of Alpha: “It is unsafe”."
    ]


@pytest.mark.slow
def test_a_new_version_makes_it_partial(owner, pool, work):
    *first, last = team_problems()
    benchmark = team_benchmark(owner, pool, rows=first)
    submit([row for row in team_samples() if row["task_id"] != last["task_id"]], owner, "A", "team")
    work(registry.everything().values())
    assert told(owner) == []
    checking.check(versions.add(benchmark, team_problems(), hides_tests=False).pk, pool)
    sweeper.sweep()
    work(registry.everything().values())
    [news] = told(owner)
    assert news.startswith("Your submission of A is now partial, and is not ranked. It lacks 1 of")
