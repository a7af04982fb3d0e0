from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models.signals import post_delete, post_save

from leaderboard.benchmarks import registry
from leaderboard.benchmarks.models import benchmark_field
from leaderboard.submissions.models import Model, parameters_field
from leaderboard.work import revision
from leaderboard.work.models import Leased


def benchmark_choices() -> dict[str, str]:
    """Return no choices. A released migration names this function, so it must exist."""
    return {}


class Seed(models.Model):
    """Marks something as added once, so that it is not added again after staff delete it."""

    key = models.CharField(max_length=200, primary_key=True)

    def __str__(self) -> str:
        return self.key


class Fetch(Leased):
    """A request to fetch catalogue files. The row goes once that has been tried."""

    key = models.CharField(
        max_length=60, unique=True, blank=True, help_text="Blank for all not yet fetched."
    )

    class Meta:
        verbose_name_plural = "fetches"

    def __str__(self) -> str:
        return self.key or "The catalogue"


class ReportedScore(models.Model):
    """A claim that this site has not checked."""

    class Reporter(models.TextChoices):
        VENDOR = "vendor", "The model’s maker"
        EVALPLUS = "evalplus", "EvalPlus leaderboard"
        BENCHMARK = "benchmark", "The benchmark’s makers"
        OTHER = "other", "Another source"

    reported_by = models.CharField(max_length=10, choices=Reporter, default=Reporter.VENDOR)
    name = models.CharField(max_length=100, help_text="The model, as the source names it.")
    organisation = models.CharField(max_length=60, blank=True)
    open_weights = models.BooleanField(null=True, blank=True)
    parameters_b = parameters_field()
    benchmark = benchmark_field()
    k = models.PositiveIntegerField(
        default=1, validators=[MinValueValidator(1)], help_text="The tries allowed, as in pass@k."
    )
    percent = models.FloatField(
        "pass@k, in percent",
        null=True,
        blank=True,
        validators=[MinValueValidator(0), MaxValueValidator(100)],
        help_text="Leave it empty if the source's figure may be another k.",
    )
    caveat = models.TextField(blank=True, help_text="The setting, and any doubt about the figure.")
    is_unconfirmed = models.BooleanField(
        "unconfirmed", default=False, help_text="The figure could not be found at its source."
    )
    source_url = models.URLField(max_length=400)
    seen_in = models.CharField(max_length=400, blank=True, help_text="If not at the source itself.")
    model = models.ForeignKey(
        Model,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="reported_scores",
        help_text="The same release on this site, if there is one.",
    )

    def __str__(self) -> str:
        return f"{self.name} on {self.benchmark_id}"

    @property
    def share(self) -> float | None:
        return None if self.percent is None else round(self.percent / 100, 10)

    @property
    def benchmark_title(self) -> str:
        return registry.title_of(self.benchmark_id)

    @property
    def benchmark_track(self) -> str:
        benchmark = registry.find(self.benchmark_id)
        return benchmark.track if benchmark else ""

    @property
    def pass_at_k(self) -> dict[str, float]:
        return {} if self.share is None else {str(self.k): self.share}


post_save.connect(revision.advance, ReportedScore)
post_delete.connect(revision.advance, ReportedScore)
