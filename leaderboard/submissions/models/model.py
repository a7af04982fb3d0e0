"""A model that writes code, with its size, dates and price."""

from decimal import Decimal

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.urls import reverse

from leaderboard.accounts.models import User
from leaderboard.work import revision


def parameters_field() -> "models.FloatField[float | None, float | None]":
    limits = [MinValueValidator(0.001), MaxValueValidator(100_000)]
    return models.FloatField("parameters, in billions", null=True, blank=True, validators=limits)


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
    parameters_b = parameters_field()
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


@receiver(post_save, sender=Model)
def _note_change_of_model(created: bool, **_: object) -> None:
    if not created:
        revision.advance()
