"""Every route, as each kind of visitor. A route that is not listed here fails the test."""

import copy
import re

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver

from leaderboard.accounts import tokens
from leaderboard.accounts.models import Token
from leaderboard.api.root import api
from leaderboard.benchmarks import versions
from leaderboard.benchmarks.models import StoredBenchmark
from leaderboard.runs.models import Trial
from leaderboard.submissions.models import Submission
from leaderboard.submissions.reading import read_draft
from tests.leaderboard.conftest import draft_of, scored, solving, started_run, submit
from tests.support.files import answers, jsonl
from tests.support.marks import tiers

SECRET = "Sekrit"
# The statuses for an anonymous visitor, another user, the owner and staff. L leads to log-in.
OPEN = "200 200 200 200"
USERS = "L 200 200 200"
STAFF = "L 403 403 200"
STAFF_ACT = "L 403 403 302"
OWNER_ACTS = "L 404 302 404"
# A pair is for a private submission, and for one that is shared in any way.
READ = ("404 404 200 200", OPEN)
MANAGE = ("404 404 200 200", "403 403 200 200")
ACT = ("404 404 302 302", "403 403 302 302")
# A user who cannot see it is led away as if it were gone. test_removing shows that it stays.
ASK_TO_DELETE = ("404 302 200 200", MANAGE[1])
CHANGE = ("404 302 302 302", ACT[1])

