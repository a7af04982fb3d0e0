from django.conf import settings
from django.http import HttpRequest

from leaderboard.judging.heartbeats import judging_problem


def site_notices(request: HttpRequest) -> dict[str, object]:
    return {
        # A template calls the function only if it shows the banner.
        "judging_problem": judging_problem,
        "open_sign_up": settings.OPEN_SIGN_UP,
        "sends_email": settings.SENDS_EMAIL,
        "reviews_listings": settings.REVIEW,
    }
