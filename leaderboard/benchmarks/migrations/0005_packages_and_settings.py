from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("library", "0004_constraints"),
    ]

    operations = [
        migrations.AddField(
            model_name="storedbenchmark",
            name="approved_packages",
            field=models.JSONField(default=list, editable=False),
        ),
        migrations.AddField(
            model_name="version",
            name="installed",
            field=models.TextField(blank=True, help_text="Their exact versions, space-separated."),
        ),
        migrations.AddField(
            model_name="version",
            name="needs_room",
            field=models.BooleanField(default=False, help_text="It may use the roomy sandbox."),
        ),
        migrations.AddField(
            model_name="version",
            name="packages",
            field=models.JSONField(default=list, help_text="As its file names them."),
        ),
        migrations.AddField(
            model_name="version",
            name="settings",
            field=models.JSONField(
                default=dict, help_text="As `TeamSettings.as_record` gives them."
            ),
        ),
        migrations.AlterField(
            model_name="version",
            name="state",
            field=models.CharField(
                choices=[
                    ("unapproved", "Waiting for staff"),
                    ("declined", "Its packages were declined"),
                    ("waiting", "Being checked"),
                    ("faulty", "Has faults"),
                    ("failed", "Could not be checked"),
                    ("current", "In use"),
                    ("replaced", "Replaced"),
                ],
                db_index=True,
                default="waiting",
                max_length=10,
            ),
        ),
    ]
