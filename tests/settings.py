"""The real settings, on a data folder and servers of the test run's own."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

from tests.support.servers import IS_PRODUCTION, PostgreSQL, Redis

# So that no test can touch a real site.
for name in list(os.environ):
    if name.startswith("LEADERBOARD_") or name in ("DATABASE_URL", "CELERY_BROKER_URL"):
        del os.environ[name]
os.environ["LEADERBOARD_OFFLINE"] = "1"
# The tests start hundreds of processes, and each would compile the project again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ["LEADERBOARD_HOME"] = tempfile.mkdtemp(prefix="leaderboard-tests-")
atexit.register(shutil.rmtree, os.environ["LEADERBOARD_HOME"], ignore_errors=True)
# For what is made once in a run. The first process makes the folder, and the rest inherit it.
if "TESTS_SHARED_FOLDER" not in os.environ:
    os.environ["TESTS_SHARED_FOLDER"] = tempfile.mkdtemp(prefix="leaderboard-tests-")
    atexit.register(shutil.rmtree, os.environ["TESTS_SHARED_FOLDER"], ignore_errors=True)
# Kept between runs, since Go's packages take a while to build.
_toolchains = Path(__file__).resolve().parent.parent / ".cache" / "toolchains"
_toolchains.mkdir(parents=True, exist_ok=True)
Path(os.environ["LEADERBOARD_HOME"], "cache").mkdir()
Path(os.environ["LEADERBOARD_HOME"], "cache", "toolchains").symlink_to(_toolchains)
if IS_PRODUCTION:
    atexit.register((_database := PostgreSQL()).close)
    atexit.register((_broker := Redis()).close)
    os.environ.update(DATABASE_URL=_database.url(), CELERY_BROKER_URL=_broker.url)

from leaderboard.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Alike on both stacks. The tests of review and licences turn these round.
REVIEW, SHOW_UNLICENSED_CODE = False, True
# Otherwise each new test client would list all the static files first.
WHITENOISE_AUTOREFRESH = True
