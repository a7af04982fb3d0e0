from django.http import HttpRequest

from leaderboard.judging.workers import judging_problem


def site_notices(request: HttpRequest) -> dict[str, object]:
    """A template calls the function only if it shows the banner."""
    return {"judging_problem": judging_problem}
