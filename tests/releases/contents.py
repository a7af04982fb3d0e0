"""Fills a site with a little of everything. `make` calls it in a Django shell."""

import hashlib
import io
import json

from allauth.account.models import EmailAddress, EmailConfirmation
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialToken
from django.contrib.admin.models import ADDITION, LogEntry
from django.contrib.auth.models import Group, Permission

from evaluator.benchmarks import HUMANEVAL, humaneval_v
from evaluator.home import examples_folder
from evaluator.sandbox.selftest import open_pool
from leaderboard.accounts import notices, tokens
from leaderboard.accounts.models import User
from leaderboard.benchmarks import checking, registry, versions
from leaderboard.benchmarks.models import DataFile, StoredBenchmark
from leaderboard.catalogue.models import Fetch
from leaderboard.judging import batches
from leaderboard.judging.models import Batch
from leaderboard.judging.worker.loop import WorkerLoop
from leaderboard.measures import static_analysis
from leaderboard.measures.models import Report
from leaderboard.runs import control, offers
from leaderboard.runs.forms import RunForm
from leaderboard.runs.models import Run, Trial
from leaderboard.submissions import intake
from leaderboard.submissions.models import FormerSlug, Upload
from leaderboard.submissions.reading import read_draft
from leaderboard.submissions.storage import store_draft
from leaderboard.work.models import LONG_AGO
from tests.support.family import own_v_tasks, parquet
from tests.support.files import jsonl

PASSWORD = "a long and odd phrase"
ADDING = [
    {"task_id": "HumanEval/53", "completion": text}
    for text in ("```python\ndef add(x, y):\n    return y + x\n```\né \0 \ud800", "    return 0")
]


def _draft(rows, owner, benchmark="humaneval", **fields):
    content = rows if isinstance(rows, bytes) else jsonl(rows)
    return store_draft(io.BytesIO(content), "s.jsonl", owner=owner, benchmark=benchmark, **fields)


def _details(name, visibility):
    return {"model_name": name, "organisation": "Lab", "visibility": visibility} | {
        "temperature": 0.2,
        "prompt_style": "chat",
        "notes": "Zoë’s\nnotes",
    }


def _submit(rows, owner, name, visibility, benchmark="humaneval", **more):
    draft = read_draft(_draft(rows, owner, benchmark).pk)
    return intake.accept(draft, _details(name, visibility) | more)


def _paused_run(staff):
    """It has been given one reply, and has paid for it."""
    offers.offer(["openai"])
    typed = {"provider": "openai", "model": "gpt-4o", "visibility": "private"}
    form = RunForm(staff, typed | {"benchmarks": ["humaneval"]})
    assert form.is_valid(), form.errors
    run = control.start(form.plan)
    usage = {"input_tokens": 100, "output_tokens": 50}
    run.parts.get().replies.create(
        task_id="HumanEval/53", number=0, text="é \0", max_tokens=run.max_tokens, usage=usage
    )
    run.spending.create(
        owner=staff,
        usd=0.001,
        tokens=150,
        has_price=True,
        is_worst_case=False,
        in_flight_until=run.created_at,
    )
    trial = Trial.objects.create(owner=staff, benchmark_id=HUMANEVAL.name)
    Run.objects.update(trial=trial, has_second_try=True)
    Run.objects.update(status=Run.Status.PAUSED, pause_reason="The account has no credit.")
    return run


def _add_benchmarks(owner, member, pool):
    team = StoredBenchmark.objects.create(name="team", title="Team tasks", owner=owner)
    team.members.add(member)
    lines = (examples_folder() / "team-problems.jsonl").read_text().splitlines()
    rows = [{"topic": "", "diagram_description": ""} | json.loads(line) for line in lines]
    for version in (
        versions.add(team, rows, hides_tests=True),
        versions.add_humaneval_v(parquet(own_v_tasks())),
    ):
        checking.check(version.pk, pool)


def _add_ways_to_sign_in(user):
    address = EmailAddress.objects.create(user=user, email=user.email, primary=True, verified=True)
    EmailConfirmation.objects.create(email_address=address, key="an-old-key")
    account = SocialAccount.objects.create(user=user, provider="github", uid="1")
    app = SocialApp.objects.create(provider="gitlab", name="Unused", client_id="none")
    SocialToken.objects.create(account=account, app=app, token="an-old-token")


def fill():
    """Prints what a test needs in order to find it all again."""
    owner = User.objects.create_user("owner", "owner@example.org", PASSWORD)
    member = User.objects.create_user("member", may_add_benchmarks=True)
    staff = User.objects.create_user("staff", is_staff=True)
    permission = Permission.objects.get(codename="view_model")
    staff.user_permissions.add(permission)
    staff.groups.create(name="Readers").permissions.add(permission)
    LogEntry.objects.log_actions(staff.pk, Group.objects.all(), ADDITION)
    _add_ways_to_sign_in(owner)
    DataFile.objects.create(sha256=hashlib.sha256(b"\0\xff").hexdigest(), content=b"\0\xff")

    team_samples = (examples_folder() / "team-samples.jsonl").read_bytes()
    early_samples = team_samples * 2
    v_answer = {"qid": "q1", "predictions": ["```python\ndef solution(x):\n    return sum(x)\n```"]}
    with open_pool(workers=1) as pool:
        _add_benchmarks(owner, member, pool)
        done = {
            "private": _submit(ADDING, owner, "Private model", "private"),
            "shared": _submit(ADDING[:1], owner, "Shared model", "link"),
            "team": _submit(team_samples, member, "Team model", "listed", "team"),
            "step": _submit(early_samples, owner, "Early", "link", "team", series="Run", step=100),
            "v": _submit([v_answer], owner, "Seeing model", "listed", humaneval_v.FAMILY),
        }
        offered = [each for each in registry.everything().values() if not each.sources]
        WorkerLoop(pool, lambda: offered, call_for_help=lambda: None).work()
    while static_analysis.take_one():
        pass
    FormerSlug.objects.create(slug="an-earlier-name", model=done["v"].model)
    Report.objects.create(
        submission=done["shared"],
        sample=done["shared"].upload.samples.get(),
        number=1,
        benchmark_id=HUMANEVAL.name,
        reporter=member,
        reason=Report.Reason.TEST,
        note="Too few cases.",
        status=Report.Status.UPHELD,
    )

    # As a crash leaves them: a batch that a worker had claimed, and a file that none had read.
    claimed = _submit(ADDING * 2, owner, "Claimed model", "private")
    batches.claim([HUMANEVAL])
    unread = _draft(ADDING * 3, owner, submit_as=_details("Unread model", "private"))
    Fetch.objects.create(key="an-entry-since-removed")
    for leased in (Batch, Upload, Fetch):
        leased.objects.update(claimable_at=LONG_AGO)
    notices.tell(owner, "Staff listed your submission.", done["shared"].get_absolute_url())
    found = {
        "paths": [f"/series/{done['step'].series.key}", f"/runs/{_paused_run(staff).key}"],
        "password": PASSWORD,
        "tokens": {user.username: tokens.issue(user, "ci") for user in (owner, member, staff)},
        "done": {name: submission.key for name, submission in done.items()},
        "unfinished": [claimed.key, unread.key],
    }
    print(json.dumps(found))
