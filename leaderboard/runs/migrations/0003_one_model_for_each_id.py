"""Gives each provider's model one page, and records which token limits were only the default."""

import secrets
from datetime import date
from typing import Any

from django.db import migrations
from django.utils.text import slugify

_DEFAULT_LIMIT = 4096
# The catalogue's models that are named for a reasoning effort, whatever effort a run had.
_NAMED_FOR_AN_EFFORT = ("o3-high", "o4-mini-high", "o1-high", "o3-mini-medium")
_PRICE = ("input_price", "output_price", "priced_on", "is_price_from_staff")


def _mend_runs(apps: Any, schema_editor: Any) -> None:
    for run in apps.get_model("runs.Run").objects.all():
        run.is_token_limit_chosen = run.max_tokens != _DEFAULT_LIMIT
        run.priced_on = run.created_at.date()
        if run.prices:
            run.prices["cache_write"] = run.prices["input"]
        if run.provider == "anthropic":  # It was sent, and ignored.
            run.reasoning_effort = ""
        run.save()


def _mend_submissions(apps: Any, schema_editor: Any) -> None:
    submissions = apps.get_model("submissions.Submission")._base_manager
    for submission in submissions.filter(asked__has_key="model").order_by("pk"):
        asked, before = submission.asked, submission.model
        asked |= {"served_as": "", "is_token_limit_chosen": asked["max_tokens"] != _DEFAULT_LIMIT}
        if asked["provider"] == "anthropic":
            asked["reasoning_effort"] = ""
        if before.owner_id or before.slug in _NAMED_FOR_AN_EFFORT:
            submission.model = _shared_model(apps, asked, before)
        submission.save()
        if before.owner_id and not submissions.filter(model=before).exists():
            before.delete()


def _shared_model(apps: Any, asked: dict[str, Any], before: Any) -> Any:
    """Return the model for this id. The first run's own becomes it, and so keeps its address."""
    models = apps.get_model("submissions.Model").objects
    provider_id = f"{asked['provider']}/{asked['model']}".casefold()
    shared = models.filter(provider_id=provider_id).first()
    if shared is None and before.owner_id:
        shared = before
    elif shared is None:
        slug = f"{slugify(asked['model'])}-{secrets.token_hex(3)}"
        shared = models.model(slug=slug, name=asked["model"], organisation=before.organisation)
    if shared.pk is None or _authority_of_price(before) > _authority_of_price(shared):
        for name in _PRICE:
            setattr(shared, name, getattr(before, name))
    shared.provider_id, shared.owner = provider_id, None
    shared.save()
    return shared


def _authority_of_price(model: Any) -> tuple[bool, date]:
    return model.is_price_from_staff, model.priced_on or date.min


class Migration(migrations.Migration):
    dependencies = [("runs", "0002_limits_names_and_totals"), ("submissions", "0011_provider_id")]

    operations = [
        migrations.RunPython(_mend_runs, migrations.RunPython.noop),
        migrations.RunPython(_mend_submissions, migrations.RunPython.noop),
    ]
