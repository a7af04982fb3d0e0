from django.db import models
from django.db.models import Q
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone

from evaluator.benchmarks.team_settings import TeamSettings
from leaderboard.accounts.models import User, Visitor
from leaderboard.work import revision
from leaderboard.work.models import Leased


class DataFile(models.Model):
    """A pinned benchmark file. One host fetches it, and the others read it from here."""

    sha256 = models.CharField(max_length=64, primary_key=True)
    content = models.BinaryField()

    def __str__(self) -> str:
        return self.sha256[:12]


class StoredBenchmarkQuerySet(models.QuerySet["StoredBenchmark"]):
    def open_to(self, visitor: Visitor) -> "StoredBenchmarkQuerySet":
        if visitor.is_staff:
            return self
        allowed = Q(is_public=True)
        if visitor.is_authenticated:
            allowed |= Q(owner=visitor) | Q(pk__in=visitor.team_benchmarks.values("pk"))
        return self.filter(allowed)


class StoredBenchmark(models.Model):
    """One whose problems came from a file: a team's own, or HumanEval-V, which has no owner."""

    name = models.SlugField(max_length=40, unique=True)
    title = models.CharField(max_length=60)
    about = models.TextField(max_length=1000, blank=True)
    owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="benchmarks")
    members = models.ManyToManyField(User, blank=True, related_name="team_benchmarks")
    is_public = models.BooleanField(default=False)
    approved_packages = models.JSONField(default=list, editable=False)

    objects = StoredBenchmarkQuerySet.as_manager()

    class Meta:
        verbose_name = "private benchmark"

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("benchmark", args=[self.name])

    def newest_version(self) -> "Version":
        return self.versions.defer(*Version.LARGE).latest("number")

    def is_managed_by(self, visitor: Visitor) -> bool:
        return visitor.is_staff or (visitor.is_authenticated and self.owner_id == visitor.pk)


class BenchmarkName(models.Model):
    """The name of one benchmark in this site's addresses. Every row about a benchmark points here.

    A built-in benchmark and a team's can never share a row, and so never share their submissions.
    """

    name = models.CharField(max_length=60, primary_key=True)
    declared_as = models.CharField(  # noqa: DJ001
        max_length=60, null=True, unique=True, help_text="A built-in benchmark's name in the code."
    )
    # With neither, it was a team's that has been deleted.
    team = models.OneToOneField(StoredBenchmark, models.SET_NULL, null=True, related_name="+")

    class Meta:
        verbose_name = "benchmark"
        constraints = [
            models.CheckConstraint(
                condition=Q(declared_as=None) | Q(team=None), name="built_in_or_a_teams"
            )
        ]

    def __str__(self) -> str:
        return self.name


def benchmark_field(help_text: str = "") -> "models.ForeignKey[BenchmarkName, BenchmarkName]":
    """Return the field for a row about a benchmark, whose `benchmark_id` is then its name."""
    return models.ForeignKey(
        BenchmarkName,
        models.PROTECT,
        db_column="benchmark",
        db_index=False,
        related_name="+",
        help_text=help_text,
    )


@receiver(post_save, sender=StoredBenchmark)
def _take_name(instance: StoredBenchmark, created: bool, **_: object) -> None:
    """Give a team's new benchmark its name. Raises IntegrityError if a built-in one has it."""
    if created and instance.owner_id:
        BenchmarkName.objects.update_or_create(name=instance.name, defaults={"team": instance})


post_save.connect(revision.advance, StoredBenchmark)
post_delete.connect(revision.advance, StoredBenchmark)


class Version(Leased):
    """Its problems never change once it has been in use."""

    class State(models.TextChoices):
        UNAPPROVED = "unapproved", "Waiting for staff"
        DECLINED = "declined", "Its packages were declined"
        WAITING = "waiting", "Being checked"
        FAULTY = "faulty", "Has faults"
        FAILED = "failed", "Could not be checked"
        CURRENT = "current", "In use"
        REPLACED = "replaced", "Replaced"

    # The columns that may hold megabytes.
    LARGE = ("rows", "settings")

    benchmark = models.ForeignKey(StoredBenchmark, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    label = models.CharField(max_length=40, help_text="What its evaluations record.")
    digest = models.CharField(max_length=64, help_text="Of its file's problems.")
    rows = models.JSONField(help_text="In HumanEval's format.")
    settings = models.JSONField(default=dict, help_text="As `TeamSettings.as_record` gives them.")
    packages = models.JSONField(default=list, help_text="As its file names them.")
    installed = models.TextField(blank=True, help_text="Exact versions, in a line for each set.")
    needs_full_sandbox = models.BooleanField(
        default=False, help_text="It may use the full sandbox."
    )
    problem_count = models.PositiveIntegerField()
    hides_tests = models.BooleanField(default=False)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    faults = models.JSONField(default=list, help_text="Pairs of a task_id and what is wrong.")
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["benchmark", "number"], name="one_version"),
            models.UniqueConstraint(
                fields=["benchmark"], condition=Q(state="current"), name="one_current_version"
            ),
        ]

    def __str__(self) -> str:
        return f"Version {self.number}"

    @property
    def team_settings(self) -> TeamSettings:
        return TeamSettings.from_record(self.settings)


class Diagram(models.Model):
    version = models.ForeignKey(Version, models.CASCADE, related_name="diagrams", db_index=False)
    task_id = models.CharField(max_length=100)
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "task_id"], name="one_diagram")]

    def __str__(self) -> str:
        return self.task_id
