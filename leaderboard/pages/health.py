from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache

from leaderboard.judging.models import Worker


@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        Worker.objects.exists()
    except DatabaseError:
        return HttpResponse("The database cannot be reached.\n", "text/plain", status=503)
    return HttpResponse("ok\n", "text/plain")
