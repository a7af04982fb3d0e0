"""How one server wants a request written. It is learnt from the server's own answers."""

import re
from dataclasses import dataclass, replace
from typing import Any

import httpx

from evaluator.generation.faults import message_in

Body = dict[str, Any]
# Not as a key with its value, which is how an error that only quotes the request has it.
_NAMES_TEMPERATURE = re.compile(r"""temperature(?!\\?["']?\s*[:=]\s*\d)""", re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    limit_name: str = "max_tokens"
    takes_temperature: bool = True
    # Ollama's /v1/completions wraps the prompt in the chat template. Its own route need not.
    is_ollama: bool = False

    def request(self, base: httpx.URL, body: Body) -> tuple[str, Body]:
        """The address, and what to send there."""
        if not self.takes_temperature:
            body = {name: value for name, value in body.items() if name != "temperature"}
        root = str(base).rstrip("/")
        if "messages" in body:
            renamed = {"max_tokens": self.limit_name}
            sent = {renamed.get(name, name): value for name, value in body.items()}
            return f"{root}/chat/completions", sent
        if self.is_ollama:
            return f"{root.removesuffix('/v1')}/api/generate", _for_ollama(body)
        return f"{root}/completions", body

    def after(self, response: httpx.Response, body: Body) -> "Dialect":
        """Itself, unless the response shows that the request must be written in another way."""
        is_chat, text = "messages" in body, response.text
        if response.is_success:
            return replace(self, is_ollama=True) if not is_chat and '"fp_ollama"' in text else self
        if response.status_code not in (400, 422):
            return self
        # OpenAI's reasoning models take only this name. vLLM's completions route would ignore
        # it, and stop at 16 tokens.
        if is_chat and self.limit_name == "max_tokens" and "max_completion_tokens" in text:
            return replace(self, limit_name="max_completion_tokens")
        if "temperature" in body and _NAMES_TEMPERATURE.search(message_in(response)[:300]):
            return replace(self, takes_temperature=False)
        return self

    def joined_with(self, other: "Dialect") -> "Dialect":
        """Requests that are under way together may each have learnt something."""
        return Dialect(
            other.limit_name if self.limit_name == "max_tokens" else self.limit_name,
            self.takes_temperature and other.takes_temperature,
            self.is_ollama or other.is_ollama,
        )


def _for_ollama(body: Body) -> Body:
    options = {name: value for name, value in body.items() if name not in ("model", "prompt")}
    options["num_predict"] = options.pop("max_tokens", -1)
    return {
        "model": body["model"],
        "prompt": body["prompt"],
        "raw": True,
        "stream": False,
        "options": options,
    }
