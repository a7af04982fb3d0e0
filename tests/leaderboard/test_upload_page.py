import json
import re

from django.core.files.uploadedfile import SimpleUploadedFile

from evaluator.benchmarks import HUMANEVAL
from evaluator.files.limits import FileLimits
from leaderboard.catalogue import snapshot
from leaderboard.catalogue.entries import TEMPLATE, entries
from leaderboard.serving import tasks
from leaderboard.submissions.models import Model, Submission, Upload
from leaderboard.submissions.reading import read_draft
from tests.leaderboard.conftest import draft_of
from tests.support.files import PROJECT, answers, jsonl

GOOD = jsonl(answers({0}, [0]))


def send(client, content=GOOD):
    response = client.post("/upload/", {"file": SimpleUploadedFile("samples.jsonl", content)})
    for upload in Upload.objects.all():
        tasks.read_upload(upload.pk)
    return response


def confirm(client, url, **fields):
    return client.post(url, {"model_name": "Mine", "visibility": "listed", **fields})


def test_uploading_needs_an_account(client):
    assert send(client).url.startswith("/accounts/login/")
    assert not Upload.objects.exists()


def test_the_file_is_described_before_it_is_confirmed(client, owner):
    client.force_login(owner)
    url = send(client).url
    assert "1 of 164" in client.get(url).text
    assert not Submission.objects.exists()
    confirm(client, url, model_name=" My\u200b \n model ", temperature="0.2")
    submission = Submission.objects.get()
    assert (submission.model.name, submission.temperature, submission.owner) == (
        "My model",
        0.2,
        owner,
    )


def test_a_bad_file_gets_its_line_and_the_remedy(client, owner):
    client.force_login(owner)
    page = client.get(send(client, GOOD + b'{"task_id": "HumanEval/999", "completion": ""}').url)
    assert "Line 2: unknown task_id" in page.text
    assert "HumanEval/0 to HumanEval/163" in page.text


def test_a_mistake_in_the_form_keeps_the_file(client, owner):
    client.force_login(owner)
    url = send(client).url
    assert confirm(client, url, temperature="nan").context["form"].errors.keys() == {"temperature"}
    assert confirm(client, url).status_code == 302


def test_a_draft_is_its_owners_alone(client, owner, stranger):
    client.force_login(owner)
    url = send(client).url
    client.force_login(stranger)
    responses = client.get(url), confirm(client, url), client.post(url + "discard/")
    assert [each.status_code for each in responses] == [404, 404, 302]
    assert Upload.objects.get().state == "ready"


def test_an_upload_never_changes_an_existing_model(client, owner, stranger):
    for user, organisation in ((owner, "A"), (stranger, "B"), (owner, "C"), (owner, "")):
        client.force_login(user)
        confirm(
            client,
            send(client, GOOD + b" " * Upload.objects.count()).url,
            organisation=organisation,
        )
    assert [each.model.organisation for each in Submission.objects.order_by("pk")] == list("ABCA")


def test_the_sites_own_model_is_used_only_if_the_organisation_agrees(client, owner):
    official = Model.objects.create(slug="official", name="Official", organisation="Maker")
    client.force_login(owner)
    url = send(client).url
    assert (
        "as a model by Maker" in confirm(client, url, model_name="official", organisation="Me").text
    )
    confirm(client, url, model_name="official")
    assert official.submissions.get().owner == owner


def test_a_file_over_the_limit_is_refused_before_it_is_read(client, owner, settings):
    settings.FILE_LIMITS = FileLimits(file_bytes=2**20)
    client.force_login(owner)
    response = send(client, b"x" * 3 * 2**20)
    assert (response.status_code, "limit of 1 MB" in response.text) == (413, True)
    assert "limit of 1 MB" in send(client, b"x" * (2**20 + 1)).text
    assert not Upload.objects.exists()


def test_the_example_downloads_and_can_be_tried_unlisted(client, owner):
    assert (
        b"".join(client.get("/upload/example.jsonl"))
        == entries()[TEMPLATE].example_path.read_bytes()
    )
    client.force_login(owner)
    client.post("/upload/example/")
    tasks.read_upload(Upload.objects.get().pk)
    submission = Submission.objects.get()
    assert (submission.owner, submission.visibility) == (owner, "link")


