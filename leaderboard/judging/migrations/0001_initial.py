import datetime

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import leaderboard.submissions.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("submissions", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Program",
            fields=[
                ("sha256", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("code", leaderboard.submissions.fields.ExactTextField(editable=False)),
                (
                    "prompt_length",
                    models.PositiveIntegerField(help_text="How much of it is the prompt."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sweep",
            fields=[
                ("host", models.CharField(max_length=200, primary_key=True, serialize=False)),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Charge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("samples", models.PositiveIntegerField()),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="charges",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "submission",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="submissions.submission",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("benchmark", models.CharField(max_length=60)),
                ("benchmark_version", models.CharField(max_length=40)),
                (
                    "cleaner_version",
                    models.PositiveSmallIntegerField(help_text="0 means as submitted."),
                ),
                ("judge_version", models.PositiveSmallIntegerField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                            ("over_budget", "Over Budget"),
                        ],
                        db_index=True,
                        default="waiting",
                        max_length=12,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "stage",
                    models.PositiveSmallIntegerField(
                        help_text="Its turn among the submission's own."
                    ),
                ),
                ("total", models.PositiveIntegerField()),
                (
                    "cut",
                    models.PositiveIntegerField(
                        default=0, help_text="Samples handed out in batches so far."
                    ),
                ),
                ("judged", models.PositiveIntegerField(default=0)),
                ("started_at", models.DateTimeField(blank=True, null=True)),
                (
                    "turn_at",
                    models.DateTimeField(
                        default=datetime.datetime(2000, 1, 1, 0, 0, tzinfo=datetime.UTC),
                        help_text="The earliest has the next turn.",
                    ),
                ),
                (
                    "spent_seconds",
                    models.FloatField(default=0, help_text="Of its submission's CPU budget."),
                ),
                (
                    "is_rejudge",
                    models.BooleanField(default=False, help_text="It waits behind users' work."),
                ),
                ("reuses_verdicts", models.BooleanField(default=True)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                (
                    "tallies",
                    models.JSONField(
                        blank=True, default=dict, help_text="By task_id, then by verdict."
                    ),
                ),
                (
                    "cleanup",
                    models.JSONField(
                        blank=True, default=dict, help_text="Samples, by clean-up step."
                    ),
                ),
                (
                    "complete",
                    models.BooleanField(default=False, help_text="It covers every problem."),
                ),
                (
                    "changes",
                    models.JSONField(
                        blank=True, help_text="From the score that it replaced.", null=True
                    ),
                ),
                ("published", models.BooleanField(default=False)),
                (
                    "from_snapshot",
                    models.BooleanField(
                        default=False, help_text="It has tallies, but no verdicts."
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="evaluations",
                        to="submissions.submission",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Batch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.PositiveIntegerField()),
                ("stop", models.PositiveIntegerField()),
                ("lease", models.CharField(max_length=20)),
                ("lease_until", models.DateTimeField()),
                (
                    "attempts",
                    models.PositiveSmallIntegerField(
                        help_text="Claims since it last gave a verdict."
                    ),
                ),
                ("error", models.TextField(blank=True)),
                (
                    "evaluation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="batches",
                        to="judging.evaluation",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "batches",
            },
        ),
        migrations.CreateModel(
            name="Verdict",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("passed", "Passed"),
                            ("wrong_answer", "Wrong answer"),
                            ("runtime_error", "Runtime error"),
                            ("syntax_error", "Syntax error"),
                            ("no_code", "No code"),
                            ("timeout", "Timeout"),
                            ("out_of_memory", "Out of memory"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "cleanup",
                    models.CharField(
                        blank=True, help_text="The steps, space-separated.", max_length=200
                    ),
                ),
                ("detail", models.JSONField(default=dict)),
                ("cpu_seconds", models.FloatField()),
                ("peak_memory_bytes", models.BigIntegerField()),
                ("reuse_key", models.CharField(max_length=64, null=True)),
                (
                    "evaluation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="verdicts",
                        to="judging.evaluation",
                    ),
                ),
                (
                    "program",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="verdicts",
                        to="judging.program",
                    ),
                ),
                (
                    "sample",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="verdicts",
                        to="submissions.sample",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("host", models.CharField(max_length=200)),
                (
                    "number",
                    models.PositiveSmallIntegerField(help_text="Among the host's processes."),
                ),
                ("judge_version", models.PositiveSmallIntegerField()),
                ("confinement", models.CharField(blank=True, max_length=20)),
                (
                    "problem",
                    models.TextField(blank=True, help_text="Why it cannot judge, and the remedy."),
                ),
                (
                    "lacking",
                    models.JSONField(
                        default=dict, help_text="Benchmarks that it cannot judge, and why."
                    ),
                ),
                ("seen_at", models.DateTimeField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("host", "number"), name="one_worker")
                ],
            },
        ),
        migrations.AddIndex(
            model_name="evaluation",
            index=models.Index(fields=["submission", "published"], name="published_scores"),
        ),
        migrations.AddIndex(
            model_name="verdict",
            index=models.Index(
                condition=models.Q(("reuse_key__isnull", False)),
                fields=["reuse_key"],
                name="reusable_verdicts",
            ),
        ),
        migrations.AddConstraint(
            model_name="verdict",
            constraint=models.UniqueConstraint(fields=("evaluation", "sample"), name="one_verdict"),
        ),
    ]
