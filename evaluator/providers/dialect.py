"""How one server wants a request written. It is learnt from the server's own answers."""

import re
from enum import Enum, auto

import httpx

from evaluator.providers.prompts import Body
from evaluator.providers.response import Received
from evaluator.providers.server import Server


class Quirk(Enum):
    """A way in which a server departs from the usual request."""

    # OpenAI's reasoning models take only this name for the token limit.
    MAX_COMPLETION_TOKENS = auto()
    NO_TEMPERATURE = auto()
    NO_STREAM_OPTIONS = auto()
    # OpenAI streams some models only to verified organisations.
    NO_STREAM = auto()
    RESPONSES_API = auto()
    # Ollama's /v1/completions wraps the prompt in the chat template. Its own route need not.
    OLLAMA_ROUTE = auto()


Dialect = frozenset[Quirk]
# Not followed by a value, which is how an error that only quotes the request has a field.
_NOT_QUOTED = r"""\b(?!\\?["']?\s*[:=]\s*(?:\d|true|\{))"""
# Each quirk, and the words of an error that show it. The first that is new is taken.
_SIGNS = {
    # Azure says the third.
    Quirk.RESPONSES_API: "v1/responses|responses api|chatcompletion operation does not work",
    Quirk.MAX_COMPLETION_TOKENS: "max_completion_tokens",
    # OpenRouter says the second if none of a model's hosts takes a temperature.
    Quirk.NO_TEMPERATURE: f"temperature{_NOT_QUOTED}|no endpoints found that can handle",
    Quirk.NO_STREAM_OPTIONS: f"stream_options{_NOT_QUOTED}",
    Quirk.NO_STREAM: rf"\bstream(?:ing)?{_NOT_QUOTED}",
}
# vLLM's completions route would ignore max_completion_tokens, and stop at 16 tokens.
_ONLY_FOR_CHAT = (Quirk.RESPONSES_API, Quirk.MAX_COMPLETION_TOKENS)


def request_for(server: Server, body: Body, dialect: Dialect) -> tuple[httpx.URL, Body]:
    """Return the address, and what to send there."""
    sent = dict(body)
    if Quirk.NO_TEMPERATURE in dialect:
        sent.pop("temperature", None)
    if Quirk.OLLAMA_ROUTE in dialect and "prompt" in body:
        root = server.url.path.removesuffix("/v1")
        return server.url.copy_with(path=f"{root}/api/generate"), _for_ollama(sent)
    if Quirk.NO_STREAM not in dialect:  # A proxy would cut a long reply that sends nothing.
        sent["stream"] = True
    if Quirk.RESPONSES_API in dialect:
        root = server.url.path.partition("/deployments/")[0]  # Azure has one route for them all.
        return server.url.copy_with(path=f"{root}/responses"), _for_responses_api(sent)
    if not dialect & {Quirk.NO_STREAM, Quirk.NO_STREAM_OPTIONS}:
        sent["stream_options"] = {"include_usage": True}
    if Quirk.MAX_COMPLETION_TOKENS in dialect:
        sent["max_completion_tokens"] = sent.pop("max_tokens")
    return server.route("chat/completions" if "messages" in body else "completions"), sent


def new_quirk(response: Received, body: Body, dialect: Dialect) -> Quirk | None:
    """Return what the response shows must be written in another way, if anything."""
    is_chat, shown = "messages" in body, []
    if response.is_success and not is_chat and is_from_ollama(response):
        shown = [Quirk.OLLAMA_ROUTE]
    elif response.status in (400, 404, 422):
        message = response.message[:300]
        shown = [quirk for quirk, words in _SIGNS.items() if re.search(words, message, re.I)]
    for quirk in shown:
        is_for_other_mode = quirk in _ONLY_FOR_CHAT and not is_chat
        is_not_sent = quirk is Quirk.NO_TEMPERATURE and "temperature" not in body
        if quirk not in dialect and not is_for_other_mode and not is_not_sent:
            return quirk
    return None


def is_from_ollama(response: Received) -> bool:
    document = response.document
    return document.get("system_fingerprint") == "fp_ollama" or "prompt_eval_count" in document


def _for_ollama(body: Body) -> Body:
    options = {name: value for name, value in body.items() if name not in ("model", "prompt")}
    options["num_predict"] = options.pop("max_tokens")
    return {
        "model": body["model"],
        "prompt": body["prompt"],
        "raw": True,
        "stream": False,
        "options": options,
    }


def _for_responses_api(body: Body) -> Body:
    sent = dict(body)
    content = sent.pop("messages")[0]["content"]
    if not isinstance(content, str):
        content = [
            {"type": "input_text", "text": part["text"]}
            if "text" in part
            else {"type": "input_image", "image_url": part["image_url"]["url"]}
            for part in content
        ]
    sent["input"] = [{"role": "user", "content": content}]
    sent["max_output_tokens"] = sent.pop("max_tokens")
    if "reasoning_effort" in sent:
        sent["reasoning"] = {"effort": sent.pop("reasoning_effort")}
    return {"store": False} | sent  # OpenAI would otherwise keep a team's code.
