"""The providers in the environment, which is the only source of an address or a key."""

import os
import re
from dataclasses import dataclass, field

from django.core.exceptions import ImproperlyConfigured

from evaluator.addresses import parse_address
from evaluator.generation.endpoint import Endpoint
from evaluator.generation.faults import Advice
from evaluator.generation.meter import Meter
from evaluator.providers import KNOWN_PROVIDERS

PREFIX = "LEADERBOARD_PROVIDER_"
_VARIABLE = re.compile(rf"{PREFIX}([A-Z0-9][A-Z0-9_]{{0,39}})_(?:URL|KEY)")
_RETRIES = 6
_ADVICE = Advice(
    not_found="Check the model’s name and the kind of prompt.",
    temperature="Start a run with the temperature left empty.",
    token_limit="Raise the token limit, and resume.",
    empty_reply="",
)


@dataclass(frozen=True)
class Access:
    name: str
    address: str = field(repr=False)
    # Blank for a provider that needs none.
    key: str = field(repr=False)

    def endpoint(self, timeout: float, meter: Meter | None = None) -> Endpoint:
        return Endpoint(
            self.address,
            _variable(self.name, "KEY"),
            key=self.key,
            timeout=timeout,
            retries=_RETRIES,
            meter=meter,
            advice=_ADVICE,
        )


def from_environment() -> dict[str, Access]:
    """Raises ImproperlyConfigured, with a message that quotes no value."""
    names = set()
    for variable, value in os.environ.items():
        if variable.startswith(PREFIX) and value.strip():
            if (found := _VARIABLE.fullmatch(variable)) is None:
                raise ImproperlyConfigured(
                    f"{variable} is not a setting. Write {PREFIX}NAME_URL or {PREFIX}NAME_KEY, "
                    "with a name in capitals."
                )
            names.add(found[1].lower())
    return {name: _access(name) for name in sorted(names)}


def _variable(name: str, part: str) -> str:
    return f"{PREFIX}{name.upper()}_{part}"


def _access(name: str) -> Access:
    address, key = (os.environ.get(_variable(name, part), "").strip() for part in ("URL", "KEY"))
    if not address and name not in KNOWN_PROVIDERS:
        raise ImproperlyConfigured(
            f"{_variable(name, 'KEY')} needs {_variable(name, 'URL')} too. Only "
            f"{', '.join(KNOWN_PROVIDERS).upper()} have a known address."
        )
    if address and parse_address(address) is None:
        raise ImproperlyConfigured(
            f"{_variable(name, 'URL')} must be like http://localhost:11434/v1, with no password "
            f"or query. A key goes in {_variable(name, 'KEY')}."
        )
    if not (key.isascii() and key.isprintable()):
        raise ImproperlyConfigured(f"{_variable(name, 'KEY')} holds characters that no key has.")
    return Access(name, address or KNOWN_PROVIDERS[name].address, key)
