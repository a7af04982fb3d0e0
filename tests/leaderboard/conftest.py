"""State is built by the functions that the site uses, and workers' work by Celery's tasks."""

import io
import re

import pytest
from django.db import connection
from django.http import HttpResponse
from django.test import Client

from evaluator.benchmarks import HUMANEVAL
from evaluator.providers import patience
from leaderboard.accounts.models import User
from leaderboard.benchmarks import checking, registry, versions
from leaderboard.benchmarks.models import StoredBenchmark
from leaderboard.celery import app
from leaderboard.judging import planning, publishing
from leaderboard.judging.models import Mode
from leaderboard.judging.tasks import this_process
from leaderboard.maintenance.sweeper import KINDS_OF_WORK
from leaderboard.measures import planning as measures
from leaderboard.rankings import listing
from leaderboard.runs import control, offers
from leaderboard.runs.forms import RunForm
from leaderboard.runs.models import Provider
from leaderboard.submissions import intake
from leaderboard.submissions.models import Model, Sample, Upload
from leaderboard.submissions.reading import read_draft
from leaderboard.submissions.storage import store_draft
from leaderboard.work import waking
from leaderboard.work.waking import Task
from tests.support.files import jsonl, team_problems
from tests.support.provider import MODELS, mock_provider, variables_for

# Stands for the broker.
MESSAGES = []
_READ_BEFORE = {}
app.loader.import_default_modules()


@pytest.fixture(autouse=True)
def _database(db, monkeypatch):
    # A rolled-back test hands its row numbers to the next.
    monkeypatch.setattr(listing, "_current", listing.Listing(None))
    registry._made.cache_clear()
    registry._built_in.cache_clear()
    registry.built_in()
    MESSAGES.clear()
    monkeypatch.setattr(waking, "_send", lambda *message: MESSAGES.append(message[:2]))


@pytest.fixture(autouse=True)
def _pages_as_they_read(monkeypatch):
    """A template breaks its sentences into lines wherever it likes, and a browser joins them."""

    def text(response):
        decoded = response.content.decode(response.charset)
        return re.sub(r"\s*\n\s*", " ", decoded) if "html" in response["Content-Type"] else decoded

    monkeypatch.setattr(HttpResponse, "text", property(text))


@pytest.fixture
def owner():
    return User.objects.create_user("owner")


@pytest.fixture
def stranger():
    return User.objects.create_user("stranger")


@pytest.fixture
def staff():
    return User.objects.create_superuser("boss")


def sent_messages():
    """A test's transaction never commits, so this does what a commit would."""
    while connection.run_on_commit:
        connection.run_on_commit.pop(0)[1]()
    return MESSAGES


def deliver(*tasks):
    """Runs those tasks for as long as there are messages for them."""
    while message := next((each for each in sent_messages() if each[0] in tasks), None):
        MESSAGES[:] = [each for each in MESSAGES if each != message]
        app.tasks[message[0]](*message[1])


@pytest.fixture
def work(pool, monkeypatch):
    """Does what the workers do, in this process and with the real sandbox."""
    monkeypatch.setattr(this_process, "_pool", pool)

    def run(benchmarks=(HUMANEVAL,)):
        monkeypatch.setattr(this_process, "benchmarks", lambda: list(benchmarks))
        for kind in KINDS_OF_WORK:
            kind.wake()
        deliver(Task.READ_UPLOAD, Task.CHECK_VERSION, Task.JUDGE_BATCHES, Task.READ_CODE)

    return run


@pytest.fixture
def provider(monkeypatch):
    """Offered as "openai" and as "local"."""
    monkeypatch.setattr(patience, "_FIRST_PAUSE_SECONDS", 0.001)
    with mock_provider() as running:
        for name, value in variables_for(running).items():
            monkeypatch.setenv(name, value)
        offers.offer(["openai", "local"])
        yield running


