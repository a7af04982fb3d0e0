from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("judging", "0007_fill_causes")]

    operations = [
        migrations.AlterField(
            model_name="evaluation",
            name="causes",
            field=models.JSONField(
                blank=True, default=dict, help_text="By cause, then by task_id."
            ),
        ),
    ]
