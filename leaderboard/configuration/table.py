"""Every setting, once. The site reads them by this table, and the manual's tables are made from it.

After a change, run `python -m leaderboard.configuration.table docs/*.md`.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from evaluator.files.limits import FileLimits


@dataclass(frozen=True)
class Setting:
    name: str
    meaning: str
    default: int | str = ""
    # For the manual, where the default depends on something else.
    default_in_words: str = ""
    choices: tuple[str, ...] = ()
    least: int = 0


_LIMITS = FileLimits()
TABLES: dict[str, list[Setting]] = {
    "site": [
        Setting(
            "LEADERBOARD_HOME",
            "The database, secret key, queue, downloads and caches. Only one `serve` may use it.",
            default_in_words="`.data/` in a checkout, else the user's data directory",
        ),
        Setting(
            "DATABASE_URL",
            "`postgresql://USER:PASSWORD@HOST/NAME`",
            default_in_words="SQLite in the data folder",
        ),
        Setting(
            "CELERY_BROKER_URL",
            "`redis://:PASSWORD@HOST:6379/0`, or `rediss://`",
            default_in_words="Files in the data folder",
        ),
        Setting(
            "LEADERBOARD_URL",
            "The address that visitors use. With `https`, cookies are secure, HTTP is redirected, "
            "and HSTS covers that name and its subdomains for 30 days.",
        ),
        Setting(
            "LEADERBOARD_PROXIES",
            "How many proxies add to `X-Forwarded-For`",
            default_in_words="1 with an `https` address, else 0",
        ),
        Setting("LEADERBOARD_ALLOWED_HOSTS", "Further host names, separated by commas"),
        Setting(
            "LEADERBOARD_SECRET_KEY",
            "50 or more random characters",
            default_in_words="Generated in the data folder",
        ),
        Setting(
            "LEADERBOARD_REVIEW", "Whether listing waits for staff", default_in_words="1 if public"
        ),
        Setting(
            "LEADERBOARD_EMAIL_URL", "`smtp+starttls://USER:PASSWORD@HOST`, `smtps://` or `smtp://`"
        ),
        Setting(
            "LEADERBOARD_EMAIL_FROM",
            "The sender of the site's mail",
            default_in_words="`leaderboard@` the site's name",
        ),
        Setting(
            "LEADERBOARD_LOG_FORMAT",
            "How the log is written",
            default_in_words="`json` with Redis, else `text`",
            choices=("text", "json"),
        ),
        Setting(
            "LEADERBOARD_LEASE_SECONDS",
            "How long a dead worker's work waits to be taken over. The same on every host.",
            20,
            least=3,
        ),
        Setting(
            "LEADERBOARD_WORKER_NAME", "For the staff page", default_in_words="The host's name"
        ),
        Setting(
            "LEADERBOARD_CONFINEMENT",
            "What confines a sample",
            default_in_words="The first that works",
            choices=("landlock", "bubblewrap"),
        ),
        Setting(
            "LEADERBOARD_MIRROR",
            "A folder laid out as `OWNER/REPO/PATH`, tried before the network. "
            "Checksums still apply.",
        ),
        Setting("LEADERBOARD_OFFLINE", "1 forbids downloads"),
        Setting(
            "LEADERBOARD_FILES_URL",
            "Another host to download pinned files and commit archives from",
            default_in_words="GitHub",
        ),
        Setting(
            "LEADERBOARD_FETCH_CATALOGUE",
            "0 keeps the site from fetching and judging the catalogue and the examples. "
            "Their snapshot scores stay.",
            1,
        ),
        Setting(
            "LEADERBOARD_SHOW_UNLICENSED_CODE",
            "Whether visitors see the code of catalogue files that state no licence",
            default_in_words="0 if public",
        ),
    ],
    "sign_in": [
        Setting("LEADERBOARD_LOGIN_REQUIRED", "1 closes the site and its API to all but its users"),
        Setting(
            "LEADERBOARD_SIGN_UP",
            "Whether visitors can make accounts",
            default_in_words="`open`, unless log-in is required",
            choices=("open", "closed"),
        ),
        Setting("LEADERBOARD_PASSWORD_LOGIN", "0 leaves only single sign-on and one-time links", 1),
        Setting(
            "LEADERBOARD_SSO_DOMAINS",
            "Such as `example.org`, separated by commas. Single sign-on then takes only people "
            "with a verified address there. They get an account even if sign-up is closed, and "
            "nobody else can sign up.",
        ),
        Setting("LEADERBOARD_SSO_GITHUB_ID", "The client id of a GitHub OAuth app"),
        Setting("LEADERBOARD_SSO_GITHUB_SECRET", "Its secret"),
        Setting("LEADERBOARD_SSO_GOOGLE_ID", "The same for Google"),
        Setting("LEADERBOARD_SSO_GOOGLE_SECRET", "Its secret"),
        Setting("LEADERBOARD_SSO_OIDC_ID", "The same for any OpenID Connect provider"),
        Setting("LEADERBOARD_SSO_OIDC_SECRET", "Its secret"),
        Setting("LEADERBOARD_SSO_OIDC_URL", "Its issuer's address"),
        Setting(
            "LEADERBOARD_SSO_OIDC_NAME", "Its name on the button", default_in_words="single sign-on"
        ),
    ],
    "quotas": [
        Setting(
            "LEADERBOARD_HOURLY_UPLOADS",
            "A user's uploads and retries, whatever becomes of them",
            60,
        ),
        Setting("LEADERBOARD_DAILY_SUBMISSIONS", "A user's submissions in any 24 hours", 30),
        Setting("LEADERBOARD_DAILY_SAMPLES", "Their samples", 1_000_000),
        Setting("LEADERBOARD_STORED_MB", "The text of a user's samples, unpacked", 2048),
        Setting(
            "LEADERBOARD_CPU_MINUTES",
            "A submission gets 15 minutes of CPU plus 2 s a sample, up to this many minutes",
            300,
        ),
    ],
    "tests": [
        Setting("LEADERBOARD_MAX_TEST_SECONDS", "A sample's CPU time", 60, least=1),
        Setting("LEADERBOARD_MAX_TEST_MEMORY_MB", "A sample's memory", 4096, least=256),
    ],
    "caps": [
        Setting("LEADERBOARD_RUN_USD", "What one run may spend, in US dollars", 20, least=1),
        Setting("LEADERBOARD_MONTHLY_USD", "What a user may spend in a month", 100, least=1),
        Setting(
            "LEADERBOARD_RUN_TOKENS",
            "The tokens of one run, where no price is known",
            2_000_000,
            least=1,
        ),
        Setting(
            "LEADERBOARD_MONTHLY_TOKENS",
            "The tokens of a user's month of such runs",
            10_000_000,
            least=1,
        ),
    ],
    # The evaluator reads these, since the command line has the same limits.
    "files": [
        Setting("LEADERBOARD_MAX_UPLOAD_MB", "The file", _LIMITS.file_bytes >> 20),
        Setting("LEADERBOARD_MAX_UNPACKED_MB", "The file, unpacked", _LIMITS.unpacked_bytes >> 20),
        Setting("LEADERBOARD_MAX_SAMPLES", "Its samples", _LIMITS.samples),
        Setting(
            "LEADERBOARD_MAX_SAMPLE_KB",
            "One sample. A row may be 8 times that.",
            _LIMITS.sample_bytes >> 10,
        ),
        Setting("LEADERBOARD_MAX_NESTING", "Levels of nesting in JSON", _LIMITS.nesting),
        Setting(
            "LEADERBOARD_MAX_IDLE_SECONDS",
            "CPU time spent on what is not samples, such as blank lines and logs",
            int(_LIMITS.idle_seconds),
        ),
    ],
    "client": [
        Setting("LEADERBOARD_SERVER", "The site that `humaneval submit` sends to"),
        Setting("LEADERBOARD_TOKEN", "Its API token"),
    ],
}
SETTINGS = {setting.name: setting for table in TABLES.values() for setting in table}
_PLACE_IN_PAGE = re.compile(r"(<!-- settings: (\w+) -->\n)(?:\|.*\n)*")


def _row(setting: Setting) -> str:
    default = setting.default
    shown = f"{default:,}" if isinstance(default, int) else default and f"`{default}`"
    choices = " or ".join(f"`{choice}`" for choice in setting.choices)
    meaning = f"{setting.meaning}: {choices}" if choices else setting.meaning
    return f"| `{setting.name}` | {setting.default_in_words or shown} | {meaning} |\n"


def with_current_tables(page: str) -> str:
    """Return a page of the manual, with a table after each `<!-- settings: NAME -->`."""
    heading = "| Variable | Default | Meaning |\n|---|---|---|\n"
    return _PLACE_IN_PAGE.sub(
        lambda found: found[1] + heading + "".join(map(_row, TABLES[found[2]])), page
    )


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        path.write_text(with_current_tables(path.read_text()))