ROUTES = {
    "": {"GET": OPEN},
    "charts/": {"GET": OPEN},
    "measures/": {"GET": OPEN},
    "reported/": {"GET": OPEN},
    "models/<slug:slug>/": {"GET": OPEN},
    "models/<slug:slug>/badge.svg": {"GET": OPEN},
    "problems/": {"GET": OPEN},
    "problems/<path:task_id>": {"GET": OPEN},
    "overall/": {"GET": OPEN},
    "humaneval-x/": {"GET": OPEN},
    "diagrams/<path:task_id>": {"GET": "404 404 404 404"},
    "benchmarks/": {"GET": OPEN},
    "benchmarks/example.jsonl": {"GET": OPEN},
    "benchmarks/new/": {"GET": STAFF, "POST": STAFF},
    "benchmarks/<slug:name>/": {"GET": READ[0], "POST": READ[0]},
    "benchmarks/<slug:name>/status/": {"GET": READ[0]},
    "benchmarks/<slug:name>/delete/": {"GET": ASK_TO_DELETE[0], "POST": CHANGE[0]},
    "benchmarks/<slug:name>/<int:number>/use/": {"POST": ACT[0]},
    "benchmarks/<slug:name>/<int:number>/check/": {"POST": ACT[0]},
    "benchmarks/<slug:name>/<int:number>/packages/": {"POST": "L 403 403 400"},
    "benchmarks/<slug:name>/<int:number>.jsonl": {"GET": READ[0]},
    "method/": {"GET": OPEN},
    "compare/": {"GET": OPEN},
    "favicon.ico": {"GET": "302 302 302 302"},
    "healthz": {"GET": OPEN},
    "upload/": {"GET": OPEN, "POST": USERS},
    "upload/example/": {"POST": "L 302 302 302"},
    "upload/example.jsonl": {"GET": OPEN},
    "upload/prompts.jsonl": {"GET": OPEN},
    "upload/<slug:key>/": {"GET": "L 404 200 404", "POST": "L 404 200 404"},
    "upload/<slug:key>/field/": {"POST": OWNER_ACTS},
    "upload/<slug:key>/status/": {"GET": "L 404 205 404"},
    "upload/<slug:key>/discard/": {"POST": "L 302 302 302"},
    "upload/rejected/<int:newest_id>/discard/": {"POST": "L 302 302 302"},
    "runs/": {"GET": USERS},
    "trials/new/": {"GET": OPEN},
    "trials/new/estimate/": {"GET": STAFF, "POST": STAFF},
    "trials/<slug:key>/": {"GET": "L 404 200 200"},
    "trials/<slug:key>/progress/": {"GET": "L 404 200 200"},
    "trials/<slug:key>/report.html": {"GET": "L 404 302 302"},
    "runs/new/": {"GET": OPEN},
    "runs/new/estimate/": {"GET": STAFF, "POST": STAFF},
    "runs/<slug:key>/": {"GET": "L 404 200 200"},
    "runs/<slug:key>/progress/": {"GET": "L 404 200 200"},
    "runs/<slug:key>/cancel/": {"POST": "L 404 302 302"},
    "runs/<slug:key>/resume/": {"POST": "L 404 302 302"},
    "runs/<slug:key>/judge/": {"POST": "L 404 302 302"},
    "series/new/": {"GET": OPEN, "POST": USERS},
    "series/<slug:key>/": {"GET": READ},
    "series/<slug:key>/progress/": {"GET": ("404 404 205 205", "205 205 205 205")},
    "series/<slug:key>/steps/": {"GET": ("404 404 302 403", "403 403 302 403")},
    "series/<slug:key>/share/": {"POST": CHANGE},
    "series/<slug:key>/delete/": {"GET": ASK_TO_DELETE, "POST": CHANGE},
    "api/v1/series/<id>": {"GET": READ},
    "submissions/": {"GET": USERS},
    "submissions/<slug:key>/": {"GET": READ},
    "submissions/<slug:key>/progress/": {"GET": ("404 404 205 205", "205 205 205 205")},
    "submissions/<slug:key>/answers/<path:task_id>": {
        "GET": READ,
        "POST": ("404 404 200 200", USERS),
    },
    "submissions/<slug:key>/results.jsonl": {"GET": READ},
    "submissions/<slug:key>/badge.svg": {"GET": READ},
    "submissions/<slug:key>/edit/": {"GET": MANAGE, "POST": MANAGE},
    "submissions/<slug:key>/delete/": {"GET": ASK_TO_DELETE, "POST": CHANGE},
    "submissions/<slug:key>/withdraw/": {"POST": CHANGE},
    "submissions/<slug:key>/cancel/": {"POST": CHANGE},
    "submissions/<slug:key>/retry/": {"POST": CHANGE},
    "submissions/<slug:key>/review/": {"POST": "L 403 403 400"},
    "submissions/<slug:key>/rejudge/": {"POST": STAFF_ACT},
    "submissions/<slug:key>/fetch/": {"POST": ("404 404 403 403", "403 403 403 403")},
    "accounts/": {"GET": USERS, "POST": USERS},
    "accounts/email/": {"GET": USERS},
    "accounts/email/<str:key>/": {"GET": OPEN},
    "accounts/again/": {"GET": "L 403 403 403"},
    "accounts/inactive/": {"GET": OPEN},
    "accounts/password/": {"GET": "L 302 302 302"},
    "accounts/password/set/": {"GET": USERS},
    "accounts/reset/sent/": {"GET": OPEN},
    "accounts/reset/<slug:uidb36>/<slug:key>/": {"GET": OPEN},
    "accounts/tokens/<int:token_id>/revoke/": {"POST": "L 302 302 302"},
    "accounts/signup/": {"GET": "200 302 302 302"},
    "accounts/login/": {"GET": "200 302 302 302"},
    "accounts/reset/": {"GET": OPEN, "POST": OPEN},
    "accounts/logout/": {"POST": "302 302 302 302"},
    "accounts/link/<int:user_id>/<slug:token>/": {"GET": "403 403 403 403"},
    "staff/": {"GET": STAFF},
    "staff/rejudge/": {"POST": STAFF_ACT},
    "api/v1/": {"GET": "404 404 404 404"},
    "api/v1/docs": {"GET": OPEN},
    "api/v1/openapi.json": {"GET": OPEN},
    "api/v1/benchmarks": {"GET": OPEN},
    "api/v1/problems": {"GET": OPEN},
    "api/v1/problems/<path:task_id>": {"GET": OPEN},
    "api/v1/leaderboard": {"GET": OPEN},
    "api/v1/leaderboard/overall": {"GET": OPEN},
    "api/v1/leaderboard/humaneval-x": {"GET": OPEN},
    "api/v1/models": {"GET": OPEN},
    "api/v1/models/<slug>": {"GET": OPEN},
    "api/v1/compare": {"GET": READ},
    "api/v1/me": {"GET": "401 200 200 200"},
    "api/v1/providers": {"GET": "401 403 403 200"},
    "api/v1/runs": {"GET": "401 200 200 200", "POST": "401 422 422 422"},
    "api/v1/runs/estimate": {"POST": "401 422 422 422"},
    "api/v1/runs/<id>": {"GET": "401 404 200 200"},
    "api/v1/runs/<id>/cancel": {"POST": "401 404 200 200"},
    "api/v1/runs/<id>/resume": {"POST": "401 404 409 409"},
    "api/v1/runs/<id>/judge": {"POST": "401 404 409 409"},
    "api/v1/submissions": {"GET": "401 200 200 200", "POST": "401 422 422 422"},
    "api/v1/submissions/<id>": {
        "GET": READ,
        "PATCH": ("401 404 200 200", "401 403 200 200"),
        "DELETE": ("401 404 204 204", "401 403 204 204"),
    },
    "api/v1/submissions/<id>/cancel": {"POST": ("401 404 200 200", "401 403 200 200")},
    "api/v1/submissions/<id>/retry": {"POST": ("401 404 409 409", "401 403 409 409")},
    "api/v1/submissions/<id>/results": {"GET": READ},
}


def every_route(resolver=None, prefix=""):
    for entry in (resolver or get_resolver()).url_patterns:
        route = prefix + str(entry.pattern)
        yield from every_route(entry, route) if isinstance(entry, URLResolver) else [route]


def test_every_route_is_known():
    assert {each for each in every_route() if not each.startswith("admin/")} == ROUTES.keys()
    described = {
        (re.sub(r"\{.*?\}", "", path[1:]), method.upper())
        for path, methods in api.get_openapi_schema()["paths"].items()
        for method in methods
    }
    assert described <= {(re.sub("<.*?>", "", r), method) for r in ROUTES for method in ROUTES[r]}


