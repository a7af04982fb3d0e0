import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import leaderboard.catalogue.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("submissions", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Seed",
            fields=[
                ("key", models.CharField(max_length=200, primary_key=True, serialize=False)),
            ],
        ),
        migrations.CreateModel(
            name="ReportedScore",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("vendor", "The model’s maker"),
                            ("evalplus", "EvalPlus leaderboard"),
                            ("other", "Another source"),
                        ],
                        default="vendor",
                        max_length=10,
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        help_text="The model, as the source names it.", max_length=100
                    ),
                ),
                ("organisation", models.CharField(blank=True, max_length=60)),
                ("open_weights", models.BooleanField(blank=True, null=True)),
                (
                    "parameters_b",
                    models.FloatField(
                        blank=True, null=True, verbose_name="parameters, in billions"
                    ),
                ),
                (
                    "benchmark",
                    models.CharField(
                        choices=leaderboard.catalogue.models.benchmark_choices, max_length=60
                    ),
                ),
                (
                    "pass_at_1",
                    models.FloatField(
                        blank=True,
                        help_text="Leave it empty if the source's figure may be another k.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="pass@1, in percent",
                    ),
                ),
                (
                    "caveat",
                    models.TextField(
                        blank=True, help_text="The setting, and any doubt about the figure."
                    ),
                ),
                ("source_url", models.URLField(max_length=400)),
                (
                    "seen_in",
                    models.CharField(
                        blank=True, help_text="If not at the source itself.", max_length=400
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        blank=True,
                        help_text="The same release on this site, if there is one.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="reported_scores",
                        to="submissions.model",
                    ),
                ),
            ],
        ),
    ]
