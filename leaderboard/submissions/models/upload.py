"""A file that was sent: its bytes, and then its samples."""

from typing import Any

from django.db import models
from django.urls import reverse
from django.utils import timezone

from evaluator.providers.finish_reasons import FinishReason
from evaluator.providers.usage import Usage
from leaderboard.accounts.models import User
from leaderboard.benchmarks.models import benchmark_field
from leaderboard.submissions.fields import ExactTextField
from leaderboard.submissions.models.keys import new_key
from leaderboard.work.models import Leased


class Upload(Leased):
    """One file. It is a draft until a submission is made from it."""

    class State(models.TextChoices):
        RECEIVING = "receiving"
        WAITING = "waiting"
        READING = "reading"
        READY = "ready"
        # It can be read in two ways, and its owner must choose.
        QUESTION = "question"
        # Something is wrong with the file.
        REJECTED = "rejected"
        OVER_QUOTA = "over_quota"
        DISCARDED = "discarded"

    # No submission can come of it any more.
    CLOSED = (State.REJECTED, State.OVER_QUOTA, State.DISCARDED)

    key = models.SlugField(unique=True, default=new_key, editable=False)
    owner = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="uploads")
    file_name = models.CharField(max_length=200)
    size = models.BigIntegerField(default=0)
    stored_bytes = models.BigIntegerField(default=0, help_text="Its bytes, and later its samples'.")
    sha256 = models.CharField(max_length=64, blank=True, db_index=True)
    benchmark = benchmark_field()
    is_guess = models.BooleanField(default=False, help_text="Nobody chose its benchmark.")
    state = models.CharField(max_length=12, choices=State, default=State.RECEIVING, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)
    # The fields of a submission to make as soon as the file is read, with nobody confirming.
    submit_as = models.JSONField(null=True, blank=True)

    settled_at = models.DateTimeField(
        default=timezone.now, help_text="When it last came to wait for its owner."
    )

    field = models.CharField(max_length=100, blank=True, help_text="The column the user named.")
    id_field = models.CharField(max_length=100, blank=True, help_text="Likewise, for the ids.")
    select = models.CharField(max_length=100, blank=True, help_text="The run the user chose.")
    findings = models.JSONField(default=dict, blank=True, help_text="What the file says of itself.")
    faults = models.JSONField(default=list, blank=True)
    sample_count = models.PositiveIntegerField(default=0)
    problem_count = models.PositiveIntegerField(default=0)
    fewest_samples = models.PositiveIntegerField(default=0, help_text="Of any problem that it has.")
    most_samples = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.file_name

    def get_absolute_url(self) -> str:
        return reverse("draft", args=[self.key])

    @property
    def choices(self) -> dict[str, str]:
        """Return what its owner has said of how to read it, by the reader's own names."""
        return {"field": self.field, "id_field": self.id_field, "select": self.select}

    @property
    def question(self) -> dict[str, Any] | None:
        """Return what its owner must still say: the `option` to set, a `text` and `choices`."""
        return self.findings.get("question") if self.state == self.State.QUESTION else None

    @property
    def awaits_its_step(self) -> bool:
        """Whether it is a checkpoint whose owner has yet to confirm its step."""
        return bool(self.submit_as and self.submit_as.get("is_step_unconfirmed"))

    @property
    def place_in_series(self) -> tuple[str, int] | None:
        """Return the name of the series that it was sent for, and its step."""
        details = self.submit_as or {}
        return (details["series"], details["step"]) if details.get("series") else None

    @property
    def is_pending(self) -> bool:
        return self.state in (self.State.RECEIVING, self.State.WAITING, self.State.READING)


class Chunk(models.Model):
    """Part of a draft's bytes. They are in the database because workers share no disk."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="chunks", db_index=False)
    number = models.PositiveIntegerField()
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "number"], name="one_chunk")]

    def __str__(self) -> str:
        return f"Chunk {self.number}"


class Sample(models.Model):
    """One answer to one problem, exactly as submitted."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="samples", db_index=False)
    position = models.PositiveIntegerField(help_text="In the file, from 0.")
    task_id = models.CharField(max_length=100)
    length = models.PositiveIntegerField()
    text = ExactTextField(editable=False)
    imports = ExactTextField(editable=False, default="", help_text="They go before the prompt.")
    usage = models.JSONField(null=True, editable=False, help_text="As `Usage.as_record` gives it.")
    ending = models.CharField(max_length=10, blank=True, help_text="Only if it was unusual.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "position"], name="one_sample")]
        indexes = [models.Index(fields=["upload", "task_id", "position"], name="sample_by_task")]

    def __str__(self) -> str:
        return f"Sample {self.position + 1} ({self.task_id})"

    @property
    def known_usage(self) -> Usage:
        return Usage.from_record(self.usage)

    @property
    def ending_label(self) -> str:
        return FinishReason(self.ending).label if self.ending else ""
