"""Says when an earlier attempt has taken a row on the board."""

from django.contrib import messages
from django.http import HttpRequest
from django.utils.html import format_html

from leaderboard.submissions.managing import news_of_attempt
from leaderboard.submissions.models import Submission


def tell_of_attempt(request: HttpRequest, earlier: Submission | None) -> None:
    if earlier:
        text = '{} To take the model off, withdraw <a href="{}">that one</a> too.'
        news = format_html(text, news_of_attempt(earlier), earlier.get_absolute_url())
        messages.warning(request, news)
