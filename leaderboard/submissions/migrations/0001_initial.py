import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import leaderboard.submissions.fields
import leaderboard.submissions.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Model",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(max_length=120, unique=True)),
                ("name", models.CharField(max_length=100)),
                ("organisation", models.CharField(blank=True, max_length=60)),
                (
                    "parameters_b",
                    models.FloatField(
                        blank=True, null=True, verbose_name="parameters, in billions"
                    ),
                ),
                ("open_weights", models.BooleanField(blank=True, null=True)),
                ("release_date", models.DateField(blank=True, null=True)),
                ("training_cutoff", models.DateField(blank=True, null=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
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
                ("file_name", models.CharField(max_length=200)),
                ("size", models.BigIntegerField(default=0)),
                (
                    "stored_bytes",
                    models.BigIntegerField(
                        default=0, help_text="Its bytes, and later its samples'."
                    ),
                ),
                ("sha256", models.CharField(blank=True, db_index=True, max_length=64)),
                ("benchmark", models.CharField(max_length=60)),
                (
                    "is_guess",
                    models.BooleanField(default=False, help_text="Nobody chose its benchmark."),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("receiving", "Receiving"),
                            ("waiting", "Waiting"),
                            ("reading", "Reading"),
                            ("ready", "Ready"),
                            ("rejected", "Rejected"),
                        ],
                        db_index=True,
                        default="receiving",
                        max_length=12,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("submit_as", models.JSONField(blank=True, null=True)),
                ("lease", models.CharField(blank=True, max_length=20)),
                ("lease_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                (
                    "field",
                    models.CharField(
                        blank=True, help_text="The column the user named.", max_length=100
                    ),
                ),
                (
                    "findings",
                    models.JSONField(
                        blank=True, default=dict, help_text="What the file says of itself."
                    ),
                ),
                ("faults", models.JSONField(blank=True, default=list)),
                (
                    "is_over_quota",
                    models.BooleanField(
                        default=False, help_text="That, not its file, rejected it."
                    ),
                ),
                ("sample_count", models.PositiveIntegerField(default=0)),
                ("problem_count", models.PositiveIntegerField(default=0)),
                (
                    "fewest_samples",
                    models.PositiveIntegerField(default=0, help_text="Of any problem that it has."),
                ),
                ("most_samples", models.PositiveIntegerField(default=0)),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="uploads",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Submission",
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
                (
                    "source",
                    models.CharField(
                        editable=False,
                        help_text="Its key in the catalogue.",
                        max_length=60,
                        null=True,
                        unique=True,
                    ),
                ),
                (
                    "benchmark",
                    models.CharField(help_text="The one that the samples answer.", max_length=60),
                ),
                (
                    "visibility",
                    models.CharField(
                        choices=[
                            ("listed", "Listed on the leaderboard"),
                            ("link", "Unlisted: anyone with the link"),
                            ("private", "Private: only you and the site’s staff"),
                            ("review", "Waiting for review"),
                        ],
                        default="listed",
                        max_length=10,
                    ),
                ),
                ("temperature", models.FloatField(blank=True, null=True)),
                ("prompt_style", models.CharField(blank=True, max_length=100)),
                ("notes", models.TextField(blank=True, max_length=2000)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("updated_at", models.DateTimeField(auto_now=True)),
                (
                    "review_note",
                    models.CharField(
                        blank=True, help_text="Why it was not listed.", max_length=500
                    ),
                ),
                ("is_screened", models.BooleanField(default=True, editable=False)),
                (
                    "flag",
                    models.CharField(
                        blank=True, help_text="Why only staff can list it.", max_length=500
                    ),
                ),
                ("measures_taken", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "cpu_budget",
                    models.FloatField(
                        blank=True, help_text="In seconds. Empty for none.", null=True
                    ),
                ),
                ("is_deleted", models.BooleanField(default=False, editable=False)),
                (
                    "model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="submissions",
                        to="submissions.model",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="submissions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "upload",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="submission",
                        to="submissions.upload",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sample",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField(help_text="In the file, from 0.")),
                ("task_id", models.CharField(max_length=100)),
                ("length", models.PositiveIntegerField()),
                ("text", leaderboard.submissions.fields.ExactTextField(editable=False)),
                (
                    "imports",
                    leaderboard.submissions.fields.ExactTextField(
                        default="", editable=False, help_text="They go before the prompt."
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="samples",
                        to="submissions.upload",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["upload", "task_id", "position"], name="sample_by_task")
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("upload", "position"), name="one_sample")
                ],
            },
        ),
        migrations.CreateModel(
            name="Chunk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("content", models.BinaryField()),
                (
                    "upload",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="chunks",
                        to="submissions.upload",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("upload", "number"), name="one_chunk")
                ],
            },
        ),
    ]
