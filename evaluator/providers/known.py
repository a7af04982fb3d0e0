"""The providers of models whose addresses are well known."""

from collections.abc import Collection
from dataclasses import dataclass


@dataclass(frozen=True)
class KnownProvider:
    title: str
    address: str
    # Where its users usually keep its key.
    key_variable: str
    # Its id in the library of prices.
    priced_as: str
    # Who makes its models. Blank for one that sells other people's.
    organisation: str
    highest_temperature: float = 2
    # Fields of a request that it takes without an error, and does not use.
    ignores: tuple[str, ...] = ()

    def objection(self, temperature: float | None, fields: Collection[str]) -> str:
        """Return why it would not use these settings as they are given, or else nothing."""
        if (temperature or 0) > self.highest_temperature:
            return f"{self.title} takes a temperature of {self.highest_temperature:g} at most."
        if ignored := [name for name in self.ignores if name in fields]:
            return f"{self.title} would ignore {ignored[0]} in silence. Leave it out."
        return ""


OPENAI = KnownProvider("OpenAI", "https://api.openai.com/v1", "OPENAI_API_KEY", "openai", "OpenAI")
ANTHROPIC = KnownProvider(
    "Anthropic",
    "https://api.anthropic.com/v1",
    "ANTHROPIC_API_KEY",
    "anthropic",
    "Anthropic",
    highest_temperature=1,
    ignores=("reasoning_effort", "seed", "presence_penalty", "frequency_penalty", "logit_bias"),
)
OPENROUTER = KnownProvider(
    "OpenRouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", "openrouter", ""
)
KNOWN_PROVIDERS = {
    "openai": OPENAI,
    "anthropic": ANTHROPIC,
    "gemini": KnownProvider(
        "Gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GEMINI_API_KEY",
        "google",
        "Google",
    ),
    "openrouter": OPENROUTER,
    "moonshot": KnownProvider(
        "Moonshot",
        "https://api.moonshot.ai/v1",
        "MOONSHOT_API_KEY",
        "moonshotai",
        "Moonshot AI",
        highest_temperature=1,
    ),
}


def provider_at(host: str) -> KnownProvider | None:
    return next(
        (provider for provider in KNOWN_PROVIDERS.values() if f"//{host}/" in provider.address),
        None,
    )
