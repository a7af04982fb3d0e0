"""The providers in the environment, which is the only source of an address or a key."""

import os
import re

from django.core.exceptions import ImproperlyConfigured

from evaluator.errors import BadInput
from evaluator.providers.endpoint import Endpoint
from evaluator.providers.faults import Advice
from evaluator.providers.meter import Meter
from evaluator.providers.named import PREFIX, server_named
from evaluator.providers.server import Server

_VARIABLE = re.compile(rf"{PREFIX}([A-Z0-9][A-Z0-9_]{{0,39}})_(?:URL|KEY)")
_RETRIES = 6
_ADVICE = Advice(
    not_found="Check the model’s name and the kind of prompt.",
    temperature="Start a run with the temperature left empty.",
    token_limit="Raise the token limit, and resume.",
    empty_reply="",
    context="Give it a longer context, or run with a token limit that it can give.",
    no_key=f"The site’s operator sets it in {PREFIX}NAME_KEY.",
)


def endpoint_of(server: Server, timeout: float, meter: Meter | None = None) -> Endpoint:
    return Endpoint(server, timeout=timeout, retries=_RETRIES, meter=meter, advice=_ADVICE)


def from_environment() -> dict[str, Server]:
    """Return the providers by name. Raises ImproperlyConfigured, which quotes no value."""
    names = set()
    for variable, value in os.environ.items():
        if variable.startswith(PREFIX) and value.strip():
            if (found := _VARIABLE.fullmatch(variable)) is None:
                raise ImproperlyConfigured(
                    f"{variable} is not a setting. Write {PREFIX}NAME_URL or {PREFIX}NAME_KEY, "
                    "with a name in capitals."
                )
            names.add(found[1].lower())
    return {name: _server(name) for name in sorted(names)}


def _server(name: str) -> Server:
    try:
        return server_named(name)
    except BadInput as error:
        raise ImproperlyConfigured(str(error)) from None
