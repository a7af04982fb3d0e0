"""A model server's address, and the key that may be sent there."""

import os
import re
from base64 import b64encode
from dataclasses import dataclass, field
from functools import cached_property

import httpx

from evaluator.errors import BadInput
from evaluator.providers.addresses import parse_address
from evaluator.providers.known import OPENAI, KnownProvider, provider_at

_AZURE_HOSTS = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com")
# A shorter key is a local server's placeholder, and may well be a word of an answer.
_SHORTEST_REAL_KEY = 12
_LONGEST_MESSAGE = 600


@dataclass(frozen=True)
class Server:
    # From `api_address`.
    url: httpx.URL = field(repr=False)
    # Blank if none is sent.
    key: str = field(repr=False)
    # Where the key is kept. Blank if no variable was read.
    key_variable: str
    provider: KnownProvider | None

    @property
    def headers(self) -> dict[str, str]:
        if not self.key:
            return {}
        headers = {"Authorization": f"Bearer {self.key}"}
        if "api-version" in self.url.params or self.url.host.endswith(_AZURE_HOSTS):
            headers["api-key"] = self.key
        return headers

    def route(self, path: str) -> httpx.URL:
        """Return the address of one route, with the query that Azure's addresses have."""
        return self.url.copy_with(path=f"{self.url.path}/{path}")

    def without_key(self, text: str) -> str:
        """Take the key out of a model's reply, however it is spelt."""
        if len(self.key) < _SHORTEST_REAL_KEY:
            return text
        return self._key_pattern.sub("[the key]", text)

    def safe_to_show(self, message: str) -> str:
        """Return a server's message as one printable line, with no key or address in it."""
        said = message[: 20 * _LONGEST_MESSAGE].replace("\\/", "/")
        said = said.replace(str(self.url.copy_with(query=None)), "[the address]")
        if self.key:
            said = self._key_pattern.sub("[the key]", said)
        # A server may quote only the key's start or its end.
        starts = range(len(self.key) - _SHORTEST_REAL_KEY + 1)
        if parts := [_any_spelling(self.key[at : at + _SHORTEST_REAL_KEY]) for at in starts]:
            said = re.sub(rf"(?:{'|'.join(parts)})[^\s\"']*", "[the key]", said)
        return "".join(filter(str.isprintable, " ".join(said.split())[:_LONGEST_MESSAGE]))

    @cached_property
    def _key_pattern(self) -> re.Pattern[str]:
        spellings = [self.key]
        if len(self.key) >= _SHORTEST_REAL_KEY:
            # Base64 takes three bytes at a time, so a key can stand in it in three ways.
            for skipped in range(3):
                part = self.key[skipped:].encode()
                spellings.append(b64encode(part[: len(part) // 3 * 3]).decode())
        return re.compile("|".join(map(_any_spelling, spellings)))


def _any_spelling(text: str) -> str:
    """Return a pattern for the text, with any character escaped as in an address, JSON or HTML."""

    def character(plain: str) -> str:
        code = ord(plain)
        escapes = rf"%(?:25)*{code:02x}|\\{{1,4}}(?:u00|x){code:02x}|&#x0*{code:x};|&#0*{code};"
        return rf"(?:\\{{0,4}}{re.escape(plain)}|(?i:{escapes}))"

    return "".join(map(character, text))


def api_address(text: str) -> httpx.URL | None:
    """Return the address under which a server's routes lie, or None if the text is no address."""
    if (url := parse_address(text.strip(), may_have_query=True)) is None:
        return None
    path = re.sub(r"(/chat)?/(completions|responses)$", "", url.path.rstrip("/"))
    return url.copy_with(path=path or "/v1")


def server_from_environment(address: str, key_variable: str | None) -> Server:
    """Read the key from `key_variable`, or else from the usual variable of that server alone."""
    if (url := api_address(address)) is None:
        raise BadInput(
            "--base-url must be like http://localhost:11434/v1, with no password or key in it. "
            "A key comes from the environment."
        )
    usual = _usual_key_variables(url)
    variable = key_variable or next(filter(_value_of, usual), usual[0] if usual else "")
    key = _value_of(variable)
    if (key_variable and not key) or not (key.isascii() and key.isprintable()):
        raise BadInput("The key's variable is not set, or holds characters that no key has.")
    return Server(url, key, variable, provider_at(url.host))


def _usual_key_variables(url: httpx.URL) -> list[str]:
    variables = []
    if url.scheme == "https" and (provider := provider_at(url.host)):
        variables.append(provider.key_variable)
    if url.scheme == "https" and url.host.endswith(_AZURE_HOSTS):
        variables.append("AZURE_OPENAI_API_KEY")
    if url == api_address(_value_of("OPENAI_BASE_URL")):
        variables.append(OPENAI.key_variable)
    return variables


def _value_of(variable: str) -> str:
    return os.environ.get(variable, "").strip()
