"""The parts of an Inspect log, which are the same in its `.json` and `.eval` forms."""

from typing import Any

from evaluator.files import names
from evaluator.samples import columns, replies
from evaluator.samples.formats.record import Context, Fault, Row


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


def read_sample(sample: Any, place: str, context: Context) -> Row | Fault:
    context.findings.format = "Inspect log"
    if not isinstance(sample, dict) or "id" not in sample:
        return Fault(place, "this is not an Inspect sample.")
    output = sample["output"] if isinstance(sample.get("output"), dict) else {}
    texts = (
        columns.replies_at(output, ("choices", "message")).texts if output.get("choices") else []
    )
    if not texts and "completion" in output and (output["completion"] or not sample.get("error")):
        texts = [output["completion"]]
    fields = {"usage": output["usage"]} if output.get("usage") else {}
    if reasons := replies.finish_reasons(output.get("choices")):
        fields["choices"] = [{"finish_reason": reason} for reason in reasons]
    said = {names.KEY: sample["id"], names.VALUE: texts or None}
    return Row(place, fields, said if texts else said | {"error": "no reply"})
