"""Version 1.0.0 stored no causes, and timed each model on other problems."""

from collections import defaultdict
from typing import Any

from django.db import migrations

_CAUSE_BY_VERDICT = {
    "wrong_answer": "wrong_value",
    "runtime_error": "error",
    "syntax_error": "syntax_error",
    "no_code": "no_code",
    "timeout": "timeout",
    "out_of_memory": "out_of_memory",
}


def fill_causes(apps: Any, schema_editor: Any) -> None:
    """Give each failure that lacks a cause the one that its verdict alone shows."""
    verdicts = apps.get_model("judging.Verdict").objects
    for kind, cause in _CAUSE_BY_VERDICT.items():
        verdicts.filter(kind=kind, cause=None).update(cause=cause)
    evaluations = apps.get_model("judging.Evaluation").objects
    for pk in list(evaluations.values_list("pk", flat=True)):
        tallies, stored = evaluations.values_list("tallies", "causes").get(pk=pk)
        by_verdict: dict[str, dict[str, int]] = defaultdict(dict)
        for task_id, tally in tallies.items():
            for kind in tally.keys() & _CAUSE_BY_VERDICT.keys():
                by_verdict[_CAUSE_BY_VERDICT[kind]][task_id] = tally[kind]
        if stored is None or _total(stored) != _total(by_verdict):
            evaluations.filter(pk=pk).update(causes=by_verdict)


def _total(causes: dict[str, dict[str, int]]) -> int:
    return sum(sum(counts.values()) for counts in causes.values())


def drop_old_timings(apps: Any, schema_editor: Any) -> None:
    """Delete the figures that name no set of problems. The sweeper has them taken again."""
    timed = apps.get_model("measures.Measure").objects.filter(kind="efficiency")
    timed.filter(result__isnull=False).exclude(result__has_key="set_size").delete()


class Migration(migrations.Migration):
    dependencies = [("judging", "0006_causes"), ("measures", "0005_one_report_on_going_back")]

    operations = [
        migrations.RunPython(fill_causes, migrations.RunPython.noop),
        migrations.RunPython(drop_old_timings, migrations.RunPython.noop),
    ]
