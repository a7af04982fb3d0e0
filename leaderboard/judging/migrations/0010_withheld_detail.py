from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0009_worker_installing"),
    ]

    operations = [
        migrations.AddField(
            model_name="verdict",
            name="withheld_detail",
            field=models.JSONField(help_text="Of a hidden test, for a second try.", null=True),
        ),
    ]
