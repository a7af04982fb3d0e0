"""Fills an empty SQLite site with made-up models. `pages` calls it in a Django shell."""

import random
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from django.db import connection, transaction
from django.utils import timezone

from evaluator.benchmarks import HUMANEVAL, judged_on
from evaluator.cleanup import CLEANER_VERSION
from evaluator.scoring.results import JUDGE_VERSION
from leaderboard.benchmarks import registry
from leaderboard.catalogue import snapshot
from leaderboard.judging.models import Evaluation, Mode, Program
from leaderboard.submissions.models import Model, Submission, Upload

SAMPLES_PER_PROBLEM = 25
_TOTAL = 164 * SAMPLES_PER_PROBLEM
_PROBLEM = HUMANEVAL.problems["HumanEval/0"]
_SAMPLES = f"""
    with recursive counter(position) as
        (select 0 union all select position + 1 from counter limit {_TOTAL})
    insert into submissions_sample (upload_id, position, task_id, length, text, imports, ending)
    select %s, position, 'HumanEval/' || (position / {SAMPLES_PER_PROBLEM}), 0, %s, x'', ''
    from counter
"""
_VERDICTS = """
    insert into judging_verdict
        (evaluation_id, sample_id, kind, program_id, cleanup, detail,
         cpu_seconds, peak_memory_bytes)
    select %s, id, 'passed', 'one', '', '{}', 0, 0 from submissions_sample where upload_id = %s
"""


def _add(number: int, draw: random.Random, measures: list[dict[str, Any]]) -> None:
    model = Model.objects.create(
        slug=f"model-{number}",
        name=f"Model {number}",
        organisation=f"Organisation {number % 20}",
        parameters_b=draw.uniform(1, 400),
        output_price=Decimal(draw.randrange(10, 7500)) / 100,
        release_date=date(2023, 1, 1) + timedelta(days=number),
    )
    upload = Upload.objects.create(benchmark_id=HUMANEVAL.name, state="ready", sample_count=_TOTAL)
    submission = Submission.objects.create(upload=upload, model=model, benchmark_id=HUMANEVAL.name)
    skill = draw.random()
    evaluations: list[Evaluation] = []
    for benchmark in judged_on(HUMANEVAL):
        for cleaner_version in (CLEANER_VERSION, None):
            passes = (
                round(SAMPLES_PER_PROBLEM * draw.random() ** (1.1 / (skill + 0.1) - 1))
                for _ in range(164)
            )
            tallies = {
                task_id: {
                    kind: n
                    for kind, n in (("passed", c), ("wrong_answer", SAMPLES_PER_PROBLEM - c))
                    if n
                }
                for task_id, c in zip(HUMANEVAL.problems, passes, strict=True)
            }
            failing = {
                task: n for task, tally in tallies.items() if (n := tally.get("wrong_answer"))
            }
            evaluations.append(
                Evaluation.objects.create(
                    submission=submission,
                    benchmark_id=benchmark.name,
                    benchmark_version=benchmark.version,
                    cleaner_version=cleaner_version,
                    judge_version=JUDGE_VERSION,
                    mode=Mode.CLEANED if cleaner_version else Mode.AS_SUBMITTED,
                    is_main=not evaluations,
                    queue_order=len(evaluations),
                    total=_TOTAL,
                    status="done",
                    finished_at=timezone.now(),
                    tallies=tallies,
                    causes={"wrong_value": failing},
                    complete=True,
                    published=True,
                )
            )
    for row in measures:
        measure = snapshot.measure_of(submission, row)
        measure.evaluation = evaluations[2 if row["kind"] == "efficiency" else 0]
        measure.save()
    with connection.cursor() as cursor:
        cursor.execute(_SAMPLES, [upload.pk, _PROBLEM.reference.encode()])
        cursor.execute(_VERDICTS, [evaluations[0].pk, upload.pk])


@transaction.atomic
def fill(models: int) -> None:
    measures = [row for row in snapshot.read_measures() if row["key"] == "gpt-4o"]
    registry.built_in()
    Program.objects.create(
        sha256="one", code=_PROBLEM.prompt + _PROBLEM.reference, prompt_length=len(_PROBLEM.prompt)
    )
    for index in range(models):
        _add(index, random.Random(index), measures)
