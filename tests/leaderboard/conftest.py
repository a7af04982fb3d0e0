import io

import pytest
from django.utils import timezone

from evaluator.benchmarks import BENCHMARKS, HUMANEVAL
from evaluator.judge import JUDGE_VERSION
from evaluator.samples.cleanup import CLEANER_VERSION
from leaderboard.accounts.models import User
from leaderboard.judging import planning
from leaderboard.judging.models import Evaluation
from leaderboard.judging.worker.shift import Shift
from leaderboard.library import shelf
from leaderboard.measures import reading_code
from leaderboard.rankings import listing
from leaderboard.submissions.models import Model, Submission, Upload
from leaderboard.submissions.reading import read_draft
from leaderboard.submissions.storage import store_draft
from tests.support.files import jsonl


@pytest.fixture(autouse=True)
def _database(db, monkeypatch):
    # A rolled-back test hands its row numbers to the next.
    monkeypatch.setattr(listing, "_current", listing.Listing(None))
    shelf._made.cache_clear()


@pytest.fixture
def owner():
    return User.objects.create_user("owner")


@pytest.fixture
def stranger():
    return User.objects.create_user("stranger")


@pytest.fixture
def staff():
    return User.objects.create_superuser("boss")


@pytest.fixture
def work(pool):
    """Does what a worker does, in this process and with the real sandbox."""

    def shift(benchmarks=(HUMANEVAL,)):
        while Shift(pool, lambda: list(benchmarks), call_for_help=lambda: None).work():
            pass
        while reading_code.take_one():
            pass

    return shift


def draft_of(content, owner, benchmark="humaneval"):
    return store_draft(io.BytesIO(content), "samples.jsonl", owner=owner, benchmark=benchmark)


def model_of(name):
    return Model.objects.filter(name=name).first() or Model.objects.create(
        name=name, slug=f"model-{Model.objects.count()}"
    )


def submit(rows, owner, name="Model", benchmark="humaneval", **fields):
    upload = read_draft(draft_of(jsonl(rows), owner, benchmark).pk)
    return planning.accept(upload, {"model_id": model_of(name).pk, **fields})


def scored(name, passes, *, n=1, benchmark="humaneval", submission=None, **fields):
    """A submission with tallies but no samples. `passes` has a count for each problem."""
    answered = BENCHMARKS[benchmark].extends or BENCHMARKS[benchmark]
    if submission is None:
        upload = Upload.objects.create(benchmark="humaneval", state="ready")
        submission = Submission.objects.create(
            upload=upload, model=model_of(name), benchmark=answered.name, **fields
        )
    Submission.objects.filter(pk=submission.pk).update(is_screened=True)
    tallies = {
        task_id: {
            kind: count
            for kind, count in (("passed", passed), ("wrong_answer", n - passed))
            if count
        }
        for task_id, passed in zip(answered.outline, passes, strict=False)
    }
    Evaluation.objects.create(
        submission=submission,
        benchmark=benchmark,
        benchmark_version=BENCHMARKS[benchmark].version,
        cleaner_version=CLEANER_VERSION,
        judge_version=JUDGE_VERSION,
        stage=0,
        total=n * len(passes),
        status="done",
        finished_at=timezone.now(),
        tallies=tallies,
        complete=len(passes) == 164,
        published=True,
    )
    return submission


def solving(count):
    return [1] * count + [0] * (164 - count)


def ranked_evaluation(submission):
    return submission.evaluations.get(stage=0)
