"""The migrations that bring what version 1.0.0 stored into today's form."""

from importlib import import_module

from django.apps import apps

from leaderboard.catalogue import reported
from leaderboard.catalogue.models import ReportedScore
from leaderboard.judging.models import Evaluation, Verdict
from leaderboard.measures.models import Measure
from leaderboard.submissions.models import Upload
from tests.leaderboard.conftest import draft_of, scored, solving, submit
from tests.leaderboard.test_causes import CAUSES, ROWS, failures


def migration(app, name):
    return import_module(f"leaderboard.{app}.migrations.{name}")


def test_a_failure_with_no_cause_gets_that_of_its_verdict(client, owner, work):
    old, recent = (submit(ROWS, owner, name, visibility="link") for name in ("Old", "Recent"))
    work()
    Verdict.objects.filter(evaluation__submission=old).update(cause=None)
    Evaluation.objects.filter(submission=old).update(causes={})
    migration("judging", "0007_fill_causes").fill_causes(apps, None)
    assert failures(client, old) == {"syntax_error": 1, "wrong_value": 1, "error": 1}
    assert failures(client, recent) == CAUSES
    verdicts = old.evaluations.get(is_main=True).verdicts.order_by("sample__position")
    causes = [verdict.cause for verdict in verdicts]
    assert causes == [None, "syntax_error", "wrong_value", "error"]


def test_only_a_timing_that_names_no_set_of_problems_is_dropped():
    submission = scored("A", solving(9))
    for result in ({"solved": 9}, {"solved": 2, "set_size": 16}, None):
        Measure.objects.create(submission=submission, kind="efficiency", result=result)
    migration("judging", "0007_fill_causes").drop_old_timings(apps, None)
    kept = Measure.objects.filter(kind="efficiency").order_by("pk")
    assert [measure.result for measure in kept] == [{"solved": 2, "set_size": 16}, None]


def test_a_choice_of_columns_becomes_a_question(owner):
    draft_of(b"{}", owner)
    Upload.objects.update(state="question", findings={"field_choices": ["a", "b"]})
    migration("submissions", "0012_questions").fill(apps, None)
    assert Upload.objects.get().question == {
        "option": "field",
        "text": "Which field holds the answers?",
        "choices": [{"value": "a", "about": ""}, {"value": "b", "about": ""}],
    }


def test_a_caveat_that_says_unconfirmed_sets_the_field():
    reported.load()
    unconfirmed = ReportedScore.objects.filter(is_unconfirmed=True).values_list("name", flat=True)
    names = ["GPT-5", "Kimi K2 0905", "Kimi K2 Instruct"]
    assert sorted(unconfirmed.all()) == names
    ReportedScore.objects.update(is_unconfirmed=False)
    migration("catalogue", "0006_unconfirmed").fill(apps, None)
    assert sorted(unconfirmed.all()) == names
