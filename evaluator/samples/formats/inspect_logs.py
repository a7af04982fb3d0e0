"""The parts of an Inspect log, which are the same in its `.json` and `.eval` forms."""

from typing import Any

from evaluator.samples import columns
from evaluator.samples.formats.record import Context, Fault, Record


def learn(header: Any, context: Context) -> None:
    findings = context.findings
    findings.format = "Inspect log"
    match header:
        case {"eval": {"model": model}}:
            findings.learn(model=model)
    match header:
        case {"eval": {"model_generate_config": {"temperature": value}}} | {
            "plan": {"config": {"temperature": value}}
        }:
            findings.learn(temperature=value)


def is_header(value: object) -> bool:
    return isinstance(value, dict) and "model" in value and bool({"run_id", "eval_id"} & {*value})


def read_sample(sample: Any, place: str, context: Context) -> Record | Fault:
    """A failed request gives a record with no text."""
    context.findings.format = "Inspect log"
    match sample:
        case {"id": task_id, "output": {"choices": [_, *_]}}:
            found = columns.replies_at(sample, ("output", "choices", "message"))
            texts = [text or "" for text in found.texts] or [""]
            usage = sample["output"].get("usage")
            return Record(place, task_id, texts, {"usage": usage} if usage else {})
        case {"id": task_id, "output": {"completion": str(text)}} if text or not sample.get(
            "error"
        ):
            return Record(place, task_id, [text])
        case {"id": task_id}:
            return Record(place, task_id, [])
    return Fault(place, "this is not an Inspect sample.")
