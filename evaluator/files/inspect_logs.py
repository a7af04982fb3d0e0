"""Inspect's logs, as `.json` and as `.eval`, which is a zip of the same parts."""

from collections.abc import Iterator
from typing import Any

from evaluator.files import names, streams
from evaluator.files.archives import Archive
from evaluator.files.decoding import Text
from evaluator.files.json_stream import JsonStream, Node
from evaluator.files.rows import Context, Fault, Found, Row

_JOURNAL, _HEADER = "_journal/start.json", "header.json"


def is_log(archive: Archive) -> bool:
    return _JOURNAL in archive.names or {_HEADER, "summaries.json"}.issubset(archive.names)


def is_header(value: object) -> bool:
    """Whether it is what a log has under "eval"."""
    return isinstance(value, dict) and "model" in value and bool({"run_id", "eval_id"} & {*value})


def read_archive(archive: Archive, context: Context) -> Found:
    context.format = "Inspect log"
    settings: dict[str, Any] = {}
    samples = {name for name in archive.names if name.startswith("samples/")}
    for name, file in archive.open_each(samples | {_JOURNAL, _HEADER}.intersection(archive.names)):
        content, _ = streams.unpacked(file, context.meter)
        document = JsonStream(Text(content), context.meter).value()
        if name in samples:
            yield _row(document, f"{name:.120}", settings, context)
        else:
            settings = _settings_in(document) | settings


def read_json(header: object, rest: Iterator[tuple[Any, Node]], context: Context) -> Found:
    """`header` is the log's "eval", and `rest` the fields that follow it."""
    context.format = "Inspect log"
    settings = _settings_in({"eval": header})
    for key, part in rest:
        settings = _settings_in({key: part.value}) | settings
        if key == "samples" and isinstance(part.value, list):
            for _, sample in part.children():
                if not sample.is_whole:
                    raise context.limits.row_refusal(sample.place)
                yield _row(sample.value, sample.place, settings, context)


def _settings_in(header: object) -> dict[str, Any]:
    settings = {}
    match header:
        case {"eval": {"model": model}}:
            settings["model"] = model
    match header:
        case {"eval": {"model_generate_config": {"temperature": value}}}:
            settings["temperature"] = value
        case {"plan": {"config": {"temperature": value}}}:
            settings["temperature"] = value
    return settings


def _row(sample: Any, place: str, settings: dict[str, Any], context: Context) -> Row | Fault:
    if not isinstance(sample, dict) or "id" not in sample:
        return Fault(place, "this is not an Inspect sample.")
    output = sample["output"] if isinstance(sample.get("output"), dict) else {}
    choices = output["choices"] if isinstance(output.get("choices"), list) else []
    choices = [choice for choice in choices if isinstance(choice, dict)]
    texts = ["".join(context.clues.model_turns(choice.get("message")) or ()) for choice in choices]
    if not texts and "completion" in output and (output["completion"] or not sample.get("error")):
        texts = [output["completion"]]
    fields = {"usage": output["usage"]} if output.get("usage") else {}
    if reasons := [choice["stop_reason"] for choice in choices if choice.get("stop_reason")]:
        fields["choices"] = [{"finish_reason": reason} for reason in reasons]
    reply = {names.VALUE: texts} if texts else {names.VALUE: None, "error": "no reply"}
    return Row(place, fields, {"id": sample["id"], **reply, **settings})
