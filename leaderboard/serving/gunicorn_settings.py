"""What gunicorn's command line cannot say."""

import os

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "leaderboard.settings")

from django.conf import settings

logconfig_dict = settings.LOGGING | {
    "loggers": {**settings.LOGGING["loggers"], "gunicorn.access": {"level": "WARNING"}}
}
# Django decides whose forwarded headers to believe. gunicorn would believe any from loopback.
secure_scheme_headers: dict[str, str] = {}
