"""Reads one setting from the environment. One that is not in the table cannot be read."""

import os
from contextlib import suppress
from difflib import get_close_matches

from django.core.exceptions import ImproperlyConfigured

from leaderboard.configuration.table import SETTINGS

_PREFIX = "LEADERBOARD_"
_LARGEST = 999_999_999
_YES, _NO = ("1", "true", "t", "yes", "y", "on"), ("0", "false", "f", "no", "n", "off")


def text(name: str) -> str:
    return os.environ.get(SETTINGS[name].name, "").strip()


def flag(name: str, *, default: bool | None = None) -> bool:
    """Read a yes or a no. Here and below, `default` is for one that depends on other settings."""
    if not (value := text(name).lower()):
        return bool(SETTINGS[name].default if default is None else default)
    if value not in _YES + _NO:
        raise _refusal(name, "1 or 0")
    return value in _YES


def number(name: str, *, default: int | None = None, least: int = 0) -> int:
    if not text(name):
        return int(SETTINGS[name].default if default is None else default)
    least = max(least, SETTINGS[name].least)
    with suppress(ValueError):
        if least <= int(text(name)) <= _LARGEST:
            return int(text(name))
    raise _refusal(name, f"a whole number from {least} to {_LARGEST}")


def choice(name: str, *, default: str = "") -> str:
    setting, value = SETTINGS[name], text(name).lower()
    if value and value not in setting.choices:
        raise _refusal(name, " or ".join(setting.choices))
    return value or default or str(setting.default)


def _refusal(name: str, wanted: str) -> ImproperlyConfigured:
    return ImproperlyConfigured(f"{name} is {os.environ[name]!r}. Set it to {wanted}.")


def refuse_misspellings() -> None:
    """Refuse a near miss of a name. An orchestrator may add other variables with this prefix."""
    known = [name.removeprefix(_PREFIX) for name in SETTINGS if name.startswith(_PREFIX)]
    for name in os.environ.keys() - SETTINGS.keys():
        meant = get_close_matches(name.removeprefix(_PREFIX), known, 1, 0.85)
        if meant and name.startswith(_PREFIX):
            raise ImproperlyConfigured(f"{name} is not a setting. Write {_PREFIX}{meant[0]}.")
