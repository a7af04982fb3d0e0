"""A sample's result and a file's score as plain data, for `--out`, `--json` and the library."""

from dataclasses import asdict

from evaluator.cleanup import CLEANER_VERSION, warnings_for
from evaluator.samples.formats.record import Findings
from evaluator.sandbox.verdicts import SCORED_VERDICTS, official_result
from evaluator.scoring import Judged, Scorecard
from evaluator.scoring.judge import JUDGE_VERSION


def result_row(judged: Judged) -> dict[str, object]:
    outcome = judged.outcome
    fields = dict(judged.sample.fields)
    if judged.sample.text not in fields.values():
        fields.setdefault("completion", judged.sample.text)
    return {
        **fields,
        "task_id": judged.sample.task_id,
        "passed": outcome.passed,
        "verdict": outcome.verdict.value,
        "cause": judged.cause,
        "result": official_result(outcome.verdict, outcome.detail),
        "detail": outcome.detail,
        "cleanup": list(judged.program.steps),
        "cpu_seconds": round(outcome.cpu_seconds, 6),
        "peak_memory_bytes": outcome.peak_memory_bytes,
    } | ({"tests": list(outcome.tests)} if outcome.tests else {})


def as_json(card: Scorecard, ks: list[int], *, cleaned: bool) -> dict[str, object]:
    scores = {str(k): card.score(k) for k in ks}
    verdicts = card.verdicts
    return {
        "benchmark": card.benchmark.name,
        "benchmark_version": card.benchmark.version,
        "judge_version": JUDGE_VERSION,
        "cleaner_version": CLEANER_VERSION if cleaned else None,
        "samples": verdicts.total(),
        "problems": len(card.tallies),
        "complete": not card.missing,
        "missing": card.missing,
        "left_out": dict(card.benchmark.left_out),
        "pass_at_k": {k: score.value for k, score in scores.items()},
        "intervals": {k: [score.low, score.high] for k, score in scores.items()},
        "verdicts": {verdict.value: verdicts[verdict] for verdict in SCORED_VERDICTS},
        "failures": list(map(asdict, card.failures_by_cause)),
        "by_topic": card.by_topic(),
        "cleanup": dict(card.steps.most_common()),
        "warnings": _warnings(card),
    }


def reading_as_json(findings: Findings) -> dict[str, object]:
    return {
        "format": findings.format,
        "field": findings.field,
        "id_field": findings.id_field,
        "selection": findings.selection,
        "skipped": findings.skipped or {},
        "notes": findings.notes or [],
    }


def _warnings(card: Scorecard) -> list[str]:
    cause = [card.cause_of_near_zero] if card.cause_of_near_zero else []
    return cause + warnings_for(card.steps, card.verdicts.total())
