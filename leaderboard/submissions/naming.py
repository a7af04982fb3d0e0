"""From the name that an uploader types to a model."""

from django.db import IntegrityError, transaction
from django.utils.text import slugify

from leaderboard.accounts.models import User
from leaderboard.submissions.models import Model, new_key


def sites_model(name: str) -> Model | None:
    return Model.objects.filter(owner=None, name__iexact=name).first()


def model_named(name: str, organisation: str, owner: User | None) -> Model:
    """The site's own model of that name, else the owner's, else a new one. Never another's.

    No model is changed here: a private upload must not alter what a listed one shows.
    """
    own = Model.objects.filter(owner=owner, name__iexact=name)
    if organisation:
        own = own.filter(organisation__iexact=organisation)
    if model := sites_model(name) or own.order_by("pk").first():
        return model
    while True:
        # The suffix keeps plain slugs for the site's models, and reveals nothing of private ones.
        slug = f"{slugify(name)[:100] or 'model'}-{new_key()[:6]}"
        try:
            with transaction.atomic():
                return Model.objects.create(
                    slug=slug, name=name, organisation=organisation, owner=owner
                )
        except IntegrityError:
            if not Model.objects.filter(slug=slug).exists():
                raise
