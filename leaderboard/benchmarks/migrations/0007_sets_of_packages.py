from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("library", "0006_full_sandbox"),
    ]

    operations = [
        migrations.AlterField(
            model_name="version",
            name="installed",
            field=models.TextField(blank=True, help_text="Exact versions, in a line for each set."),
        ),
    ]
