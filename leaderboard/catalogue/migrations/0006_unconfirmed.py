from typing import Any

from django.db import migrations, models


def fill(apps: Any, schema_editor: Any) -> None:
    scores = apps.get_model("catalogue.ReportedScore").objects
    scores.filter(caveat__icontains="unconfirmed").update(is_unconfirmed=True)


class Migration(migrations.Migration):
    dependencies = [("catalogue", "0005_reported_by")]

    operations = [
        migrations.AddField(
            model_name="reportedscore",
            name="is_unconfirmed",
            field=models.BooleanField(
                default=False,
                help_text="The figure could not be found at its source.",
                verbose_name="unconfirmed",
            ),
        ),
        migrations.RunPython(fill, migrations.RunPython.noop),
    ]
