"""The parts of an Inspect log, which are the same in its `.json` and `.eval` forms."""

from typing import Any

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


def read_sample(sample: Any, place: str, context: Context) -> Record | Fault:
    context.findings.format = "Inspect log"
    match sample:
        case {"id": task_id, "output": {"choices": [_, *_] as choices}}:
            return Record(place, task_id, [_reply(choice) for choice in choices])
        case {"id": task_id, "output": {"completion": str(text)}} if text or not sample.get(
            "error"
        ):
            return Record(place, task_id, [text])
        case {"id": task_id}:
            # Counting it as empty would blame the model for a failed request.
            return Fault(
                place, f"{task_id!r:.40} has no reply. Finish the run with `inspect eval-retry`."
            )
    return Fault(place, "this is not an Inspect sample.")


def _reply(choice: object) -> str:
    match choice:
        case {"message": {"content": str(text)}}:
            return text
        case {"message": {"content": list(parts)}}:
            texts = (part.get("text") for part in parts if isinstance(part, dict))
            return "\n".join(text for text in texts if isinstance(text, str))
    return ""
