from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from django.db import models
from django.db.models import Count, Q, Sum
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import cached_property

from evaluator.providers.finish_reasons import FinishReason
from evaluator.providers.known import KNOWN_PROVIDERS
from evaluator.providers.model_names import is_same_model
from evaluator.providers.prices import Price
from evaluator.providers.prompts import TOKEN_LIMITS
from leaderboard.accounts.models import User, Visitor
from leaderboard.benchmarks import registry
from leaderboard.benchmarks.models import StoredBenchmark, benchmark_field
from leaderboard.submissions.fields import ExactTextField
from leaderboard.submissions.models import Submission, Visibility, new_key
from leaderboard.work.models import LONG_AGO, Leased

# A sum of floats is rounded to this, so that its last bits cannot change how it is written.
USD_DECIMALS = 10
_USUAL_WAIT = timedelta(seconds=20)


def provider_title(name: str) -> str:
    return KNOWN_PROVIDERS[name].title if name in KNOWN_PROVIDERS else name


class Provider(models.Model):
    """What the run worker offers. The address and the key stay in that worker's environment."""

    name = models.CharField(max_length=40, primary_key=True)
    model_names = models.JSONField(default=list)
    listing_fault = models.TextField(blank=True, help_text="Why its models could not be listed.")
    list_again_at = models.DateTimeField(default=LONG_AGO)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.title

    @property
    def title(self) -> str:
        return provider_title(self.name)


@dataclass(frozen=True)
class Spent:
    # None if nothing is known of its cost.
    usd: float | None
    tokens: int
    # The requests that are counted at their worst, since no answer said what they took.
    uncertain_requests: int


class Trial(models.Model):
    """Runs of several models on one benchmark, which share a cap and end in one report."""

    key = models.SlugField(unique=True, default=new_key, editable=False)
    owner = models.ForeignKey(User, models.CASCADE, related_name="trials")
    benchmark = benchmark_field()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Trial on {registry.title_of(self.benchmark_id)}"

    def get_absolute_url(self) -> str:
        return reverse("trial", args=[self.key])


class RunQuerySet(models.QuerySet["Run"]):
    def open_to(self, visitor: Visitor) -> "RunQuerySet":
        runs = self.select_related("owner")
        return runs if visitor.is_staff else runs.filter(owner=visitor.pk or 0)


class Run(Leased):
    """One model of one provider, asked for n replies to every problem of some benchmarks."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        # It cannot go on by itself. What it has is kept, and its owner can resume it.
        PAUSED = "paused"
        CANCELLED = "cancelled"
        DONE = "done"

    UNFINISHED = (Status.WAITING, Status.RUNNING)
    STOPPED = (Status.PAUSED, Status.CANCELLED)

    key = models.SlugField(unique=True, default=new_key, editable=False)
    owner = models.ForeignKey(User, models.CASCADE, related_name="runs")
    created_at = models.DateTimeField(default=timezone.now)
    provider = models.CharField(max_length=40)
    model_name = models.CharField(max_length=100, help_text="As the provider names it.")
    served_as = models.CharField(max_length=100, blank=True, help_text="As its replies name it.")
    visibility = models.CharField(max_length=10, choices=Visibility)
    notes = models.TextField(blank=True)
    trial = models.ForeignKey(Trial, models.SET_NULL, null=True, related_name="runs")
    has_second_try = models.BooleanField(default=False, help_text="A failure is asked about again.")

    prompt_version = models.PositiveSmallIntegerField()
    mode = models.CharField(max_length=10)
    n = models.PositiveSmallIntegerField(help_text="Replies to each problem.")
    temperature = models.FloatField(null=True, help_text="Null if none is sent.")
    is_temperature_chosen = models.BooleanField(help_text="Otherwise a model may refuse it.")
    max_tokens = models.PositiveIntegerField()
    is_token_limit_chosen = models.BooleanField(
        default=True, help_text="Otherwise a reply gets as much of the limit as it needs."
    )
    reasoning_effort = models.CharField(max_length=10, blank=True)
    concurrency = models.PositiveSmallIntegerField()

    prices = models.JSONField(
        null=True, help_text="The fields of a Price, as they were when it last began to ask."
    )
    priced_on = models.DateField(default=timezone.localdate)
    cap = models.FloatField(help_text="In US dollars, or in tokens if it has no prices.")
    suggested_cap = models.FloatField(null=True, help_text="Only once its cap has paused it.")

    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING, db_index=True)
    was_resumed_in_flight = models.BooleanField(default=False)
    pause_reason = models.TextField(blank=True)
    error_count = models.PositiveIntegerField(default=0, help_text="Requests that went wrong.")
    latest_error = models.TextField(blank=True)

    objects = RunQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.model_name} at {self.provider_title}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.key])

    @property
    def provider_title(self) -> str:
        return provider_title(self.provider)

    @property
    def spending_under_its_cap(self) -> "models.QuerySet[Spending]":
        if self.trial_id is None:
            return self.spending.all()
        return Spending.objects.filter(run__trial=self.trial_id, has_price=self.has_price)

    def requests_in_flight(self) -> "models.QuerySet[Spending]":
        return self.spending.filter(in_flight_until__gt=timezone.now())

    @property
    def is_live(self) -> bool:
        """Whether more replies may come, as they do for a while after it is cancelled."""
        if self.status in self.STOPPED:
            return self.requests_in_flight().exists()
        return self.status in self.UNFINISHED

    @property
    def answering_model(self) -> str:
        """Return the model that was asked for, unless the server answers with another."""
        if self.served_as and not is_same_model(self.model_name, self.served_as):
            return self.served_as
        return self.model_name

    @property
    def first_token_limit(self) -> int:
        return self.max_tokens if self.is_token_limit_chosen else TOKEN_LIMITS[0]

    @property
    def price(self) -> Price | None:
        if self.prices is None:
            return None
        return Price(**{name: Decimal(text) for name, text in self.prices.items()})

    @property
    def has_price(self) -> bool:
        return self.prices is not None

    @property
    def cap_usd(self) -> float | None:
        return self.cap if self.has_price else None

    @property
    def cap_tokens(self) -> int | None:
        return None if self.has_price else int(self.cap)

    @cached_property
    def spent(self) -> Spent:
        sums = self.spending.filter(in_flight_until__lte=timezone.now()).aggregate(
            usd=Sum("usd", default=0),
            tokens=Sum("tokens", default=0),
            uncertain=Sum("request_count", filter=Q(is_worst_case=True), default=0),
        )
        usd = round(sums["usd"], USD_DECIMALS) if self.has_price or sums["usd"] else None
        return Spent(usd, sums["tokens"], sums["uncertain"])

    @cached_property
    def all_parts(self) -> list["Part"]:
        return list(self.parts.select_related("submission"))

    @property
    def reply_count(self) -> int:
        return sum(part.reply_count for part in self.all_parts)

    @property
    def request_count(self) -> int:
        return sum(part.total for part in self.all_parts)

    @property
    def endings(self) -> dict[str, int]:
        """Return the number of replies that ended in each unusual way."""
        counts: Counter[str] = Counter()
        for part in self.all_parts:
            counts.update(
                part.submission.endings
                if part.submission and part.submission_key
                else part.kept_replies
            )
        return {ending: count for ending, count in counts.items() if ending}

    @property
    def has_unjudged_replies(self) -> bool:
        return any(part.kept_replies for part in self.all_parts)

    @property
    def lacks_worker(self) -> bool:
        return self.status in self.UNFINISHED and timezone.now() - self.claimable_at > _USUAL_WAIT


class Part(models.Model):
    """A run's work on one benchmark, which becomes one submission."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="parts")
    benchmark = benchmark_field()
    benchmark_version = models.CharField(max_length=40)
    is_second_try = models.BooleanField(
        default=False, help_text="It has only what failed at first."
    )
    first_tries = models.JSONField(
        default=dict, help_text="For a second try, by task_id: a sample's id, verdict and detail."
    )
    total = models.PositiveIntegerField(help_text="The replies that it needs.")
    failures = models.JSONField(default=dict, help_text="By task_id, why a reply is missing.")
    # Once this is set its replies are the submission's samples, and are no longer kept here.
    submitted_count = models.PositiveIntegerField(null=True)
    submission = models.OneToOneField(
        Submission, models.SET_NULL, null=True, related_name="run_part"
    )

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["run", "benchmark", "is_second_try"], name="one_part")
        ]

    def __str__(self) -> str:
        title = registry.title_of(self.benchmark_id)
        return f"{title}, second try" if self.is_second_try else title

    @cached_property
    def kept_replies(self) -> dict[str, int]:
        """Return the number of replies that are not yet a submission's, by their ending."""
        return dict(self.replies.values_list("ending").annotate(Count("pk")))

    @property
    def reply_count(self) -> int:
        return self.submitted_count or sum(self.kept_replies.values())

    @property
    def submission_key(self) -> str | None:
        """Return its submission's key, once it has one and unless that has been deleted."""
        return self.submission.key if self.submission and not self.submission.is_deleted else None


