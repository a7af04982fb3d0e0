"""Nobody loses work, and everyone is told where theirs stands."""

import json

import pytest

from evaluator.benchmarks import HUMANEVAL
from leaderboard.accounts import tokens
from leaderboard.accounts.models import User
from leaderboard.benchmarks import checking, registry, versions
from leaderboard.catalogue.entries import TEMPLATE, entries
from leaderboard.maintenance import sweeper
from leaderboard.measures.models import Report
from leaderboard.rankings.board import build_board
from leaderboard.submissions import intake, managing, reviewing
from leaderboard.submissions.models import Submission
from leaderboard.submissions.reading import read_draft
from tests.leaderboard.conftest import client_of, draft_of, scored, solving, submit, team_benchmark
from tests.leaderboard.test_upload_page import send
from tests.support.files import answers, jsonl, team_problems, team_samples
from tests.support.page_forms import notices, open_form

pytestmark = pytest.mark.slow
PASSWORD = "a long and odd phrase"


@pytest.fixture
def judge(work):
    def run():
        sweeper.sweep()
        work(registry.everything().values())

    return run


def edit(submission, **typed):
    address = f"{submission.get_absolute_url()}edit/"
    open_form(client_of(submission.owner), address, "Save").send(**typed)
    submission.refresh_from_db()
    return submission.visibility, bool(submission.flag)


def test_a_benchmarks_owner_is_deleted_only_once_it_has_a_new_one(owner, stranger, staff, pool):
    benchmark = team_benchmark(owner, pool, members=[stranger])
    theirs = submit(team_samples(), stranger, benchmark="team")
    admin, address = client_of(staff), f"/admin/accounts/user/{owner.pk}/delete/"
    assert "Give it a new owner first." in admin.post(address, {"post": "yes"}).text
    assert User.objects.filter(pk=owner.pk).exists()

    open_form(admin, benchmark.get_absolute_url(), "Save").send(owner="STRANGER")
    open_form(admin, address, "Yes").send()
    assert not User.objects.filter(pk=owner.pk).exists()
    assert client_of(stranger).get(theirs.get_absolute_url()).status_code == 200


def test_a_removed_member_can_see_withdraw_and_delete_their_own(owner, stranger, pool, judge):
    benchmark = team_benchmark(owner, pool, members=[stranger])
    address = submit(team_samples(), stranger, "Theirs", "team").get_absolute_url()
    judge()
    report = open_form(client_of(owner), f"{address}answers/team/merge", "Send the report")
    report.send(reason="wrong", note="Try our input")
    Report.objects.update(status="upheld")
    benchmark.members.clear()
    headers = {"Authorization": f"Bearer {tokens.issue(stranger, 'CI')}"}
    status = client_of(stranger).get(f"/api/v1{address}".rstrip("/"), headers=headers).json()
    assert (status["scores"], status["reports"]) == ([], [])
    client = client_of(stranger)
    assert address in client.get("/submissions/").text
    assert "team/slug" not in client.get(address).text
    open_form(client, address, "Withdraw").send()
    assert build_board(registry.find("team"), 1).rows == []
    open_form(client, f"{address}delete/", "Delete it").send()
    assert not Submission.objects.exists()


@pytest.fixture
def run_of(work):
    """Uploads the same real answers under the details given."""
    rows = [json.loads(line) for line in entries()[TEMPLATE].example_path.open()][:40]

    def upload(user, **details):
        draft = read_draft(draft_of(jsonl(rows), user).pk)
        submission = intake.accept(draft, {"model_name": "Mine", **details})
        work()
        return Submission.objects.get(pk=submission.pk)

    return upload


def test_a_second_run_is_no_copy_of_the_first_whatever_its_organisation(owner, run_of):
    run_of(owner, organisation="Acme")
    second = run_of(owner, organisation="Acme")
    assert edit(second, organisation="Acme Labs") == ("listed", False)
    assert edit(second, model_name="Other") == ("review", True)
    assert edit(second, model_name="Mine") == ("listed", False)


def test_another_spelling_of_an_organisation_is_the_same_row(owner):
    first, second = (scored("", solving(count), owner=owner) for count in (8, 9))
    edit(first, model_name="Mine", organisation="Acme")
    edit(second, model_name="Mine", organisation="ACME")
    assert [row.model.organisation for row in build_board(HUMANEVAL, 1).rows] == ["ACME"]


def test_an_original_that_is_listed_again_is_no_copy_of_a_later_upload(owner, stranger, run_of):
    original = run_of(owner)
    managing.withdraw(original, original.owner)
    assert run_of(stranger).visibility == "listed"
    assert edit(original, visibility="listed") == ("listed", False)


def test_rejected_files_and_those_with_a_question_stay_in_ones_list(owner):
    client = client_of(owner)
    send(client, b"garbage")
    send(client, jsonl([{"task_id": 53, "a": "    return x + y", "b": "    return x - y"}]))
    sweeper.sweep()
    question, rejection = notices(client.get("/submissions/"))
    assert "is waiting for you to answer a question" in question
    assert "was not accepted" in rejection


def test_withdrawing_says_when_an_older_attempt_takes_its_place(owner):
    older, newer = (scored("Mine", solving(count), owner=owner) for count in (8, 9))
    said = [
        notices(open_form(client_of(owner), each.get_absolute_url(), "Withdraw").send(), "success")
        for each in (newer, older)
    ]
    assert "Mine is still on the leaderboard, by another attempt" in said[0][0]
    assert "It is off the leaderboard" in said[1][0]


