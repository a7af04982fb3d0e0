from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0004_constraints"),
    ]

    operations = [
        migrations.AddField(
            model_name="verdict",
            name="tests",
            field=models.JSONField(help_text="As `stored_tests.as_record` gives them.", null=True),
        ),
    ]