def test_what_the_file_says_of_itself_fills_the_form(client, owner):
    client.force_login(owner)
    row = {"Task ID": 3, "response": "x", "model": "found-7b", "temperature": 0.8}
    page = client.get(send(client, json.dumps([row, row]).encode()).url).text
    for part in ("JSON array of rows", "(2 for each problem)", 'value="found-7b"', 'value="0.8"'):
        assert part in page


def test_an_unclear_field_is_asked_for_without_a_second_upload(client, owner):
    client.force_login(owner)
    url = send(client, jsonl([{"task_id": 0, "first": "a", "second": "b"}])).url
    assert "Which field holds the answers?" in client.get(url).text
    client.post(url + "field/", {"field": "second"})
    tasks.read_upload(Upload.objects.get().pk)
    confirm(client, url)
    assert Submission.objects.get().upload.samples.get().text == "b"


def test_retries_are_asked_about(client, owner):
    client.force_login(owner)
    url = send(client, (PROJECT / "tests/data/wild/retries.csv").read_bytes()).url
    assert "Which tries count?" in client.get(url).text
    client.post(url + "field/", {"select": "first tries"})
    tasks.read_upload(Upload.objects.get().pk)
    assert Upload.objects.get().sample_count == 4


def test_a_repeated_file_leads_to_the_users_own_submission_only(client, owner, stranger):
    client.force_login(owner)
    first = confirm(client, send(client).url).url
    again = send(client).url
    assert (again, Upload.objects.count()) == (f"{first}?again=1", 1)
    assert "submitted this file before" in client.get(again).text
    client.force_login(stranger)
    page = client.get(send(client).url).text
    assert ("Judge it" in page, first in page) == (True, False)


def test_prompts_download_exactly_and_without_solutions(client):
    rows = [json.loads(line) for line in client.get("/upload/prompts.jsonl").text.splitlines()]
    assert [row["prompt"] for row in rows] == [each.prompt for each in HUMANEVAL.problems.values()]
    assert rows[0].keys() == {"task_id", "prompt", "entry_point"}


def test_a_file_of_the_catalogues_is_named_before_it_is_judged(client, owner):
    client.force_login(owner)
    snapshot.load()
    example = b"".join(client.get("/upload/example.jsonl").streaming_content)
    pages = [
        client.get(read_draft(draft_of(content, owner).pk).get_absolute_url()).text
        for content in (example, example + b"\n")
    ]
    assert ["on the leaderboard, as Granite 4.0 350M" in page for page in pages] == [True, False]
    assert [re.findall(r'value="(\w+)"[^>]* checked', page) for page in pages] == [["link"], []]


TWO_MODELS = jsonl(
    row | {"model": model}
    for model, solved in (("small", {0}), ("large", {0, 1}))
    for row in answers(solved, [0, 1, 2])
)


def test_a_file_of_several_models_offers_the_choice(client, owner):
    client.force_login(owner)
    url = send(client, TWO_MODELS).url
    assert "Which run is to be judged?" in client.get(url).text
    for chosen in ("unknown", "large", "large", "small"):  # The last two are from an old tab.
        assert client.post(url + "field/", {"select": chosen}).url == url
        tasks.read_upload(Upload.objects.get().pk)
    page = client.get(url).text
    assert 'value="large"' in page
    assert "other runs: 3" in page
    assert Upload.objects.get().samples.count() == 3


def test_each_model_of_one_file_can_be_submitted(client, owner):
    client.force_login(owner)
    for chosen in ("small", "large"):
        url = send(client, TWO_MODELS).url
        client.post(url + "field/", {"select": chosen})
        tasks.read_upload(Upload.objects.latest("pk").pk)
        confirm(client, url, model_name=chosen)
    assert sorted(each.upload.select for each in Submission.objects.all()) == ["large", "small"]


def test_a_score_near_zero_has_its_cause_beside_it(client, owner, work):
    client.force_login(owner)
    rows = [{"task_id": number, "completion": "    return helper()\n"} for number in range(4)]
    url = confirm(client, send(client, jsonl(rows)).url).url
    work()
    assert "4 of the 4 failing samples raise an error, mostly NameError" in client.get(url).text
