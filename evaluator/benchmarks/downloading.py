"""Downloads a public file, and tries again after a failure that may pass."""

import time
from collections.abc import Callable

import httpx
import tenacity

_ATTEMPTS = 3
_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.5, 60
_SILENCE_SECONDS, _WHOLE_SECONDS = 15, 300


class Refused(OSError):
    def __init__(self, response: httpx.Response) -> None:
        super().__init__(response.reason_phrase or f"status {response.status_code}")
        # GitHub's rate limit may answer 403, and then only this header shows it.
        asked = response.headers.get("Retry-After", "")
        self.wait_seconds = int(asked) if asked.isdecimal() else 0
        may_pass = response.is_server_error or response.status_code == 429 or self.wait_seconds
        self.is_lasting = not may_pass or self.wait_seconds > _LONGEST_PAUSE_SECONDS


class NotFound(Refused):
    pass


def _is_worth_retrying(error: BaseException) -> bool:
    return not error.is_lasting if isinstance(error, Refused) else isinstance(error, OSError)


def _pause(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    return getattr(error, "wait_seconds", 0) or tenacity.wait_exponential(_PAUSE_SECONDS)(state)


@tenacity.retry(
    retry=tenacity.retry_if_exception(_is_worth_retrying),
    stop=tenacity.stop_after_attempt(_ATTEMPTS),
    wait=_pause,
    reraise=True,
)
def download(url: str, max_bytes: int, checked: Callable[[bytes], bytes]) -> bytes:
    """Return what `checked` makes of the content. Any failure, or its own, is an OSError."""
    deadline, received = time.monotonic() + _WHOLE_SECONDS, bytearray()
    as_stored = {"Accept-Encoding": "identity"}
    try:
        with httpx.stream(
            "GET", url, headers=as_stored, timeout=_SILENCE_SECONDS, follow_redirects=True
        ) as response:
            if not response.is_success:
                raise NotFound(response) if response.status_code == 404 else Refused(response)
            for part in response.iter_raw():
                received += part
                if len(received) > max_bytes or time.monotonic() > deadline:
                    raise OSError("the download is too large or too slow")
    except httpx.HTTPError as error:
        raise OSError(f"the download broke off: {error}") from error
    except (httpx.InvalidURL, ValueError):  # Its text may quote the proxy's password.
        raise OSError("LEADERBOARD_FILES_URL or the proxy is not an address") from None
    return checked(bytes(received))
