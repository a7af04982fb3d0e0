"""Which of a file's samples are scored, for which k, and what is reported of its reading."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from evaluator.benchmarks import Benchmark
from evaluator.errors import BadInput
from evaluator.samples.sample import Sample
from evaluator.samples.source import Source
from evaluator.statistics.pass_at_k import usual_ks
from evaluator.text import counted


def without_left_out(source: Source, ready: Benchmark, say: Callable[[str], object]) -> Source:
    """Return the source without its answers to the problems that vetting left out."""
    counts = source.samples_per_problem
    kept = Counter({task_id: counts[task_id] for task_id in counts if task_id in ready.problems})
    if kept == counts:
        return source
    if not kept:
        raise BadInput("The file answers only problems that were left out for their faults.")
    reason, skipped = "answers to faulty problems", counts.total() - kept.total()
    source.findings.skipped = source.findings.skipped | {reason: skipped}
    note = f"Left out {reason}: {skipped:,}."
    source.findings.note(note)
    say(f"note: {note}")

    def samples() -> Iterator[Sample]:
        return (sample for sample in source.samples() if sample.task_id in kept)

    return replace(source, samples=samples, samples_per_problem=kept)


def defined_ks(asked: list[int] | None, source: Source) -> tuple[list[int], list[str]]:
    """Return the ks for which there are enough samples, and a warning about any others."""
    task_id, fewest = min(source.samples_per_problem.items(), key=lambda pair: pair[1])
    if asked is None:
        return usual_ks(fewest, source.benchmark.ks), []
    defined = [k for k in asked if k <= fewest]
    if not (undefined := [f"pass@{k}" for k in asked if k > fewest]):
        return defined, []
    message = (
        f"{', '.join(undefined)} cannot be computed: {task_id} has only "
        f"{counted(fewest, 'sample')}. Use a k of {fewest} or less, or add samples."
    )
    if not defined:
        raise BadInput(message)
    return defined, [message]


def reading_as_json(source: Source) -> dict[str, Any]:
    findings = source.findings
    return {
        "format": findings.format,
        "field": findings.field,
        "id_field": findings.id_field,
        "selection": findings.selection,
        "skipped": findings.skipped,
        "notes": findings.notes,
    }
