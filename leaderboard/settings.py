"""With no environment variables set, this is the embedded site: SQLite and a filesystem broker."""

import gc
import importlib.metadata
import ssl
from datetime import timedelta
from pathlib import Path

from evaluator.home import checkout
from evaluator.languages import names as languages
from leaderboard.configuration import address, allowances, home, logs, servers, sign_in, variables

# At the default of 700, a quarter of each process's start goes on collecting.
gc.set_threshold(20_000)
variables.refuse_misspellings()
variables.choice("LEADERBOARD_CONFINEMENT")

HOME = home.writable_folder()
# In a wheel, templates and static files are inside this package.
ASSETS = checkout() or Path(__file__).resolve().parent
DATABASES = {"default": servers.database(HOME)}
EMBEDDED_DATABASE = not variables.text("DATABASE_URL")
EMBEDDED_BROKER = not servers.redis_url()
_public_url = address.public_url()
PUBLIC_URL = _public_url.geturl() if _public_url else ""
PROXIES = address.proxies()
# Binding to loopback proves nothing, since a site behind a proxy does that too.
SERVES_STRANGERS = address.is_public() or not (EMBEDDED_DATABASE and EMBEDDED_BROKER)

FILE_LIMITS = allowances.file_limits()
QUOTAS = allowances.quotas(by_default=SERVES_STRANGERS)
CAPS = allowances.caps()
MAX_TEST_SECONDS = variables.number("LEADERBOARD_MAX_TEST_SECONDS")
MAX_TEST_MEMORY_MB = variables.number("LEADERBOARD_MAX_TEST_MEMORY_MB")
REVIEW = variables.flag("LEADERBOARD_REVIEW", default=SERVES_STRANGERS)
LOGIN_REQUIRED = variables.flag("LEADERBOARD_LOGIN_REQUIRED")
# A site that anyone could sign up to would be closed to nobody.
_usual_sign_up = "closed" if LOGIN_REQUIRED else "open"
OPEN_SIGN_UP = variables.choice("LEADERBOARD_SIGN_UP", default=_usual_sign_up) == "open"
SSO_DOMAINS, ISSUER_ORIGIN = sign_in.domains(), sign_in.issuer_origin()
LEASE = timedelta(seconds=variables.number("LEADERBOARD_LEASE_SECONDS"))
WORKER_NAME = variables.text("LEADERBOARD_WORKER_NAME")
FETCH_CATALOGUE = variables.flag("LEADERBOARD_FETCH_CATALOGUE")
# Some catalogue files state no licence. Reading them is one thing, and publishing them another.
SHOW_UNLICENSED_CODE = variables.flag(
    "LEADERBOARD_SHOW_UNLICENSED_CODE", default=not SERVES_STRANGERS
)

variables.flag("LEADERBOARD_OFFLINE")  # The evaluator reads it. A bad value must fail at the start.

SECRET_KEY = home.secret_key(HOME)
# Only `serve` can do with a key that it made for itself. A link signed with another host's fails.
SIGNS_LINKS = (
    bool(variables.text("LEADERBOARD_SECRET_KEY"))
    or EMBEDDED_DATABASE
    or (HOME / "serve.lock").exists()
)
DEBUG = False
ALLOWED_HOSTS = address.allowed_hosts()
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
if PROXIES:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
if _public_url and _public_url.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = _public_url.netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    # Browsers' preload lists ask for a year, so a month keeps the choice reversible.
    SECURE_HSTS_SECONDS = 30 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

_email = servers.email()
SENDS_EMAIL = bool(_email)
globals().update(_email)
globals().update(
    sign_in.account_settings(sends_email=SENDS_EMAIL, serves_strangers=SERVES_STRANGERS)
)
SOCIALACCOUNT_PROVIDERS = sign_in.providers()
SOCIALACCOUNT_ONLY = not variables.flag("LEADERBOARD_PASSWORD_LOGIN")
# allauth counts tries here, so every process must share it.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "accounts_cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

