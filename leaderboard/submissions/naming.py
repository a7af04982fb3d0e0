"""From the name that an uploader types to a model or a series."""

from django.db import IntegrityError, transaction
from django.db.models import Q
from django.utils.text import slugify

from leaderboard.accounts.models import User
from leaderboard.submissions.models import Model, Series, Visibility, new_key


def sites_model(name: str) -> Model | None:
    return Model.objects.filter(owner=None, provider_id=None, name__iexact=name).first()


def model_named(name: str, organisation: str, owner: User | None, *, exact: bool = False) -> Model:
    """Return the site's model of that name, else the owner's, else a new one. Never another's.

    No model is changed here: a private upload must not alter what a listed one shows.
    Unless `exact`, a listed one is recognised in another case, and without its organisation.
    """
    same = Q(name=name, organisation=organisation)
    if not exact:
        alike = Q(name__iexact=name, submissions__visibility=Visibility.LISTED)
        same |= alike & Q(organisation__iexact=organisation) if organisation else alike
    # An upload takes neither the page nor the price of a model that was run here.
    own = Model.objects.filter(same, owner=owner, provider_id=None)
    return sites_model(name) or own.order_by("pk").first() or new_model(name, organisation, owner)


def new_slug(name: str) -> str:
    """Return a slug with a random suffix, which reveals nothing of private models."""
    return f"{slugify(name)[:100] or 'model'}-{new_key()[:6]}"


def new_model(name: str, organisation: str, owner: User | None) -> Model:
    while True:
        slug = new_slug(name)
        try:
            with transaction.atomic():
                return Model.objects.create(
                    slug=slug, name=name, organisation=organisation, owner=owner
                )
        except IntegrityError:
            if not Model.objects.filter(slug=slug).exists():
                raise


def series_named(name: str, owner: User) -> Series:
    """Return the owner's series of that name, in any case, or else a new one."""
    alike = [series for series in owner.series.all() if series.name.casefold() == name.casefold()]
    # A site may have stored two that differ only in case. Each still answers to its own spelling.
    alike.sort(key=lambda series: series.name != name)
    return alike[0] if alike else Series.objects.get_or_create(owner=owner, name=name)[0]