class Reply(models.Model):
    part = models.ForeignKey(Part, models.CASCADE, related_name="replies", db_index=False)
    task_id = models.CharField(max_length=100)
    number = models.PositiveSmallIntegerField(help_text="Among the replies to its problem, from 0.")
    text = ExactTextField(editable=False)
    max_tokens = models.PositiveIntegerField(help_text="The limit under which it was asked for.")
    usage = models.JSONField(help_text="As `Usage.as_record` gives it.")
    ending = models.CharField(
        max_length=10, blank=True, choices=[(reason.value, reason.label) for reason in FinishReason]
    )

    class Meta:
        verbose_name_plural = "replies"
        constraints = [
            models.UniqueConstraint(fields=["part", "task_id", "number"], name="one_reply")
        ]

    def __str__(self) -> str:
        return f"Reply {self.number + 1} to {self.task_id}"


class Spending(models.Model):
    """One request, which counts at its worst from before it is sent, or a total of ended ones.

    An ended request joins its run's total for the month, so the caps add up only a few rows.
    """

    owner = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    # It outlives its run, so that no deletion gives a month's money back.
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="spending")
    created_at = models.DateTimeField(default=timezone.now)
    usd = models.FloatField()
    tokens = models.BigIntegerField()
    has_price = models.BooleanField()
    is_worst_case = models.BooleanField(default=True)
    in_flight_until = models.DateTimeField()
    task_id = models.CharField(max_length=100, blank=True, help_text="Blank for a total.")
    request_count = models.PositiveIntegerField(default=1)

    class Meta:
        indexes = [models.Index(fields=["owner", "created_at"], name="spending_by_month")]
        constraints = [
            models.CheckConstraint(condition=Q(usd__gte=0, tokens__gte=0), name="no_refunds")
        ]

    def __str__(self) -> str:
        return f"{self.tokens} tokens"


@receiver(pre_delete, sender=StoredBenchmark)
def _delete_runs(instance: StoredBenchmark, **_: object) -> None:
    parts = Part.objects.filter(benchmark=instance.name)
    # A worker locks a run before its parts, so this must too.
    list(Run.objects.filter(pk__in=parts.values("run")).select_for_update().order_by("pk"))
    parts.delete()
    Run.objects.filter(parts=None).delete()
    Trial.objects.filter(benchmark=instance.name).delete()
