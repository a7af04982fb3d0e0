"""The providers of models whose addresses are well known."""

from dataclasses import dataclass


@dataclass(frozen=True)
class KnownProvider:
    title: str
    address: str
    # Its id in the library of prices.
    priced_as: str
    # Who makes its models. Blank for one that sells other people's.
    organisation: str
    highest_temperature: float = 2


KNOWN_PROVIDERS = {
    "openai": KnownProvider("OpenAI", "https://api.openai.com/v1", "openai", "OpenAI"),
    "anthropic": KnownProvider(
        "Anthropic", "https://api.anthropic.com/v1", "anthropic", "Anthropic", 1
    ),
    "gemini": KnownProvider(
        "Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "google", "Google"
    ),
    "openrouter": KnownProvider("OpenRouter", "https://openrouter.ai/api/v1", "openrouter", ""),
    "moonshot": KnownProvider(
        "Moonshot", "https://api.moonshot.ai/v1", "moonshotai", "Moonshot AI", 1
    ),
}


def provider_at(host: str) -> KnownProvider | None:
    return next((each for each in KNOWN_PROVIDERS.values() if f"//{host}/" in each.address), None)
