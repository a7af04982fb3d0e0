from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_notices"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="may_run_models",
            field=models.BooleanField(
                default=False,
                help_text="They may spend the site’s money on runs. Staff always may.",
            ),
        ),
    ]
