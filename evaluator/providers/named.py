"""A provider by its name, whose address and key are in the environment."""

import os

from evaluator.errors import BadInput
from evaluator.providers.known import KNOWN_PROVIDERS, OPENAI
from evaluator.providers.server import Server, api_address, server_from_environment

PREFIX = "LEADERBOARD_PROVIDER_"


def server_named(name: str) -> Server:
    """Read LEADERBOARD_PROVIDER_NAME_URL and _KEY. The message of a BadInput quotes no value."""
    address, key = _value(name, "URL"), _value(name, "KEY")
    if not address and name not in KNOWN_PROVIDERS:
        raise BadInput(
            f"The provider {name} needs {_variable(name, 'URL')}, such as "
            f"http://localhost:11434/v1. Only {', '.join(KNOWN_PROVIDERS)} have a known address."
        )
    if (url := api_address(address or KNOWN_PROVIDERS[name].address)) is None:
        raise BadInput(
            f"{_variable(name, 'URL')} must be like http://localhost:11434/v1, with no password "
            f"or key in it. A key goes in {_variable(name, 'KEY')}."
        )
    if not (key.isascii() and key.isprintable()):
        raise BadInput(f"{_variable(name, 'KEY')} holds characters that no key has.")
    return Server(url, key, _variable(name, "KEY"), KNOWN_PROVIDERS.get(name))


def own_server_named(name: str) -> Server:
    """Return a provider on a user's own machine, where its usual key variable serves too."""
    known = KNOWN_PROVIDERS.get(name)
    if known is None or _value(name, "URL") or _value(name, "KEY"):
        return server_named(name)
    # Where this is set, OPENAI_API_KEY is that server's key, and must not go to OpenAI.
    other_address = os.environ.get("OPENAI_BASE_URL", "").strip() if known is OPENAI else ""
    server = server_from_environment(other_address or known.address, None)
    if not server.key and not other_address:
        raise BadInput(f"{known.title} needs a key. Set {known.key_variable}.")
    return server


def _variable(name: str, part: str) -> str:
    return f"{PREFIX}{name.upper().replace('-', '_')}_{part}"


def _value(name: str, part: str) -> str:
    return os.environ.get(_variable(name, part), "").strip()
