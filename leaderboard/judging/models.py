from datetime import UTC, datetime

from django.db import models
from django.utils import timezone

from evaluator import verdicts
from leaderboard.accounts.models import User
from leaderboard.library import shelf
from leaderboard.submissions.fields import ExactTextField
from leaderboard.submissions.models import Sample, Submission

NEVER = datetime(2000, 1, 1, tzinfo=UTC)


class Evaluation(models.Model):
    """One submission judged on one benchmark version, in one mode, by one judge version."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"
        OVER_BUDGET = "over_budget"

    UNFINISHED = (Status.WAITING, Status.RUNNING)
    STOPPED = (Status.FAILED, Status.OVER_BUDGET, Status.CANCELLED)

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="evaluations")
    benchmark = models.CharField(max_length=60)
    benchmark_version = models.CharField(max_length=40)
    cleaner_version = models.PositiveSmallIntegerField(help_text="0 means as submitted.")
    judge_version = models.PositiveSmallIntegerField()
    status = models.CharField(max_length=12, choices=Status, default=Status.WAITING, db_index=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    stage = models.PositiveSmallIntegerField(help_text="Its turn among the submission's own.")
    total = models.PositiveIntegerField()
    cut = models.PositiveIntegerField(default=0, help_text="Samples handed out in batches so far.")
    judged = models.PositiveIntegerField(default=0)
    started_at = models.DateTimeField(null=True, blank=True)
    turn_at = models.DateTimeField(default=NEVER, help_text="The earliest has the next turn.")
    spent_seconds = models.FloatField(default=0, help_text="Of its submission's CPU budget.")
    is_rejudge = models.BooleanField(default=False, help_text="It waits behind users' work.")
    reuses_verdicts = models.BooleanField(default=True)

    # These are written together, once every sample has a verdict, and never change afterwards.
    finished_at = models.DateTimeField(null=True, blank=True)
    tallies = models.JSONField(default=dict, blank=True, help_text="By task_id, then by verdict.")
    cleanup = models.JSONField(default=dict, blank=True, help_text="Samples, by clean-up step.")
    complete = models.BooleanField(default=False, help_text="It covers every problem.")
    changes = models.JSONField(null=True, blank=True, help_text="From the score that it replaced.")
    # Whether this is the score that pages show. A newer evaluation takes over only when whole.
    published = models.BooleanField(default=False)
    from_snapshot = models.BooleanField(default=False, help_text="It has tallies, but no verdicts.")

    class Meta:
        indexes = [models.Index(fields=["submission", "published"], name="published_scores")]

    def __str__(self) -> str:
        return f"{self.benchmark_title}, {self.mode.replace('_', ' ')}"

    @property
    def cleaned(self) -> bool:
        return self.cleaner_version > 0

    @property
    def provenance(self) -> str:
        return "snapshot" if self.from_snapshot else "run_here"

    @property
    def mode(self) -> str:
        return "cleaned" if self.cleaned else "as_submitted"

    @property
    def benchmark_title(self) -> str:
        known = shelf.find(self.benchmark)
        return known.title if known else self.benchmark


class Batch(models.Model):
    """A run of an evaluation's samples. It exists from its first claim until it is judged."""

    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="batches")
    start = models.PositiveIntegerField()
    stop = models.PositiveIntegerField()
    lease = models.CharField(max_length=20)
    lease_until = models.DateTimeField()
    attempts = models.PositiveSmallIntegerField(help_text="Claims since it last gave a verdict.")
    error = models.TextField(blank=True)

    class Meta:
        verbose_name_plural = "batches"

    def __str__(self) -> str:
        return f"Samples {self.start + 1} to {self.stop}"


class Program(models.Model):
    """Code that ran, stored once however many verdicts it has."""

    sha256 = models.CharField(max_length=64, primary_key=True)
    code = ExactTextField(editable=False)
    prompt_length = models.PositiveIntegerField(help_text="How much of it is the prompt.")

    def __str__(self) -> str:
        return self.sha256[:12]

    @property
    def prompt(self) -> str:
        return self.code[: self.prompt_length]

    @property
    def answer(self) -> str:
        return self.code[self.prompt_length :]


class Verdict(models.Model):
    evaluation = models.ForeignKey(
        Evaluation, models.CASCADE, related_name="verdicts", db_index=False
    )
    sample = models.ForeignKey(Sample, models.CASCADE, related_name="verdicts")
    kind = models.CharField(
        max_length=16, choices=[(each.value, each.label) for each in verdicts.SCORED_VERDICTS]
    )
    program = models.ForeignKey(Program, models.PROTECT, null=True, related_name="verdicts")
    cleanup = models.CharField(max_length=200, blank=True, help_text="The steps, space-separated.")
    detail = models.JSONField(default=dict)
    cpu_seconds = models.FloatField()
    peak_memory_bytes = models.BigIntegerField()
    # Only on a verdict that was really run, and that holds for any identical program.
    reuse_key = models.CharField(max_length=64, null=True)  # noqa: DJ001

    class Meta:
        constraints = [models.UniqueConstraint(fields=["evaluation", "sample"], name="one_verdict")]
        indexes = [
            models.Index(
                fields=["reuse_key"],
                name="reusable_verdicts",
                condition=models.Q(reuse_key__isnull=False),
            )
        ]

    def __str__(self) -> str:
        return self.get_kind_display()


class Charge(models.Model):
    """One submission's share of a daily quota. It outlives the submission, unless refunded."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="charges")
    submission = models.OneToOneField(Submission, models.SET_NULL, null=True, related_name="+")
    samples = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"{self.samples} samples"


class Sweep(models.Model):
    """When a host's sweeper last ran."""

    host = models.CharField(max_length=200, primary_key=True)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.host


class Worker(models.Model):
    """A process that judges, with the result of its last self-test."""

    host = models.CharField(max_length=200)
    number = models.PositiveSmallIntegerField(help_text="Among the host's processes.")
    judge_version = models.PositiveSmallIntegerField()
    confinement = models.CharField(max_length=20, blank=True)
    problem = models.TextField(blank=True, help_text="Why it cannot judge, and the remedy.")
    lacking = models.JSONField(default=dict, help_text="Benchmarks that it cannot judge, and why.")
    seen_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["host", "number"], name="one_worker")]

    def __str__(self) -> str:
        return f"{self.host} ({self.number})"
