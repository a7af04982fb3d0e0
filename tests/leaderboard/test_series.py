import csv
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evaluator.benchmarks import HUMANEVAL
from leaderboard.accounts import tokens
from leaderboard.judging import planning
from leaderboard.submissions import deleting, intake
from leaderboard.submissions.models import Series, Submission, Upload
from leaderboard.submissions.reading import read_draft
from tests.leaderboard.conftest import client_of, scored, solving
from tests.support.files import answers, jsonl
from tests.support.page_forms import open_form

SAMPLES = jsonl(answers({53}, [53]))


def series_of(owner, counts, **fields):
    for step, count in counts.items():
        last = scored(f"At {step}", solving(count), owner=owner, series="Run", step=step, **fields)
    return last.series


def send(client, files, *, confirms=True, **fields):
    sent = [SimpleUploadedFile(name, content) for name, content in files.items()]
    typed = {"series": "Run", "visibility": "private", "files": sent, **fields}
    page = client.post("/series/new/", typed, follow=True)
    if not confirms or not page.request["PATH_INFO"].endswith("/steps/"):
        return page
    return open_form(client, page.request["PATH_INFO"], "Judge them").send()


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
    text = client_of(owner).get(series.get_absolute_url()).text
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
    own_page = browser.get(Upload.objects.get().get_absolute_url()).text
    assert 'href="/series/new/?series=Run">Upload another file' in own_page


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
    deleting.delete_series(first, first.owner)
    series_of(owner, {1: 60}, visibility="link")
    assert client.get(first.get_absolute_url()).status_code == 404


def test_steps_are_shown_before_judging_and_can_be_corrected(owner, work):
    browser, names = client_of(owner), ["epoch2-step500", "epoch1-step900", "epoch2-step100"]
    page = send(browser, {f"{name}.jsonl": SAMPLES for name in names}, confirms=False)
    assert "only numbered in order" in page.text
    work()
    intake.submit_all_unattended()
    assert not Submission.objects.exists()
    series = Series.objects.get()
    assert "confirm the steps" in browser.get(series.get_absolute_url()).text
    form = open_form(browser, page.request["PATH_INFO"], "Judge them")
    keys = {name: Upload.objects.get(file_name=f"{name}.jsonl").key for name in names}
    assert [form.fields[key] for key in keys.values()] == ["3", "1", "2"]
    assert "has that step too" in form.send(**{keys[names[0]]: 1}).text
    form.send(**dict(zip(keys.values(), [1500, 900, 1100], strict=True)))
    found = series.submissions.order_by("step").values_list("step", "upload__file_name")
    assert [step for step, _ in found] == [900, 1100, 1500]
    assert [name for _, name in found] == [f"{name}.jsonl" for name in sorted(names)]


def test_make_private_covers_files_that_are_still_on_their_way(owner, work):
    browser = client_of(owner)
    send(browser, {"step-1.jsonl": SAMPLES, "step-2.jsonl": SAMPLES}, visibility="link")
    just_read = read_draft(Upload.objects.first().pk)
    open_form(browser, Series.objects.get().get_absolute_url(), "Make private").send()
    intake.submit_unattended(just_read)
    work()
    assert list(Submission.objects.values_list("visibility", flat=True)) == ["private"] * 2


def test_files_sent_again_as_private_are_private(owner, work):
    send(client_of(owner), {"step-1.jsonl": SAMPLES}, visibility="link", confirms=False)
    send(client_of(owner), {"step-1.jsonl": SAMPLES})
    work()
    assert Submission.objects.get().visibility == "private"


def test_a_visitor_is_not_shown_a_checkpoint_that_a_private_one_replaced(client, owner):
    series_of(owner, {1: 50, 2: 10}, visibility="link")
    replaced = Submission.objects.get(step=2)
    series = series_of(owner, {2: 60}, visibility="private")
    assert changes(client, series) == {1: None}
    assert replaced.key not in client.get(series.get_absolute_url()).text


def test_deleting_a_series_names_its_listed_checkpoints_first(owner):
    series = series_of(owner, {1: 50}, visibility="link")
    address = f"{series.get_absolute_url()}delete/"
    before_listing = open_form(client_of(owner), address, "Delete")
    Submission.objects.update(visibility="listed")
    assert "listed on the leaderboard" in client_of(owner).get(address).text
    assert "which of them are listed changed" in before_listing.send().text
    assert Submission.objects.exists()


def test_a_file_whose_step_is_unconfirmed_leads_to_its_series_steps(owner, work):
    browser = client_of(owner)
    steps = send(browser, {"a-1.jsonl": SAMPLES, "a-2.jsonl": SAMPLES}, confirms=False)
    work()
    page = browser.get(Upload.objects.first().get_absolute_url())
    assert page.url == steps.request["PATH_INFO"]
    assert steps["X-Robots-Tag"] == "noindex"


def test_a_corrected_file_ends_the_word_of_the_one_that_was_refused(owner, work):
    browser = client_of(owner)
    send(browser, {"step-1.jsonl": b"{oops", "step-2.jsonl": b"{nor this"})
    work()
    send(browser, {"mended-step-1.jsonl": SAMPLES})
    work()
    for address in (Series.objects.get().get_absolute_url(), "/submissions/"):
        text = browser.get(address).text
        assert ">step-1.jsonl</a> was not accepted" not in text
        assert ">step-2.jsonl</a> was not accepted" in text


def test_a_series_name_is_the_same_in_any_case(client, owner, work):
    send(client_of(owner), {"run-700.jsonl": SAMPLES}, series="Écart-a")
    for _ in range(2):
        sent = {"file": SimpleUploadedFile("b.jsonl", SAMPLES), "series": "écart-A", "step": 800}
        headers = {"Authorization": f"Bearer {tokens.issue(owner, 't')}"}
        client.post("/api/v1/submissions", sent, headers=headers)
    work()
    series = Series.objects.get()
    assert series.name == "Écart-a"
    assert sorted(series.submissions.values_list("step", flat=True)) == [700, 800]


def test_the_page_counts_only_checkpoints_that_lack_the_score_that_it_shows(owner):
    series = series_of(owner, {1: 50, 2: 70})
    for submission in series.submissions.all():
        planned = planning.evaluations_for(submission, 164)
        planning.queue([one for one in planned if one.benchmark_id == "humaneval-plus"])
    browser, address = client_of(owner), series.get_absolute_url()
    assert "Those on HumanEval+ are still being judged" in browser.get(address).text
    assert "Judging 2 checkpoints" in browser.get(f"{address}?benchmark=humaneval-plus").text


@pytest.mark.parametrize("export", ["latex", "markdown", "csv", "svg"])
def test_an_export_names_the_steps_that_it_lacks(owner, work, export):
    series = series_of(owner, {1: 50, 2: 70})
    scored("Partial", [1, 1], owner=owner, series="Run", step=3)
    send(browser := client_of(owner), {"step-4.jsonl": b"{oops"})
    text = browser.get(f"{series.get_absolute_url()}?export={export}").text
    assert "step 3 and step 4." in " ".join(re.sub("<.*?>", " ", text).split())
