"""The real settings, on a data folder of the test run's own."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("LEADERBOARD_")]:
    del os.environ[name]
os.environ.pop("CELERY_BROKER_URL", None)
# Only TEST_DATABASE_URL counts, so that no test can touch the database of a real site.
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
os.environ["LEADERBOARD_OFFLINE"] = "1"
os.environ["LEADERBOARD_HOME"] = tempfile.mkdtemp(prefix="leaderboard-tests-")
atexit.register(shutil.rmtree, os.environ["LEADERBOARD_HOME"], ignore_errors=True)

from leaderboard.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
