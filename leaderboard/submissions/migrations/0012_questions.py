"""Version 1.0.0 stored a draft's question as only the names of some columns."""

from typing import Any

from django.db import migrations


def fill(apps: Any, schema_editor: Any) -> None:
    for upload in apps.get_model("submissions.Upload").objects.filter(state="question"):
        names = upload.findings.get("field_choices")
        if names and "question" not in upload.findings:
            upload.findings["question"] = {
                "option": "field",
                "text": "Which field holds the answers?",
                "choices": [{"value": name, "about": ""} for name in names],
            }
            upload.save(update_fields=["findings"])


class Migration(migrations.Migration):
    dependencies = [("submissions", "0011_provider_id")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
