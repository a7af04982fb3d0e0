"""A submission, who may see it, and the series that it may belong to."""

from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models, transaction
from django.db.models import Q
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone

from evaluator.providers.usage import Usage
from leaderboard.accounts.models import User, Visitor
from leaderboard.benchmarks import registry
from leaderboard.benchmarks.models import BenchmarkName, StoredBenchmark, benchmark_field
from leaderboard.submissions.flag import Flag
from leaderboard.submissions.models.keys import new_key
from leaderboard.submissions.models.model import Model
from leaderboard.submissions.models.upload import Upload
from leaderboard.work import revision


class Series(models.Model):
    """One user's checkpoints of one training run. Whoever knows its key sees those not private."""

    key = models.SlugField(unique=True, default=new_key, editable=False)
    owner = models.ForeignKey(User, models.CASCADE, related_name="series")
    name = models.CharField(max_length=70)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "series"
        constraints = [models.UniqueConstraint(fields=["owner", "name"], name="one_series")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("series", args=[self.key])

    def is_managed_by(self, visitor: Visitor) -> bool:
        return visitor.is_staff or self.owner_id == visitor.pk

    def checkpoints_open_to(self, visitor: Visitor) -> "SubmissionQuerySet":
        return Submission.objects.open_to(visitor).filter(series=self)

    def drafts(self) -> "models.QuerySet[Upload]":
        """Return the files that were sent for it, and have not become submissions."""
        sent = self.owner.uploads.filter(submit_as__series=self.name, submission=None)
        return sent.exclude(state=Upload.State.DISCARDED)

    def locked_drafts(self) -> list[Any]:
        """Return its drafts, held until the transaction ends."""
        drafts = Upload.objects.filter(pk__in=self.drafts().values("pk"))
        return list(drafts.select_for_update().order_by("pk"))


class Origin(models.TextChoices):
    """Who produced a submission's answers. Who ran its tests is its provenance."""

    GENERATED_HERE = "generated_here", "Generated here"
    UPLOADED = "uploaded", "Uploaded"
    PUBLIC_FILE = "public_file", "Public file"


class Visibility(models.TextChoices):
    LISTED = "listed", "Listed on the leaderboard"
    LINK = "link", "Unlisted: anyone with the link"
    PRIVATE = "private", "Private: only you and the site’s staff"
    # Its owner asked for listing. Until staff agree, it is as one shared by link.
    REVIEW = "review", "Waiting for review"


class SubmissionQuerySet(models.QuerySet["Submission"]):
    def listed(self) -> "SubmissionQuerySet":
        return self.filter(visibility=Visibility.LISTED, is_screened=True)

    def open_to(self, visitor: Visitor) -> "SubmissionQuerySet":
        """Return those that a visitor who knows the key may see. Never use it to make a list."""
        if visitor.is_staff:
            return self
        allowed = ~Q(visibility=Visibility.PRIVATE)
        if visitor.is_authenticated:
            allowed |= Q(owner=visitor)
        closed = StoredBenchmark.objects.exclude(pk__in=StoredBenchmark.objects.open_to(visitor))
        return self.filter(allowed).exclude(
            benchmark__in=BenchmarkName.objects.filter(team__in=closed)
        )

    def own_or_open_to(self, visitor: Visitor) -> "SubmissionQuerySet":
        """Add the visitor's own whose benchmark is closed to them. Show none of its problems."""
        if not visitor.is_authenticated:
            return self.open_to(visitor)
        return self.filter(Q(owner=visitor) | Q(pk__in=self.open_to(visitor)))

    def update(self, **changes: Any) -> int:
        """Update them, and raise the revision if any is listed, or may have been."""
        with transaction.atomic():
            listed = Submission.with_deleted.filter(visibility=Visibility.LISTED)
            pks = [] if "visibility" in changes else list(self.values_list("pk", flat=True))
            count = super().update(**changes)
            if count and ("visibility" in changes or listed.filter(pk__in=pks).exists()):
                revision.advance()
        return count


class _NotDeleted(models.Manager["Submission"]):
    def get_queryset(self) -> models.QuerySet["Submission"]:
        return super().get_queryset().filter(is_deleted=False)


_Submissions = _NotDeleted.from_queryset(SubmissionQuerySet)


class Submission(models.Model):
    class Decision(models.TextChoices):
        APPROVED = "approved"
        DECLINED = "declined"

    LISTED_OR_WAITING = (Visibility.LISTED, Visibility.REVIEW)

    key = models.SlugField(unique=True, default=new_key, editable=False)
    # Null for a catalogue entry that has only its snapshot so far.
    upload = models.OneToOneField(Upload, models.CASCADE, null=True, related_name="submission")
    source = models.CharField(  # noqa: DJ001
        max_length=60, null=True, unique=True, editable=False, help_text="Its key in the catalogue."
    )
    model = models.ForeignKey(Model, models.RESTRICT, related_name="submissions")
    owner = models.ForeignKey(
        User, models.CASCADE, null=True, blank=True, related_name="submissions"
    )
    benchmark = benchmark_field(help_text="The one that the samples answer.")
    visibility = models.CharField(max_length=10, choices=Visibility, default=Visibility.LISTED)
    temperature = models.FloatField(
        null=True, blank=True, validators=[MinValueValidator(0), MaxValueValidator(10)]
    )
    prompt_style = models.CharField(max_length=100, blank=True)
    notes = models.TextField(max_length=2000, blank=True)
    series = models.ForeignKey(
        Series, models.RESTRICT, null=True, editable=False, related_name="submissions"
    )
    step = models.PositiveBigIntegerField(null=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now)

    # Only a run writes this: the `provider` and the `model` that it asked, and with what.
    asked = models.JSONField(null=True, editable=False)
    usage = models.JSONField(null=True, editable=False, help_text="The sum of its samples'.")
    endings = models.JSONField(default=dict, editable=False, help_text="Samples, by their ending.")

    listing_asked_at = models.DateTimeField(default=timezone.now, editable=False)
    review_decision = models.CharField(max_length=10, choices=Decision, blank=True)
    review_note = models.CharField(max_length=500, blank=True, help_text="From staff to its owner.")
    # It joins the board a moment after its score, once it has been looked at for copying.
    is_screened = models.BooleanField(default=True, editable=False)
    flag_record = models.JSONField(null=True, editable=False, help_text="Why it was held.")
    copy_of = models.ForeignKey(
        "self", models.SET_NULL, null=True, editable=False, related_name="+"
    )
    cpu_budget = models.FloatField(
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text="In seconds. Empty for none.",
    )
    # Its rows may be millions, so the sweeper removes them a few at a time.
    is_deleted = models.BooleanField(default=False, editable=False)

    objects = _Submissions()
    with_deleted = models.Manager()  # noqa: DJ012

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(series=None, step=None) | Q(series__isnull=False, step__isnull=False),
                name="step_only_in_a_series",
            )
        ]

    def __str__(self) -> str:
        return f"{self.model} ({self.key[:6]})"

    def get_absolute_url(self) -> str:
        return reverse("submission", args=[self.key])

    @property
    def settings_used(self) -> list[str]:
        """Return a run's settings that are not the usual ones, in words. An upload has none."""
        if not self.asked:
            return []
        settings = []
        if self.asked["reasoning_effort"]:
            settings.append(self.asked["reasoning_effort"])
        if self.temperature:
            settings.append(f"temperature {self.temperature:g}")
        if self.prompt_style == "completion":
            settings.append("completion prompt")
        if self.asked["is_token_limit_chosen"]:
            settings.append(f"up to {self.asked['max_tokens']:,} tokens")
        if self.second_try_of:
            settings.append("second try")
        return settings

    @property
    def has_second_try(self) -> bool:
        """Whether its run asks again about each answer that fails."""
        return bool(self.asked and self.asked.get("has_second_try"))

    @property
    def second_try_of(self) -> str:
        """The key of the submission whose failures it answers again, if it does."""
        return str(self.asked.get("second_try_of", "")) if self.asked else ""

    @property
    def has_first_tries(self) -> bool:
        """Whether it is a second try whose first tries have not been deleted."""
        return Submission.objects.filter(key=self.second_try_of).exists()

    @property
    def model_name(self) -> str:
        """Return the name with any reasoning effort, as the catalogue has it: "o3 (high)"."""
        effort = self.asked and self.asked["reasoning_effort"]
        return f"{self.model.name} ({effort})" if effort else self.model.name

    @property
    def title(self) -> str:
        """Return a name that can stand alone, with which no upload passes for the site's run."""
        details = [f"from {self.owner}"] if self.origin == Origin.UPLOADED else self.settings_used
        return f"{self.model.name} ({', '.join(details)})" if details else self.model.name

    @property
    def uploader(self) -> str | None:
        return self.owner.username if self.owner else None

    @property
    def origin(self) -> Origin:
        if self.asked:
            return Origin.GENERATED_HERE
        return Origin.UPLOADED if self.owner_id else Origin.PUBLIC_FILE

    @property
    def flag(self) -> Flag | None:
        """Return why only staff can list it, if that is so."""
        return Flag.from_record(self.flag_record) if self.flag_record else None

    @property
    def total_usage(self) -> Usage:
        return Usage.from_record(self.usage)

    @property
    def benchmark_title(self) -> str:
        return registry.title_of(self.benchmark_id)

    @property
    def row_key(self) -> tuple[object, ...]:
        """Return what the attempts at one row have in common. No upload can share a run's."""
        if self.asked:
            return self.asked["provider"], self.model_id, *self.settings_used
        return self.owner_id, self.model.name.casefold() if self.owner_id else self.model.slug

    def is_managed_by(self, visitor: Visitor) -> bool:
        return visitor.is_staff or (visitor.is_authenticated and self.owner_id == visitor.pk)

    def is_on_board_of(self, visitor: Visitor) -> bool:
        """Whether it is listed, or waits to be, on a team's benchmark that the visitor owns."""
        if not visitor.is_authenticated or self.visibility not in self.LISTED_OR_WAITING:
            return False
        return BenchmarkName.objects.filter(name=self.benchmark_id, team__owner=visitor).exists()


@receiver(post_save, sender=Submission)
@receiver(post_delete, sender=Submission)
def _note_change(instance: Submission, created: bool = False, **_: object) -> None:
    if not created or instance.is_screened:
        revision.advance()
