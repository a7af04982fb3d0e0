from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("submissions", "0006_prices")]

    operations = [
        migrations.AddField(
            model_name="sample",
            name="ending",
            field=models.CharField(blank=True, help_text="Only if it was unusual.", max_length=10),
        ),
        migrations.AddField(
            model_name="sample",
            name="usage",
            field=models.JSONField(
                editable=False, help_text="As `Usage.as_record` gives it.", null=True
            ),
        ),
        migrations.AddField(
            model_name="submission",
            name="asked",
            field=models.JSONField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="submission",
            name="endings",
            field=models.JSONField(
                default=dict, editable=False, help_text="Samples, by their ending."
            ),
        ),
        migrations.AddField(
            model_name="submission",
            name="usage",
            field=models.JSONField(editable=False, help_text="The sum of its samples'.", null=True),
        ),
        migrations.AddField(
            model_name="submission",
            name="flag_record",
            field=models.JSONField(editable=False, help_text="Why it was held.", null=True),
        ),
    ]
