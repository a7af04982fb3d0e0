from django.db import models
from django.db.models import Q
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone

from evaluator.sandbox import verdicts
from evaluator.scoring import causes
from leaderboard.benchmarks import registry
from leaderboard.benchmarks.models import benchmark_field
from leaderboard.submissions.fields import ExactTextField
from leaderboard.submissions.models import Sample, Submission
from leaderboard.work import revision
from leaderboard.work.models import LONG_AGO, Leased


class Mode(models.TextChoices):
    CLEANED = "cleaned"
    AS_SUBMITTED = "as_submitted"


class Evaluation(models.Model):
    """One submission judged on one benchmark version, in one mode, by one judge version."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"
        OVER_BUDGET = "over_budget"
        # This version of the benchmark has none of the problems that the submission answers.
        NO_PROBLEMS = "no_problems"

    UNFINISHED = (Status.WAITING, Status.RUNNING)
    STOPPED = (Status.FAILED, Status.OVER_BUDGET, Status.CANCELLED)
    # Columns to leave out of a query that lists many.
    LARGE = ("tallies", "causes")

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="evaluations")
    benchmark = benchmark_field()
    benchmark_version = models.CharField(max_length=40)
    mode = models.CharField(max_length=12, choices=Mode)
    cleaner_version = models.PositiveSmallIntegerField(null=True, help_text="If it was cleaned.")
    judge_version = models.PositiveSmallIntegerField()
    status = models.CharField(max_length=12, choices=Status, default=Status.WAITING, db_index=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    is_main = models.BooleanField(
        help_text="It is cleaned, and on the benchmark that was answered."
    )
    queue_order = models.PositiveSmallIntegerField(help_text="Among its submission's evaluations.")
    total = models.PositiveIntegerField()
    dispatched_count = models.PositiveIntegerField(default=0, help_text="Samples put in batches.")
    judged = models.PositiveIntegerField(default=0)
    started_at = models.DateTimeField(null=True, blank=True)
    turn_at = models.DateTimeField(default=LONG_AGO, help_text="The earliest has the next turn.")
    spent_seconds = models.FloatField(default=0, help_text="Of its submission's CPU budget.")
    is_rejudge = models.BooleanField(default=False, help_text="It waits behind users' work.")
    reuses_verdicts = models.BooleanField(default=True)

    # These are written together, once every sample has a verdict, and never change afterwards.
    finished_at = models.DateTimeField(null=True, blank=True)
    tallies = models.JSONField(default=dict, blank=True, help_text="By task_id, then by verdict.")
    causes = models.JSONField(default=dict, blank=True, help_text="By cause, then by task_id.")
    cleanup = models.JSONField(default=dict, blank=True, help_text="Samples, by clean-up step.")
    complete = models.BooleanField(default=False, help_text="It covers every problem.")
    changes = models.JSONField(null=True, blank=True, help_text="From the score that it replaced.")
    # Whether this is the score that pages show. A newer evaluation takes over only when whole.
    published = models.BooleanField(default=False)
    from_snapshot = models.BooleanField(default=False, help_text="It has tallies, but no verdicts.")

    class Meta:
        indexes = [models.Index(fields=["submission", "published"], name="published_scores")]
        constraints = [
            models.UniqueConstraint(
                fields=["submission", "benchmark", "mode"],
                condition=Q(published=True),
                name="one_published_evaluation",
            ),
            models.CheckConstraint(
                condition=Q(published=False) | Q(status="done"), name="published_only_when_done"
            ),
            models.CheckConstraint(
                condition=Q(mode="cleaned", cleaner_version__isnull=False)
                | Q(mode="as_submitted", cleaner_version__isnull=True),
                name="cleaner_only_when_cleaned",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.benchmark_title}, {self.mode.replace('_', ' ')}"

    @property
    def cleaned(self) -> bool:
        return self.mode == Mode.CLEANED

    @property
    def shown_status(self) -> str:
        return self.Status.FAILED if self.status == self.Status.NO_PROBLEMS else self.status

    @property
    def provenance(self) -> str:
        return "snapshot" if self.from_snapshot else "run_here"

    @property
    def benchmark_title(self) -> str:
        return registry.title_of(self.benchmark_id)


@receiver(post_delete, sender=Evaluation)
def _note_deletion(instance: Evaluation, **_: object) -> None:
    if instance.published:
        revision.advance()


class Batch(Leased):
    """A run of an evaluation's samples. It exists from its first claim until it is judged."""

    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="batches")
    start = models.PositiveIntegerField()
    stop = models.PositiveIntegerField()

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
        max_length=16,
        choices=[(verdict.value, verdict.label) for verdict in verdicts.SCORED_VERDICTS],
    )
    program = models.ForeignKey(Program, models.PROTECT, null=True, related_name="verdicts")
    cleanup = models.CharField(max_length=200, blank=True, help_text="The steps, space-separated.")
    detail = models.JSONField(default=dict)
    withheld_detail = models.JSONField(null=True, help_text="Of a hidden test, for a second try.")
    cause = models.CharField(max_length=60, null=True, help_text="If it failed.")  # noqa: DJ001
    tests = models.JSONField(null=True, help_text="As `stored_tests.as_record` gives them.")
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

    @property
    def cause_label(self) -> str:
        """Its cause in words, unless that would only repeat the verdict."""
        if not self.cause or self.cause in (self.kind, "wrong_value"):
            return ""
        return causes.described(self.cause).label


class Worker(models.Model):
    """A process that judges, with the result of its last self-test."""

    host = models.CharField(max_length=200)
    number = models.PositiveSmallIntegerField(help_text="Among the host's processes.")
    judge_version = models.PositiveSmallIntegerField()
    confinement = models.CharField(max_length=20, blank=True)
    problem = models.TextField(blank=True, help_text="Why it cannot judge, and the remedy.")
    lacking = models.JSONField(default=dict, help_text="Benchmarks that it cannot judge, and why.")
    installing = models.JSONField(
        default=dict, help_text="Benchmarks whose packages it is installing, and how far it is."
    )
    seen_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["host", "number"], name="one_worker")]

    def __str__(self) -> str:
        return f"{self.host} ({self.number})"
