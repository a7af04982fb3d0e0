"""`python manage.py`, installed as `humaneval-leaderboard`."""

import os
import sys
from pathlib import Path

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class
from django.db import DatabaseError

from evaluator import __version__


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "leaderboard.settings")
    arguments = sys.argv[1:]
    if arguments in (["--version"], ["version"]):
        print(__version__)
        return
    try:
        # Django would report a bad setting as an unknown command.
        __import__(os.environ["DJANGO_SETTINGS_MODULE"])
        if arguments in ([], ["-h"], ["--help"]):
            print(_own_commands())
        else:
            execute_from_command_line(sys.argv)
    except ImproperlyConfigured as error:
        sys.exit(f"error: {error}")
    except DatabaseError as error:
        if "--traceback" in arguments:
            raise
        sys.exit(
            f"error: the database said: {str(error).strip()}\nCheck DATABASE_URL, and that its "
            "user owns the database. `--traceback` shows where this happened."
        )


def _own_commands() -> str:
    """List the site's commands. Django would bury them among thirty others, with no help."""
    django.setup()
    own = {name: app for name, app in get_commands().items() if app == "leaderboard.serving"}
    lines = [f"usage: {Path(sys.argv[0]).name} COMMAND [--help]", ""]
    lines += [
        f"  {name:<20}{load_command_class(own[name], name).help}"
        for name in sorted(own, key=lambda name: (name != "serve", name))
    ]
    return "\n".join([*lines, "", "`help` lists Django's commands too."])


if __name__ == "__main__":
    main()
