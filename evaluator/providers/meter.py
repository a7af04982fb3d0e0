"""Where a caller that pays for requests counts them, and can refuse the next."""

from typing import Any

from evaluator.providers.prompts import Body
from evaluator.providers.usage import Usage

# More than any provider is known to count for one picture, and for a chat's template.
_TOKENS_FOR_AN_IMAGE, _TOKENS_AROUND_A_PROMPT = 50_000, 300


class Meter:
    """It allows every request. A subclass sets caps."""

    async def reserve(self, most: Usage, task_id: str) -> int | None:
        """Before a request, return a ticket, or None to be asked again shortly, or raise."""
        return 0

    async def settle(self, ticket: int, used: Usage, fault: str) -> None:
        """After a request, record what is known of what it took, and what went wrong."""

    def check(self) -> None:
        """Called often during a wait. It raises if the wait is no longer wanted."""


def most_tokens(body: Body) -> Usage:
    """Return what a request can take at worst, given that no token is shorter than a byte."""
    image_count = sum("text" not in part for part in _parts(body))
    read = len(prompt_text(body).encode()) + image_count * _TOKENS_FOR_AN_IMAGE
    return Usage(read + _TOKENS_AROUND_A_PROMPT, body["max_tokens"])


def prompt_text(body: Body) -> str:
    return "".join(part.get("text", "") for part in _parts(body))


def _parts(body: Body) -> list[dict[str, Any]]:
    message = body["messages"][0]["content"] if "messages" in body else body["prompt"]
    return [{"text": message}] if isinstance(message, str) else message
