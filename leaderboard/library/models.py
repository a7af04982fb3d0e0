from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from leaderboard.accounts.models import User, Visitor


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
    owner = models.ForeignKey(User, models.CASCADE, null=True, related_name="benchmarks")
    members = models.ManyToManyField(User, blank=True, related_name="team_benchmarks")
    is_public = models.BooleanField(default=False)

    objects = StoredBenchmarkQuerySet.as_manager()

    class Meta:
        verbose_name = "private benchmark"

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("benchmark", args=[self.name])

    def is_managed_by(self, visitor: Visitor) -> bool:
        return visitor.is_staff or (visitor.is_authenticated and self.owner_id == visitor.pk)


class Version(models.Model):
    """Its problems never change once it has been in use."""

    class State(models.TextChoices):
        WAITING = "waiting", "Being checked"
        FAULTY = "faulty", "Has faults"
        FAILED = "failed", "Could not be checked"
        CURRENT = "current", "In use"
        REPLACED = "replaced", "Replaced"

    benchmark = models.ForeignKey(StoredBenchmark, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    label = models.CharField(max_length=40, help_text="What its evaluations record.")
    digest = models.CharField(max_length=64, help_text="Of its file's problems.")
    rows = models.JSONField(help_text="In HumanEval's format.")
    problem_count = models.PositiveIntegerField()
    hides_tests = models.BooleanField(default=False)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    faults = models.JSONField(default=list, help_text="Pairs of a task_id and what is wrong.")
    error = models.TextField(blank=True)
    lease_until = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["benchmark", "number"], name="one_version")]

    def __str__(self) -> str:
        return f"Version {self.number}"


class Diagram(models.Model):
    version = models.ForeignKey(Version, models.CASCADE, related_name="diagrams", db_index=False)
    task_id = models.CharField(max_length=100)
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "task_id"], name="one_diagram")]

    def __str__(self) -> str:
        return self.task_id
