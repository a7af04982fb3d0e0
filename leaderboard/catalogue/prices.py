"""Gives the catalogue's hosted models their list prices."""

from importlib.metadata import version

from django.db import transaction

from evaluator.providers.prices import LIBRARY, PRICES_ON, list_price
from leaderboard.catalogue.entries import entries
from leaderboard.catalogue.models import Seed
from leaderboard.submissions.models import Model


@transaction.atomic
def load() -> None:
    """Set the prices, once for each version of the library. One that staff corrected stays."""
    priced = {entry.model_slug: entry.priced_as for entry in entries().values() if entry.priced_as}
    if not Seed.objects.get_or_create(key=f"prices {version(LIBRARY)} for {len(priced)}")[1]:
        return
    for model in Model.objects.filter(slug__in=priced, owner=None, is_price_from_staff=False):
        provider, name = priced[model.slug].split("/", 1)
        if price := list_price(provider, name):
            model.input_price, model.output_price = price.input, price.output
            model.priced_on = PRICES_ON
            model.save(update_fields=["input_price", "output_price", "priced_on"])