INSTALLED_APPS = [
    # Before ours, whose admin replaces theirs.
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    *(f"allauth.socialaccount.providers.{provider}" for provider in SOCIALACCOUNT_PROVIDERS),
    "leaderboard.work",
    "leaderboard.forms",
    "leaderboard.accounts",
    "leaderboard.benchmarks",
    "leaderboard.submissions",
    "leaderboard.judging",
    "leaderboard.quotas",
    "leaderboard.measures",
    "leaderboard.catalogue",
    "leaderboard.runs",
    "leaderboard.maintenance",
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
    "leaderboard.middleware.request_log.log_requests",
    "leaderboard.middleware.headers.add_headers",
    "leaderboard.middleware.errors.uniform_api_errors",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "leaderboard.middleware.receiving.ReceiveBody",
    "leaderboard.forms.once.SendOnce",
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
                "leaderboard.pages.templatetags.benchmarks",
                "leaderboard.pages.templatetags.causes",
                "leaderboard.pages.templatetags.charts",
                "leaderboard.pages.templatetags.code",
                "leaderboard.pages.templatetags.figures",
                "leaderboard.pages.templatetags.long_lists",
                "leaderboard.pages.templatetags.menus",
                "leaderboard.pages.templatetags.previews",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "leaderboard.pages.shared.site_context.site_context",
            ],
        },
    }
]

STATIC_URL = "/static/"
# Swagger UI comes with django-ninja. As an installed app, that would load pydantic in every worker.
_ninja = Path(str(importlib.metadata.distribution("django-ninja").locate_file("ninja")))
STATICFILES_DIRS = [ASSETS / "static", _ninja / "static"]
STATICFILES_FINDERS = [
    "django.contrib.staticfiles.finders.FileSystemFinder",
    "django.contrib.staticfiles.finders.AppDirectoriesFinder",
    "leaderboard.pages.shared.plotly_script.PlotlyFinder",
]
# Served from where they are, so there is no collection step to forget.
WHITENOISE_USE_FINDERS = True
WHITENOISE_IMMUTABLE_FILE_TEST = r"/vendor/plotly-"

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False
LANGUAGE_CODE = "en-gb"

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
PASSWORD_RESET_TIMEOUT = 24 * 3600
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "board"
# For the checkpoints of a series. Middleware allows every other form one file.
DATA_UPLOAD_MAX_NUMBER_FILES = 50

CELERY_BROKER_URL = servers.redis_url()
if EMBEDDED_BROKER:
    CELERY_BROKER_TRANSPORT = "leaderboard.work.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, object] = {
        "data_folder_in": str(HOME / "queue"),
        "data_folder_out": str(HOME / "queue"),
        "polling_interval": 0.05,
    }
    CELERY_BROKER_URL = "filesystem://localhost"
else:
    # A request must not wait long for a broker that is down: the sweeper will send again.
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "socket_connect_timeout": 2,
        "socket_timeout": 10,
        "socket_keepalive": True,
        "visibility_timeout": 600,
    }
    # Or a busy worker would sit on a call that an idle one could take.
    CELERY_WORKER_DISABLE_PREFETCH = True
    if CELERY_BROKER_URL.startswith("rediss:") and "ssl_cert_reqs" not in CELERY_BROKER_URL:
        # Celery's default checks no certificate.
        CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = False
_queues = ["reading", "judging", "runs"]
_queues += [f"judging-{language}" for language in languages.LANGUAGES if language != "python"]
CELERY_TASK_QUEUES = {name: {"exchange": name, "routing_key": name} for name in _queues}
CELERY_TASK_DEFAULT_QUEUE = "judging"
CELERY_TASK_ROUTES = {
    "read_upload": {"queue": "reading"},
    "read_code": {"queue": "reading"},
    "fetch_catalogue": {"queue": "reading"},
    "ask_model": {"queue": "runs"},
    "list_models": {"queue": "runs"},
}
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_PROC_ALIVE_TIMEOUT = 60

LOG_FORMAT = variables.choice(
    "LEADERBOARD_LOG_FORMAT", default="text" if EMBEDDED_BROKER else "json"
)
LOGGING = logs.logging_setup(LOG_FORMAT)
