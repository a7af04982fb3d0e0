"""From the name that an uploader types to a model."""

from django.db import IntegrityError, transaction
from django.db.models import F, Q
from django.utils.text import slugify

from leaderboard.accounts.models import User
from leaderboard.submissions.models import Model, new_key


def model_named(name: str, organisation: str, owner: User) -> Model:
    """The site's own model of that name, else the owner's, else a new one. Never another's."""
    known = Model.objects.filter(Q(owner=None) | Q(owner=owner), name__iexact=name)
    if model := known.order_by(F("owner").asc(nulls_first=True)).first():
        if model.owner_id and organisation and organisation != model.organisation:
            model.organisation = organisation
            model.save(update_fields=["organisation"])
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
