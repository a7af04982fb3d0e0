import logging
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from evaluator.cli.options import positive_integer
from leaderboard.configuration import sign_in, variables
from leaderboard.configuration.home import KEY_REMEDY
from leaderboard.configuration.logs import event
from leaderboard.serving import processes, startup
from leaderboard.serving.command import WEB_PROCESSES, SiteCommand, add_address

logger = logging.getLogger(__name__)


class Command(SiteCommand):
    help = "Runs only the web server, for a site on PostgreSQL and Redis."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address(parser)
        parser.add_argument(
            "--processes",
            type=positive_integer,
            default=WEB_PROCESSES,
            help="each with four threads (default: one per core, up to four)",
        )

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        supervisor = processes.Supervisor()
        if not settings.PUBLIC_URL:
            raise CommandError(
                "`web` needs LEADERBOARD_URL. Set it to the address that visitors use."
            )
        if not variables.text("LEADERBOARD_SECRET_KEY"):
            raise CommandError(
                f"`web` needs LEADERBOARD_SECRET_KEY, the same on every web host. {KEY_REMEDY}"
            )
        sign_in.check()
        startup.join_site("web")
        with startup.listen(host, port) as listener:
            port = listener.getsockname()[1]
            logger.info("Listening on %s port %s", host, port, extra=event("started", port=port))
            supervisor.run([processes.web_server(listener, options["processes"])])
