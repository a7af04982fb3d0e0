"""Reads each flag's sentence into its kind and evidence."""

import re
from typing import Any

from django.db import migrations

_PLAIN = {
    "references": "Most of its answers are the reference solutions, up to names, comments and layout.",
    "unchecked": "The site failed to compare its answers with others.",
}
_COPY = r"(\d+\.\d)% of its longer answers are those of (.*), at /submissions/([\w-]+)/\."


def _record(sentence: str) -> dict[str, Any]:
    if found := re.fullmatch(_COPY, sentence):
        share = float(found[1]) / 100
        source = {"key": found[3], "title": found[2], "share": share}
        return {"kind": "copy", "share": share, "sources": [source]}
    kinds = {text: kind for kind, text in _PLAIN.items()}
    return {"kind": kinds[sentence]} if sentence in kinds else {"kind": "note", "note": sentence}


def _sentence(record: dict[str, Any]) -> str:
    if record["kind"] == "copy":
        source = record["sources"][0]
        whose = f"{source['title']}, at /submissions/{source['key']}/"
        return f"{100 * record['share']:.1f}% of its longer answers are those of {whose}."
    return _PLAIN.get(record["kind"]) or record.get("note") or f"Held as: {record['kind']}."


def fill(apps: Any, schema_editor: Any) -> None:
    submissions = apps.get_model("submissions.Submission")._base_manager
    for pk, sentence in list(submissions.exclude(flag="").values_list("pk", "flag")):
        submissions.filter(pk=pk).update(flag_record=_record(sentence))


def undo(apps: Any, schema_editor: Any) -> None:
    submissions = apps.get_model("submissions.Submission")._base_manager
    for pk, record in list(
        submissions.filter(flag_record__isnull=False).values_list("pk", "flag_record")
    ):
        submissions.filter(pk=pk).update(flag=_sentence(record))


class Migration(migrations.Migration):
    dependencies = [("submissions", "0007_usage_and_runs")]

    operations = [migrations.RunPython(fill, undo)]
