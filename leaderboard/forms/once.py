"""Makes every form do its work once, however often it is sent. No form has to ask for this.

Django masks the CSRF token afresh for each page that it draws. So the token, the address and the
fields together tell a double click or a reload from a new decision.
"""

import hashlib
import json
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeVar

from django.conf import settings
from django.contrib import messages
from django.contrib.messages.storage.base import Message
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.safestring import SafeString

from leaderboard.forms.models import Sending

View = TypeVar("View", bound=Callable[..., Any])
# A first sending that has not ended after this long is taken to have died with its process.
_PATIENCE = timedelta(seconds=25)
_REPEAT_WITHIN = timedelta(minutes=1)


def safe_to_repeat(view: View) -> View:
    """Mark a view that gives a second sending the right answer by itself."""
    view.is_safe_to_repeat = True  # type: ignore[attr-defined]
    return view


def renews_session(restore: Callable[[HttpRequest, int | None], None]) -> Callable[[View], View]:
    """Mark a view that gives a new session cookie, which a browser drops after a double click.

    `restore` gets the second request and the id of the user that the first one ended with.
    """

    def mark(view: View) -> View:
        view.restore_session = restore  # type: ignore[attr-defined]
        return view

    return mark


def sending_key(request: HttpRequest, purpose: str = "once") -> str:
    """Return what two sendings of one form share, or nothing if no page's form was sent."""
    if request.method != "POST" or not request.POST.get("csrfmiddlewaretoken"):
        return ""
    files = []
    for file in request.FILES.values():
        files.append(hashlib.sha256(file.read()).hexdigest())  # type: ignore[union-attr]
        file.seek(0)  # type: ignore[union-attr]
    sent = json.dumps([request.get_full_path(), list(request.POST.lists()), files])
    # Keyed, since the fields may hold a password.
    return salted_hmac(f"leaderboard.forms.{purpose}", sent, algorithm="sha256").hexdigest()


def is_first_sending(key: str) -> bool:
    """Record a sending, for a view that is `safe_to_repeat`, in the transaction of its work."""
    return not key or Sending.objects.get_or_create(key=key)[1]


class SendOnce:
    """Middleware. A form has done its work if it redirects; otherwise it may be sent again."""

    def __init__(self, handler: Callable[[HttpRequest], HttpResponse]) -> None:
        self._handler = handler

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self._handler(request)
        if key := getattr(request, "first_sending", ""):
            _record(request, key, response)
        return response

    def process_view(self, request: HttpRequest, view: object, *_: object) -> HttpResponse | None:
        """Answer a second sending as the first was answered. It runs after the CSRF check."""
        key = "" if hasattr(view, "is_safe_to_repeat") else sending_key(request)
        if not key:
            return None
        sender = request.user.pk
        while True:
            first, is_new = Sending.objects.get_or_create(key=key, defaults={"sender": sender})
            if is_new:
                request.first_sending = key  # type: ignore[attr-defined]
                return None
            if first.location and _is_latest_decision(first):
                if hasattr(view, "restore_session"):
                    view.restore_session(request, first.sender)
                return _outcome_of(first, request)
            if first.location or timezone.now() - first.created_at > _PATIENCE:
                Sending.objects.filter(key=key, created_at=first.created_at).delete()
            else:
                time.sleep(0.05)


def _is_latest_decision(first: Sending) -> bool:
    """Whether it is recent and its sender's last. Otherwise the old button is a new decision."""
    later = Sending.objects.filter(sender=first.sender, created_at__gt=first.created_at)
    is_recent = timezone.now() - first.created_at < _REPEAT_WITHIN
    return is_recent and not (first.sender and later.exists())


def _record(request: HttpRequest, key: str, response: HttpResponse) -> None:
    sending = Sending.objects.filter(key=key)
    if isinstance(response, HttpResponseRedirect):
        waiting = messages.get_messages(request)
        said = list(map(_as_stored, waiting))
        waiting.used = False  # type: ignore[union-attr]
        # Being sent to log in is no outcome.
        if said or not response.url.startswith(reverse(settings.LOGIN_URL)):
            sending.update(location=response.url, messages=said, sender=request.user.pk)
            return
    sending.delete()


def _as_stored(message: Message) -> tuple[int, str, bool]:
    return message.level, str(message), isinstance(message.message, SafeString)


def _outcome_of(first: Sending, request: HttpRequest) -> HttpResponse:
    waiting = messages.get_messages(request)
    said = dict.fromkeys([*map(_as_stored, waiting), *map(tuple, first.messages)])
    for level, text, is_html in said:
        messages.add_message(request, level, SafeString(text) if is_html else text)
    return HttpResponseRedirect(first.location)
