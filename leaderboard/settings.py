"""With no environment variables set, this is the embedded site: SQLite and a filesystem broker."""

import os
from pathlib import Path

from evaluator.home import checkout
from leaderboard import environment

HOME = environment.home()
# In a wheel, templates, static files and examples are inside this package.
ASSETS = checkout() or Path(__file__).resolve().parent
PUBLIC_URL = environment.public_url()
FILE_LIMITS = environment.file_limits()
FETCH_CATALOGUE = environment.flag("LEADERBOARD_FETCH_CATALOGUE", default=True)
# Some catalogue files state no licence. Reading them is one thing, and publishing them another.
SHOW_UNLICENSED_CODE = environment.flag(
    "LEADERBOARD_SHOW_UNLICENSED_CODE", default=not environment.is_public()
)

SECRET_KEY = environment.secret_key(HOME)
DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(PUBLIC_URL.netloc.removesuffix(f":{PUBLIC_URL.port}"))
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL.geturl()]
ALLOWED_HOSTS += os.environ.get("LEADERBOARD_ALLOWED_HOSTS", "").replace(",", " ").split()

INSTALLED_APPS = [
    "leaderboard.accounts",
    "leaderboard.submissions",
    "leaderboard.judging",
    "leaderboard.catalogue",
    "leaderboard.pages",
    "leaderboard.serving",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "leaderboard.pages.middleware.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "leaderboard.pages.middleware.refuse_bad_requests",
]
ROOT_URLCONF = "leaderboard.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "leaderboard.pages.templatetags.figures",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "leaderboard.pages.notices.site_notices",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
STATICFILES_FINDERS = [
    "django.contrib.staticfiles.finders.FileSystemFinder",
    "django.contrib.staticfiles.finders.AppDirectoriesFinder",
    "leaderboard.pages.plotly_script.PlotlyFinder",
]
# Served from where they are, so there is no collection step to forget.
WHITENOISE_USE_FINDERS = True
WHITENOISE_IMMUTABLE_FILE_TEST = r"/vendor/plotly-"

DATABASES = {"default": environment.database(HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False
DATE_FORMAT = "j M Y"
DATETIME_FORMAT = "j M Y, H:i e"

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "board"
DATA_UPLOAD_MAX_NUMBER_FILES = 1

CELERY_BROKER_URL = os.environ.get("CELERY_BROKER_URL")
EMBEDDED_BROKER = not CELERY_BROKER_URL
if EMBEDDED_BROKER:
    CELERY_BROKER_TRANSPORT = "leaderboard.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, object] = {
        "data_folder_in": str(HOME / "queue"),
        "data_folder_out": str(HOME / "queue"),
        "polling_interval": 0.05,
    }
    CELERY_BROKER_URL = "filesystem://localhost"
CELERY_TASK_QUEUES = {
    name: {"exchange": name, "routing_key": name} for name in ("reading", "judging")
}
CELERY_TASK_DEFAULT_QUEUE = "judging"
CELERY_TASK_ROUTES = {name: {"queue": "reading"} for name in ("*.read_upload", "*.fetch_catalogue")}
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_PROC_ALIVE_TIMEOUT = 60

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"leaderboard": {"level": "INFO"}, "django": {"handlers": [], "level": "ERROR"}},
}
