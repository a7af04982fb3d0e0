import os
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "leaderboard.settings")
application = get_wsgi_application()
# Django would wait for the first request, and make that visitor pay in every worker.
import_module(settings.ROOT_URLCONF)