def started_run(owner, **typed):
    """Of HumanEval, and not yet taken up by a worker."""
    if not Provider.objects.exists():
        offers.offer(["openai"])
    usual = {"provider": "openai", "model": MODELS[0], "visibility": "listed"}
    form = RunForm(owner, {**usual, "benchmarks": ["humaneval"], **typed})
    assert form.is_valid(), form.errors
    return control.start(form.plan)


def client_of(user):
    """A browser of its own, logged in."""
    client = Client()
    client.force_login(user)
    return client


def team_benchmark(owner, pool, *, name="team", rows=None, members=(), hides_tests=False):
    benchmark = StoredBenchmark.objects.create(name=name, title="The team’s tasks", owner=owner)
    benchmark.members.set(members)
    version = versions.add(benchmark, rows or team_problems(), hides_tests=hides_tests)
    checking.check(version.pk, pool)
    return benchmark


def draft_of(content, owner, benchmark="humaneval"):
    return store_draft(io.BytesIO(content), "samples.jsonl", owner=owner, benchmark=benchmark)


def model_of(name):
    return Model.objects.filter(name=name).first() or Model.objects.create(
        name=name, slug=f"model-{Model.objects.count()}"
    )


def submit(rows, owner, name="Model", benchmark="humaneval", **fields):
    draft = draft_of(jsonl(rows), owner, benchmark)
    app.tasks[Task.READ_UPLOAD](draft.pk)
    draft.refresh_from_db()
    assert draft.state == "ready", draft.faults
    return intake.accept(draft, {"model_id": model_of(name).pk, **fields})


def _empty_answers(task_ids, n, benchmark, owner):
    """A draft that has been read. Each kind is really read only once, and then copied."""
    if (kind := (task_ids, n, benchmark)) not in _READ_BEFORE:
        rows = [{"task_id": task_id, "completions": [""] * n} for task_id in task_ids]
        draft = read_draft(draft_of(jsonl(rows), owner, benchmark).pk)
        assert draft.state == "ready", draft.faults
        columns = Upload.objects.values().get(pk=draft.pk)
        for own in ("id", "key", "owner_id", "created_at", "settled_at"):
            del columns[own]
        _READ_BEFORE[kind] = columns, list(draft.samples.values("position", "task_id", "length"))
        return draft
    columns, samples = _READ_BEFORE[kind]
    draft = Upload.objects.create(**columns, owner=owner)
    Sample.objects.bulk_create(Sample(**sample, text="", upload=draft) for sample in samples)
    return draft


def scored(name, passes, *, n=1, benchmark="humaneval", submission=None, owner=None, **fields):
    """A submission with a score, though nothing ran. `passes` has a count for each problem."""
    judged_on = registry.find(benchmark)
    answered = judged_on.extends or judged_on
    counts = dict(zip(answered.outline, passes, strict=False))
    if submission is None:
        draft = _empty_answers(tuple(counts), n, answered.name, owner)
        submission = intake.accept(draft, {"model_id": model_of(name).pk, **fields})
    submission.evaluations.filter(published=False).delete()
    [evaluation] = [
        each
        for each in planning.evaluations_for(submission, n * len(counts))
        if (each.benchmark_id, each.mode) == (benchmark, Mode.CLEANED)
    ]
    planning.queue([evaluation])
    tallies = {
        task_id: {
            kind: count
            for kind, count in (("passed", passed), ("wrong_answer", n - passed))
            if count
        }
        for task_id, passed in counts.items()
    }
    failing = {task_id: n - passed for task_id, passed in counts.items() if passed < n}
    publishing.publish_tallies(evaluation, tallies, {}, {"wrong_value": failing} if failing else {})
    while screening := measures.claim_next(measures.SCREENING):
        measures.finish(screening)
    submission.refresh_from_db()
    return submission


def solving(count):
    return [1] * count + [0] * (164 - count)


def ranked_evaluation(submission):
    return submission.evaluations.get(is_main=True)
