import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import leaderboard.submissions.models


class Migration(migrations.Migration):
    dependencies = [
        ("library", "0007_sets_of_packages"),
        ("runs", "0003_one_model_for_each_id"),
        ("submissions", "0012_questions"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Trial",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.SlugField(
                        default=leaderboard.submissions.models.new_key, editable=False, unique=True
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="part",
            name="one_part",
        ),
        migrations.AddField(
            model_name="part",
            name="first_tries",
            field=models.JSONField(
                default=dict,
                help_text="For a second try, by task_id: a sample's id, verdict and detail.",
            ),
        ),
        migrations.AddField(
            model_name="part",
            name="is_second_try",
            field=models.BooleanField(default=False, help_text="It has only what failed at first."),
        ),
        migrations.AddField(
            model_name="run",
            name="has_second_try",
            field=models.BooleanField(default=False, help_text="A failure is asked about again."),
        ),
        migrations.AddConstraint(
            model_name="part",
            constraint=models.UniqueConstraint(
                fields=("run", "benchmark", "is_second_try"), name="one_part"
            ),
        ),
        migrations.AddField(
            model_name="trial",
            name="benchmark",
            field=models.ForeignKey(
                db_column="benchmark",
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="library.benchmarkname",
            ),
        ),
        migrations.AddField(
            model_name="trial",
            name="owner",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="trials",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="trial",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="runs",
                to="runs.trial",
            ),
        ),
    ]
