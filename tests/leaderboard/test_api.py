import json
from dataclasses import replace
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from leaderboard.accounts import tokens
from leaderboard.catalogue import reported
from leaderboard.configuration.allowances import quotas
from leaderboard.serving import tasks
from leaderboard.submissions import intake
from leaderboard.submissions.models import Upload
from tests.leaderboard.conftest import scored, solving
from tests.support.files import answers, jsonl

URL = "/api/v1/submissions"


@pytest.fixture
def api(owner):
    headers = {"Authorization": f"Bearer {tokens.issue(owner, 'tests')}"}
    return Client(enforce_csrf_checks=True, headers=headers)


def post(api, rows, **fields):
    return api.post(URL, {"file": SimpleUploadedFile("run.jsonl", jsonl(rows)), **fields})


def read_all():
    for upload in Upload.objects.all():
        tasks.read_upload(upload.pk)


def test_the_leaderboard_comes_in_pages(client):
    for solved in range(5):
        scored(f"Model {solved}", solving(41 * solved))
    first = client.get("/api/v1/leaderboard?benchmark=humaneval&page_size=3").json()
    second = client.get(first["next"]).json()
    assert (first["count"], second["next"]) == (5, None)
    assert [
        (row["rank"], row["model"], row["provenance"], row["pass_at_k"])
        for row in first["rows"] + second["rows"]
    ] == [(5 - n, f"Model {n}", "run_here", {"1": n / 4}) for n in (4, 3, 2, 1, 0)]


def test_reported_scores_come_only_when_asked_for_and_have_no_rank(client):
    reported.load()
    assert client.get("/api/v1/leaderboard").json()["rows"] == []
    rows = client.get("/api/v1/leaderboard?provenance=reported").json()["rows"]
    assert {(row["rank"], row["provenance"]) for row in rows} == {(None, "reported")}


def test_models_problems_and_comparisons(client):
    one, other = scored("One", solving(100)), scored("Other", solving(89))
    [score] = client.get(f"/api/v1/models/{one.model.slug}").json()["scores"]
    assert score["verdicts"] == {"passed": 100, "wrong_answer": 64}
    problem = client.get("/api/v1/problems/HumanEval/95").json()
    assert (problem["entry_point"], problem["pass_rate"]) == ("check_dict_case", 0.5)
    [pair] = client.get("/api/v1/compare", {"s": [other.key, one.key]}).json()["pairs"]
    assert (pair["first"], pair["p_value"], len(pair["only_first"])) == (one.key, 2**-10, 11)


def test_from_a_file_to_its_results(api, work):
    rows = [row | {"model": "found-7b", "temperature": 0.8} for row in answers({0}, [0, 1]) * 3]
    sent = post(api, rows)
    url = f"{URL}/{sent.json()['id']}"
    assert (sent.status_code, api.get(url).json()["status"]) == (202, "reading")
    read_all()
    status = api.get(url).json()
    assert [status[name] for name in ("status", "model", "temperature", "visibility")] == [
        "waiting",
        "found-7b",
        0.8,
        "private",
    ]
    assert api.get(f"{url}/results").status_code == 409
    work()
    assert api.get(f"{url}?k=3").json()["scores"][0]["pass_at_k"] == {"1": 0.5, "3": 0.5}
    results = json.loads(api.get(f"{url}/results?page=2&page_size=4").getvalue())
    assert (results["count"], [row["passed"] for row in results["rows"]]) == (6, [True, False])
    again = post(api, rows)
    assert (again.status_code, again.json()["id"]) == (200, status["id"])

    changed = api.patch(url, {"notes": "\ud800 new"}, "application/json").json()
    assert (changed["model"], changed["notes"][-3:], changed["temperature"]) == (
        "found-7b",
        "new",
        0.8,
    )
    assert (api.delete(url).status_code, api.get(url).status_code) == (204, 404)


def test_the_api_cannot_skip_review_or_a_quota(api, settings):
    settings.REVIEW = True
    settings.QUOTAS = replace(quotas(by_default=True), daily_submissions=1)
    keys = [post(api, answers({}, [n]), visibility="listed").json()["id"] for n in (0, 1)]
    read_all()
    first, second = (api.get(f"{URL}/{key}").json() for key in keys)
    assert (first["visibility"], second["status"]) == ("review", "over_quota")
    assert "1 submission that 24 hours allow" in second["errors"][0]
    refused = post(api, answers({}, [2]))
    assert (refused.status_code, refused.has_header("Retry-After")) == (429, True)


def test_a_cookie_changes_nothing(client, owner):
    key = scored("Mine", solving(1), owner=owner).key
    client.force_login(owner)
    responses = post(client, answers({}, [0])), client.delete(f"{URL}/{key}")
    assert [each.status_code for each in responses] == [401, 401]


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "field"),
    [
        ("GET", "nothing", "", 404, None),
        ("GET", "models/nothing", "", 404, None),
        ("PUT", "leaderboard", "", 405, None),
        ("GET", "leaderboard?k=0", "", 422, "k"),
        ("GET", "leaderboard?q=%00", "", 400, None),
        ("GET", "problems?benchmark=other", "", 422, "benchmark"),
        ("GET", "compare?s=a", "", 422, "s"),
        ("POST", "submissions", "{}", 422, "file"),
        ("PATCH", "submissions/KEY", "{", 400, None),
        ("PATCH", "submissions/KEY", '{"model": ""}', 422, "model"),
        ("PATCH", "submissions/KEY", '{"owner": 1}', 422, "owner"),
        ("PATCH", "submissions/KEY", '{"temperature": NaN}', 422, "temperature"),
        pytest.param("PATCH", "submissions/KEY", " " * 2**21, 413, None, id="large"),
        ("POST", "submissions/KEY/cancel", "", 409, None),
    ],
)
def test_every_error_has_one_shape(api, owner, method, path, body, status, field):
    path = path.replace("KEY", scored("Mine", solving(1), owner=owner).key)
    response = api.generic(method, f"/api/v1/{path}", body, "application/json")
    error = response.json()["error"]
    assert (response.status_code, error.keys()) == (status, {"code", "message", "fields"})
    assert list(error["fields"]) == ([field] if field else [])


def test_a_file_that_its_own_copy_overtakes_is_kept_once(owner):
    content, overtook = jsonl(answers({0}, [0])), []

    def receive(file):
        file.name = "run.jsonl"
        return intake.receive(file, owner, "", "", {"model_name": "Twice"})

    class Slow(BytesIO):
        def read(self, size):
            if not overtook:
                overtook.append(receive(BytesIO(content)))
            return super().read(size)

    assert [receive(Slow(content))] == overtook == list(Upload.objects.all())


def test_a_file_of_several_models_is_answered_with_a_question(api):
    rows = [row | {"model": "small"} for row in answers({0}, [0, 1, 2])]
    rows += [row | {"model": "large"} for row in answers({0, 1}, [0, 1, 2])]
    asked, answered = (
        post(api, rows, **fields).json()["id"] for fields in ({}, {"select": "large"})
    )
    read_all()
    status = api.get(f"{URL}/{asked}").json()
    assert (status["status"], status["question"]["option"]) == ("rejected", "select")
    assert [each["value"] for each in status["question"]["choices"]] == ["small", "large", "all"]
    status = api.get(f"{URL}/{answered}").json()
    assert (status["model"], status["read_as"].endswith('taking "large"')) == ("large", True)
