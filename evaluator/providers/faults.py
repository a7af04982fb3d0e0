"""What a server's error means: try again, give this request up, or stop asking altogether."""

import math
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

from evaluator.errors import BadInput, CannotJudge
from evaluator.providers.response import Received

_LONGEST_WAIT_SECONDS = 900
# In OpenAI's, Moonshot's and Anthropic's words. Gemini's rate limit speaks of billing too.
_NO_CREDIT = re.compile("insufficient_quota|exceeded_current_quota_error|credit balance is too low")
# Gemini puts its wait in the body, and sends no Retry-After.
_WAIT_IN_BODY = re.compile(r'(?:"retryDelay":\s*"|retry in )(\d{1,9}(?:\.\d+)?)(m?s)')
_DAILY_QUOTA = re.compile(r'"quotaId":\s*"[^"]{0,80}PerDay')
# The provider behind the gateway may have gone on, and charged.
GATEWAY_TIMEOUTS = (504, 524)
_FLAGGED_INPUT = re.compile("flagged|moderation", re.IGNORECASE)


@dataclass(frozen=True)
class Advice:
    """What to tell the user to change. These words are the command line's."""

    not_found: str = "Check --base-url, --model and --mode."
    temperature: str = "To send none, use --temperature default."
    token_limit: str = "Raise --max-tokens, or use --keep-empty."
    empty_reply: str = "If that is the model's own answer, use --keep-empty."
    context: str = "Give it a longer context, or choose a --max-tokens that it can give."
    no_key: str = "Name the variable that holds it with --api-key-env."


class RequestFailed(Exception):
    """This one request got no answer. Others may."""


class NoAnswer(RequestFailed):
    """The server works, but the model said nothing."""


class OnlyReasoned(NoAnswer):
    """The model spent the whole token limit before it wrote anything."""


class TryAgain(Exception):
    # However many retries the user allows, this kind gets no more.
    most_retries = math.inf

    def __init__(self, kind: str, said: str, wait_seconds: float = 0) -> None:
        super().__init__(f"{kind}. {said}".strip())
        self.kind, self.said, self.wait_seconds = kind, said, wait_seconds


class BrokenOff(TryAgain):
    """The server began to answer, and so may have charged, but gave no usable reply."""

    most_retries = 2


class TimedOut(TryAgain):
    """The model may have written a whole reply that never came, and each try may be billed."""

    most_retries = 1


def fault_in(response: Received, said: str, key_name: str, advice: Advice) -> Exception:
    """Return the fault in a response. `said` is safe to show. With no key, `key_name` is blank."""
    status, text = response.status, response.text
    refused = f"the key in {key_name}" if key_name else "a request with no key"
    if status == 403 and _FLAGGED_INPUT.search(text):
        return RequestFailed(f"The provider's filter kept the prompt from the model: {said}")
    if status == 402 or _NO_CREDIT.search(text):
        return CannotJudge(f"The account has no credit left: {said}")
    if status == 401 and not key_name:
        return BadInput(f"The server wants a key, and none was sent. {advice.no_key}")
    # What a server says of a wrong key often quotes a part of it. The 400 is Gemini's.
    if status == 401 or (status == 400 and "API key" in text):
        return BadInput(f"The server refused {refused} ({status}).")
    if status == 403:
        return BadInput(f"The server refused {refused} ({status}): {said}")
    if status in (404, 405) or status // 100 == 3:
        return BadInput(f"The server answered {status}. {advice.not_found} {said}".strip())
    if status not in (408, 409, 429) and status < 500:
        return RequestFailed(f"The server refused it ({status}): {said}")
    if _DAILY_QUOTA.search(text):
        return CannotJudge(f"The account has used its quota for today: {said}")
    if (wait := _wait_asked_for(response)) > _LONGEST_WAIT_SECONDS:
        return CannotJudge(f"The server asks for a wait of {wait / 60:,.0f} minutes: {said}")
    if status in GATEWAY_TIMEOUTS:
        return TimedOut(f"status {status}", said, wait)
    kind = BrokenOff if response.has_failed_midway else TryAgain
    return kind(f"status {status}", said, wait)


def _wait_asked_for(response: Received) -> float:
    header = response.headers.get("Retry-After", "")
    with suppress(ValueError):
        return max(0, float(header))
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(header).timestamp() - time.time())
    waits = _WAIT_IN_BODY.findall(response.text)
    return max((float(amount) / (1000 if unit == "ms" else 1) for amount, unit in waits), default=0)
