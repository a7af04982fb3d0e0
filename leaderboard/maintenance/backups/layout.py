"""Which tables a backup holds, and how their values are written."""

from base64 import b64decode, b64encode
from datetime import date
from decimal import Decimal
from typing import Any

from django.apps.registry import Apps
from django.db.models import BinaryField, DateField, DecimalField, Field, Model

FORMAT = 1
MANIFEST = "manifest.json"
# These describe the running processes and who is logged in, and make no sense elsewhere.
_LEFT_OUT = {
    "sessions.session",
    "judging.worker",
    "judging.sweep",
    "accounts.attemptcount",
    "forms.sending",
    "runs.provider",
}


def tables(registry: Apps) -> dict[str, type[Model]]:
    models = registry.get_models(include_auto_created=True)
    named = {model._meta.label_lower: model for model in models}
    return {name: named[name] for name in sorted(named.keys() - _LEFT_OUT)}


def columns(model: type[Model]) -> dict[str, "Field[Any, Any]"]:
    return {field.attname: field for field in model._meta.concrete_fields}


def to_json(value: date | Decimal | bytes | memoryview) -> str:
    if isinstance(value, Decimal):
        return str(value)
    return value.isoformat() if isinstance(value, date) else b64encode(value).decode()


def from_json(field: "Field[Any, Any]", value: Any) -> Any:
    if value is not None and isinstance(field, BinaryField):
        return b64decode(value)
    return field.to_python(value) if isinstance(field, DateField | DecimalField) else value
