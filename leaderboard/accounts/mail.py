"""Mails a log-in link to someone who has forgotten their password."""

import logging
from threading import Thread

from django.conf import settings
from django.core.mail import send_mass_mail
from django.template.loader import render_to_string

from leaderboard.accounts.login_links import login_path
from leaderboard.accounts.models import User

logger = logging.getLogger(__name__)

_MAX_ACCOUNTS = 5


def mail_links(address: str) -> None:
    """Mail the links from a thread, so that the time taken does not tell who has an account."""
    users = User.objects.filter(email__iexact=address, is_active=True).order_by("pk")
    letters = []
    for user in users[:_MAX_ACCOUNTS]:
        url = f"{settings.PUBLIC_URL}{login_path(user)}?mailed=1"
        text = render_to_string("accounts/reset.txt", {"name": user, "url": url})
        letters.append(("Reset your HumanEval Leaderboard password", text, None, [user.email]))

    def deliver() -> None:
        try:
            send_mass_mail(letters)
        except OSError as error:
            logger.error("Mail could not be sent. Check LEADERBOARD_EMAIL_URL: %s", error)

    Thread(target=deliver, name="mail").start()