def test_asking_again_asks(owner, settings):
    settings.REVIEW = True
    submission = scored("Mine", solving(9), owner=owner)
    reviewing.review(submission, approve=False)
    client, address = client_of(owner), f"{submission.get_absolute_url()}edit/?ask"
    assert address in client.get(submission.get_absolute_url()).text
    open_form(client, address, "Save").send()
    assert Submission.objects.get().visibility == "review"


def test_a_team_and_staff_see_what_waits_for_review(owner, stranger, staff, pool, judge):
    team_benchmark(owner, pool, members=[stranger])
    submit(team_samples(), stranger, "Theirs", "team", visibility="review")
    judge()
    assert (
        "reviewed it: Theirs (from stranger)"
        in notices(client_of(owner).get("/?benchmark=team"))[0]
    )
    assert "The team’s tasks" in client_of(staff).get("/staff/").text


def test_a_report_shows_only_under_the_verdict_that_it_is_about(owner, stranger, work):
    submission = submit(answers({53}, [53]), owner)
    work()
    address = f"{submission.get_absolute_url()}answers/HumanEval/53"
    open_form(client_of(stranger), address, "Send the report").send(reason="wrong", note="add(0)")
    Report.objects.update(status="upheld")
    assert "add(0)" in client_of(owner).get(address).text
    Report.objects.update(benchmark="humaneval-plus")
    assert "add(0)" not in client_of(owner).get(address).text


def test_a_new_file_with_other_ids_is_no_fault_of_ours(owner, pool, judge):
    benchmark = team_benchmark(owner, pool)
    address = submit(team_samples(), owner, benchmark="team").get_absolute_url()
    judge()

    def page_after(rows):
        checking.check(versions.add(benchmark, rows, hides_tests=False).pk, pool)
        judge()
        return client_of(owner).get(address).text

    page = page_after([row | {"task_id": f"new-{row['task_id']}"} for row in team_problems()])
    assert "now has none of the problems" in page
    assert "fault of ours" not in page
    page = page_after(team_problems())
    assert "66.7" in page
    assert "none of the problems" not in page


def test_no_flag_tells_that_answers_match_hidden_references(owner, pool, judge):
    problems = [
        {
            "task_id": f"team/{number}",
            "prompt": each.prompt,
            "entry_point": each.entry_point,
            "canonical_solution": each.reference,
            "test": each.test,
        }
        for number, each in enumerate(list(HUMANEVAL.problems.values())[5:25])
    ]
    rows = [row | {"completion": row["canonical_solution"]} for row in problems]
    rows = [{"task_id": row["task_id"], "completion": row["completion"]} for row in rows]
    outcomes = []
    for name, hides_tests in (("shown", False), ("hidden", True)):
        team_benchmark(owner, pool, name=name, rows=problems, hides_tests=hides_tests)
        submission = submit(rows, owner, benchmark=name)
        judge()
        submission.refresh_from_db()
        outcomes.append((submission.visibility, bool(submission.flag)))
    assert outcomes == [("review", True), ("listed", False)]


def test_plain_staff_manage_users_and_models_but_gain_no_account(owner, staff):
    client = client_of(User.objects.create_user("helper", is_staff=True))
    for page in ("accounts/user", "submissions/model", "measures/report"):
        assert client.get(f"/admin/{page}/").status_code == 200
    form = open_form(client, f"/admin/accounts/user/{owner.pk}/change/", "Save")
    form.send(may_add_benchmarks="on", is_superuser="on", email="helper@example.org")
    owner.refresh_from_db()
    assert (owner.may_add_benchmarks, owner.is_superuser, owner.email) == (True, False, "")
    assert client.get(f"/admin/accounts/user/{owner.pk}/password/").status_code == 403
    assert client.post(f"/admin/accounts/user/{staff.pk}/change/", {}).status_code == 403


def test_a_name_in_another_case_logs_in_and_can_be_a_member(client, owner, pool):
    alice = User.objects.create_user("Alice", password=PASSWORD)
    open_form(client, "/accounts/login/", "Log in").send(username="alice", password=PASSWORD)
    assert client.session["_auth_user_id"] == str(alice.pk)
    benchmark = team_benchmark(owner, pool)
    open_form(client_of(owner), benchmark.get_absolute_url(), "Save").send(members="alice")
    assert benchmark.members.get() == alice


def test_logging_in_from_a_private_link_lands_on_it(client):
    alice = User.objects.create_user("alice", password=PASSWORD)
    address = scored("Mine", solving(9), owner=alice, visibility="private").get_absolute_url()
    log_in = f"/accounts/login/?next={address}"
    assert log_in in client.get(address).text.replace("%2F", "/")
    page = open_form(client, log_in, "Log in").send(username="alice", password=PASSWORD)
    assert (page.request["PATH_INFO"], page.status_code) == (address, 200)


def test_the_admin_refuses_a_name_that_differs_only_in_case(owner, stranger, staff):
    form = open_form(client_of(staff), f"/admin/accounts/user/{owner.pk}/change/", "Save")
    assert "Another user has that name" in form.send(username="STRANGER").text


def test_a_removed_member_can_discard_their_draft(owner, stranger, pool):
    benchmark = team_benchmark(owner, pool, members=[stranger])
    draft = read_draft(draft_of(jsonl(team_samples()), stranger, "team").pk)
    benchmark.members.clear()
    page = open_form(client_of(stranger), draft.get_absolute_url(), "Remove").send()
    assert notices(page, "success") == ["The file was discarded."]


def test_members_are_told_when_their_benchmark_is_deleted(owner, stranger, pool):
    benchmark = team_benchmark(owner, pool, members=[stranger])
    submit(team_samples(), stranger, benchmark="team")
    benchmark.delete()
    assert "was deleted, and with it your submissions" in client_of(stranger).get("/").text
