"""Where a caller that pays for requests counts them, and can refuse the next."""

from evaluator.generation.dialect import Body
from evaluator.usage import Usage

# More than any provider is known to count for one picture, and for a chat's template.
_TOKENS_FOR_AN_IMAGE, _TOKENS_AROUND_A_PROMPT = 50_000, 300


class Meter:
    """This one allows everything."""

    async def reserve(self, most: Usage) -> int | None:
        """Before each request. It gives a ticket, or None to be asked again shortly, or raises."""
        return 0

    async def settle(self, ticket: int, used: Usage, fault: str) -> None:
        """After each request, with what is known of what it took, and what went wrong."""

    def check(self) -> None:
        """Called often during a wait. It raises if the wait is no longer wanted."""


def most_tokens(body: Body) -> Usage:
    """What a request can take at worst, given that no token is shorter than a byte."""
    message = body["messages"][0]["content"] if "messages" in body else body["prompt"]
    parts = [{"text": message}] if isinstance(message, str) else message
    read = sum(
        len(part["text"].encode()) if "text" in part else _TOKENS_FOR_AN_IMAGE for part in parts
    )
    return Usage(read + _TOKENS_AROUND_A_PROMPT, body.get("max_tokens"))
