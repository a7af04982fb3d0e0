import secrets
from decimal import Decimal
from typing import Any

from django.core.validators import MinValueValidator
from django.db import models, transaction
from django.db.models import Q
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone

from evaluator.providers.finish_reasons import FinishReason
from evaluator.providers.usage import Usage
from leaderboard.accounts.models import User, Visitor
from leaderboard.benchmarks import registry
from leaderboard.benchmarks.models import BenchmarkName, StoredBenchmark, benchmark_field
from leaderboard.submissions.fields import ExactTextField
from leaderboard.submissions.flag import Flag
from leaderboard.work import revision
from leaderboard.work.models import Leased


def new_key() -> str:
    """Return an unguessable key. Knowing it is all that a submission shared by link asks."""
    return secrets.token_hex(10)


def _price_field(name: str) -> "models.DecimalField[Decimal | None, Decimal | None]":
    return models.DecimalField(
        name,
        max_digits=10,
        decimal_places=4,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
    )


class Model(models.Model):
    """What generated the code. One with no owner is the site's own, and only staff change it."""

    slug = models.SlugField(max_length=120, unique=True)
    name = models.CharField(max_length=100)
    owner = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="+")
    # Only for one that the site has run, as in openai/o3.
    provider_id = models.CharField(max_length=200, null=True, unique=True, editable=False)  # noqa: DJ001
    organisation = models.CharField(max_length=60, blank=True)
    parameters_b = models.FloatField("parameters, in billions", null=True, blank=True)
    open_weights = models.BooleanField(null=True, blank=True)
    release_date = models.DateField(null=True, blank=True)
    training_cutoff = models.DateField(null=True, blank=True)
    input_price = _price_field("price of a million tokens in, in US dollars")
    output_price = _price_field("price of a million tokens out, in US dollars")
    priced_on = models.DateField(null=True, blank=True, help_text="When that was its list price.")
    # The library of prices then leaves it alone.
    is_price_from_staff = models.BooleanField(default=False, editable=False)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("model", args=[self.slug])


class FormerSlug(models.Model):
    """The slug that a model had before it was renamed, so that old links still lead to it."""

    slug = models.SlugField(max_length=120, unique=True)
    model = models.ForeignKey(Model, models.CASCADE, related_name="former_slugs")

    def __str__(self) -> str:
        return self.slug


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
    temperature = models.FloatField(null=True, blank=True)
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
    cpu_budget = models.FloatField(null=True, blank=True, help_text="In seconds. Empty for none.")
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
    def unusual_endings(self) -> list[tuple[str, int]]:
        return [
            (reason.label, self.endings[reason])
            for reason in FinishReason
            if reason in self.endings
        ]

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


@receiver(post_save, sender=Submission)
@receiver(post_delete, sender=Submission)
def _note_change(instance: Submission, created: bool = False, **_: object) -> None:
    if not created or instance.is_screened:
        revision.advance()


@receiver(post_save, sender=Model)
def _note_change_of_model(created: bool, **_: object) -> None:
    if not created:
        revision.advance()