@pytest.fixture
def visitors(owner, stranger, staff):
    """For each, a browser and a program."""
    found = [(Client(), Client())]
    for user in (stranger, owner, staff):
        browser = Client()
        browser.force_login(user)
        found.append(
            (browser, Client(headers={"Authorization": f"Bearer {tokens.issue(user, 't')}"}))
        )
    return found


def ask(client, method, url):
    """Whatever it changes is undone."""
    with transaction.atomic():
        response = client.generic(
            method, url, "{}" if method == "PATCH" else "", "application/json"
        )
        text = b"".join(response).decode()
        transaction.set_rollback(True)
    to_log_in = re.match("/(accounts|admin)/login/", response.get("Location", ""))
    return "L" if to_log_in else str(response.status_code), text, response


@pytest.mark.parametrize(
    "visibility", tiers(always="private", in_ci="link", in_verify="review listed")
)
def test_each_route_lets_in_only_whom_it_should(visitors, owner, work, visibility):
    public = scored("Public", solving(50))
    rows = [{"task_id": 0, "completion": f"    return {SECRET!r}"}]
    own = submit(rows, owner, SECRET, visibility=visibility, notes=SECRET, series=SECRET, step=1)
    work()
    draft = read_draft(draft_of(jsonl(answers({}, [1])), owner).pk)
    parts = {"slug": public.model.slug, "task_id": "HumanEval/0", "id": own.key, "token": "wrong"}
    parts |= {"user_id": owner.pk, "token_id": Token.objects.get(owner=owner).pk}
    team = StoredBenchmark.objects.create(name="team", title=SECRET, owner=owner)
    versions.add(team, [], hides_tests=False)
    parts |= {"name": "team", "number": 1, "uidb36": 1, "newest_id": draft.pk}

    run = started_run(owner, model=SECRET, visibility="private")
    trial = Trial.objects.create(owner=owner, benchmark_id="humaneval")
    trial.runs.add(run)

    wanted, found = {}, {}
    for route, methods in ROUTES.items():
        subject = draft if route.startswith("upload/") else run if "runs/" in route else own
        subject = trial if route.startswith("trials/") else subject
        parts["key"] = parts["id"] = (own.series if "series/" in route else subject).key
        url = "/" + re.sub(r"<(?:\w+:)?(\w+)>", lambda name: str(parts[name[1]]), route)
        url += f"?s={own.key}&s={public.key}" if "compare" in route else ""
        for method, statuses in methods.items():
            is_pair = isinstance(statuses, tuple)
            wanted[method, route] = statuses[visibility != "private"] if is_pair else statuses
            replies = []
            for clients in visitors:
                client = clients[route.startswith("api/")]
                cookies = copy.deepcopy(client.cookies)
                replies.append(ask(client, method, url))
                client.cookies = cookies
            found[method, route] = " ".join(status for status, _, _ in replies)
            assert all("private" in each["Cache-Control"] for _, _, each in replies), route
            names_it = is_pair or "compare" in route
            if visibility == "private" or (visibility != "listed" and not names_it):
                assert not any(SECRET in text for _, text, _ in replies[:2]), route
    assert found == wanted


def test_the_admin_is_for_staff_alone(visitors):
    routes = [each for each in every_route() if each.startswith("admin/")]
    assert len(routes) > 30
    for route in routes:
        url = "/" + re.sub(r"\(\?P<\w+>.*?\)|<.*?>", "1", route).replace("^", "").replace("$", "")
        for method in ("GET", "POST") if route != "admin/logout/" else ():
            assert [ask(browser, method, url)[0] for browser, _ in visitors[:3]] == ["L"] * 3, url


@pytest.mark.slow
@pytest.mark.parametrize("visibility", ["private", "link", "review"])
def test_work_that_is_not_listed_changes_no_public_byte(client, owner, visibility):
    """Not a count, a mean or a chart, whether it was never listed or was listed and then hidden."""
    one, other = scored("One", solving(50)), scored("Other", solving(90))
    pages = [
        "/",
        "/charts/",
        "/problems/",
        "/problems/HumanEval/99",
        "/compare/",
        "/?q=sekrit",
        "/measures/",
    ]
    pages += [one.model.get_absolute_url(), f"/compare/?s={one.key}&s={other.key}"]
    urls = pages + [f"{url}{'&' if '?' in url else '?'}format=csv" for url in pages]
    urls += [f"/api/v1/{each}" for each in ("leaderboard", "models", "problems")]

    def everything():
        return {url: client.get(url).text for url in urls}

    before = everything()
    hidden = [
        scored(name, solving(164), owner=owner, visibility=visibility) for name in (SECRET, "One")
    ]
    assert everything() == before
    Submission.objects.update(visibility="listed")
    assert SECRET in everything()["/problems/"]
    Submission.objects.filter(owner=owner).update(visibility=visibility)
    assert everything() == before
    slug = hidden[0].model.slug
    assert {
        client.get(url).status_code for url in (f"/models/{slug}/", f"/api/v1/models/{slug}")
    } == {404}
