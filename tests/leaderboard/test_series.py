import csv

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evaluator.benchmarks import HUMANEVAL
from leaderboard.accounts import tokens
from leaderboard.submissions import managing
from leaderboard.submissions.models import Series, Submission, Upload
from tests.leaderboard.conftest import client_of, scored, solving
from tests.support.files import answers, jsonl
from tests.support.page_forms import open_form

SAMPLES = jsonl(answers({53}, [53]))


def series_of(owner, counts, **fields):
    for step, count in counts.items():
        last = scored(f"At {step}", solving(count), owner=owner, series="Run", step=step, **fields)
    return last.series


def send(client, files, **fields):
    sent = [SimpleUploadedFile(name, content) for name, content in files.items()]
    typed = {"series": "Run", "visibility": "private", "files": sent, **fields}
    return client.post("/series/new/", typed, follow=True)


def changes(client, series):
    rows = client.get(f"/api/v1/series/{series.key}").json()["checkpoints"]
    return {row["step"]: row["change"] and row["change"]["direction"] for row in rows}


def test_a_change_that_would_pass_alone_is_noise_among_many(client, owner):
    series = series_of(owner, {1: 50, 2: 56}, visibility="link")
    assert changes(client, series) == {1: None, 2: "better"}
    series_of(owner, {3: 57, 4: 56, 5: 55}, visibility="link")
    assert set(changes(client, series).values()) == {None, "noise"}


def test_a_slow_climb_shows_from_first_to_last(client, owner):
    series = series_of(owner, {step: 50 + 4 * step for step in range(5)}, visibility="link")
    text = client.get(series.get_absolute_url()).text
    assert "Training helped: from 30.5% at step 0 to 40.2% at step 4." in text
    assert "Step 0 to 4: 16 gained, 0 lost" in text


def test_the_newest_file_stands_for_a_step_and_a_partial_one_is_named(client, owner):
    series_of(owner, {1: 50, 2: 10}, visibility="link")
    series = series_of(owner, {2: 50}, visibility="link")
    scored("Partial", [1, 1], owner=owner, series="Run", step=3, visibility="link")
    assert changes(client, series) == {1: None, 2: "noise"}
    text = client.get(series.get_absolute_url()).text
    assert "Step 3</a> is left out" in text
    assert "Only the newest file at each step counts" in text
    assert client.get(f"/api/v1/series/{series.key}").json()["left_out"] == [3]


def test_a_visitor_sees_no_private_checkpoint_and_no_way_to_the_others(client, owner):
    series_of(owner, {1: 50}, visibility="private")
    series = series_of(owner, {2: 60}, visibility="link")
    assert changes(client, series) == {2: None}
    shared = series.submissions.get(step=2)
    for address in (shared.get_absolute_url(), f"/api/v1/submissions/{shared.key}"):
        assert series.key not in client.get(address).text


def test_equal_files_at_two_steps_are_two_checkpoints_however_often_they_are_sent(owner, work):
    for _ in range(2):
        send(client_of(owner), {"step-1.jsonl": SAMPLES, "step-2.jsonl": SAMPLES})
        work()
    found = Submission.objects.order_by("step").values_list("model__name", "visibility")
    assert list(found) == [("Run step 1", "private"), ("Run step 2", "private")]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.jsonl": SAMPLES, "b.jsonl": SAMPLES}, "do not show a whole step"),
        ({"step-1.jsonl": SAMPLES, "step-2.jsonl": b""}, "step-2.jsonl is empty"),
        ({f"step-{step}.jsonl": SAMPLES for step in range(51)}, "at most 50 files"),
    ],
)
def test_a_faulty_upload_stores_nothing(owner, files, cause):
    assert cause in send(client_of(owner), files).text
    assert not Upload.objects.exists()
    assert not Series.objects.exists()


def test_a_file_that_is_rejected_is_named_on_the_page(owner, work):
    page = send(browser := client_of(owner), {"step-1.jsonl": b"{oops"})
    work()
    assert "step-1.jsonl</a> was not accepted" in browser.get(page.request["PATH_INFO"]).text


def test_other_forms_refuse_a_second_file(owner):
    files = [SimpleUploadedFile(name, SAMPLES) for name in "ab"]
    assert "at most 1 file" in client_of(owner).post("/upload/", {"file": files}).text


def test_a_submission_joins_and_leaves_a_series_by_editing(client, owner):
    submission = scored("Mine", solving(5), owner=owner, visibility="private")
    form = open_form(client_of(owner), f"{submission.get_absolute_url()}edit/", "Save")
    assert "needs its step" in form.send(series="Run").text
    assert "step 7 of" in form.send(series="Run", step=7).text
    reply = client.patch(
        f"/api/v1/submissions/{submission.key}",
        {"series": "", "step": None},
        "application/json",
        headers={"Authorization": f"Bearer {tokens.issue(owner, 't')}"},
    )
    assert reply.json()["series"] is None


def test_a_series_and_a_comparison_export_for_a_paper(client, owner, monkeypatch):
    series = series_of(owner, {1: 50, 2: 70}, visibility="link")
    monkeypatch.delitem(vars(HUMANEVAL), "problems")  # As in a web process that has just started.
    keys = "&".join(f"s={each.key}" for each in series.submissions.all())
    for address in (f"{series.get_absolute_url()}?", f"/compare/?{keys}&"):
        for export in ("latex", "markdown", "svg", "csv"):
            response = client.get(f"{address}export={export}")
            assert response["Content-Disposition"].startswith("attachment")
            assert "3 s of CPU" in response.text


def test_an_export_has_the_pages_own_p_values_and_draws_the_curve(client, owner):
    series = series_of(owner, {1: 50, 2: 70, 3: 66}, visibility="link")
    shown = client.get(f"/api/v1/series/{series.key}").json()["checkpoints"][1:]
    table = client.get(f"{series.get_absolute_url()}?export=csv").text
    exported = [float(row["p_value"]) for row in list(csv.DictReader(table.splitlines()))[1:]]
    assert exported == [row["change"]["p_value"] for row in shown]
    assert "<polyline" in client.get(f"{series.get_absolute_url()}?export=svg").text


def test_a_series_is_shared_and_made_private_again_as_one(client, owner):
    address = series_of(owner, {1: 50, 2: 70}, visibility="private").get_absolute_url()
    assert "Anyone with the link" in open_form(client_of(owner), address, "Share by").send().text
    assert client.get(address).status_code == 200
    assert "It is private" in open_form(client_of(owner), address, "Make private").send().text
    assert client.get(address).status_code == 404


def test_a_deleted_series_link_does_not_open_a_later_one_of_its_name(client, owner):
    first = series_of(owner, {1: 50}, visibility="link")
    managing.delete_series(first)
    series_of(owner, {1: 60}, visibility="link")
    assert client.get(first.get_absolute_url()).status_code == 404
