import logging
import time

from django.http import HttpRequest, HttpResponse

from leaderboard.accounts.rate_limits import client_address
from leaderboard.configuration.logs import event
from leaderboard.middleware.handler import Handler

logger = logging.getLogger("leaderboard.requests")


def log_requests(handler: Handler) -> Handler:
    """Log each request by its route. Its path may hold a log-in link or an unlisted key."""

    def middleware(request: HttpRequest) -> HttpResponse:
        started = time.monotonic()
        response = handler(request)
        route = f"/{request.resolver_match.route}" if request.resolver_match else None
        if logger.isEnabledFor(logging.INFO) and route != "/healthz":
            fields = event(
                "request",
                method=request.method,
                route=route,
                status=response.status_code,
                milliseconds=round(1000 * (time.monotonic() - started)),
                client=client_address(request),
            )
            logger.info("%s %s %s", request.method, route, response.status_code, extra=fields)
        return response

    return middleware
