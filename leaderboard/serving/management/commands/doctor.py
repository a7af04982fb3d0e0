import sys
from typing import Any

from django.core.management import BaseCommand

from evaluator.cli.main import main


class Command(BaseCommand):
    help = "Says what this machine can judge, and how to fix what it cannot."
    requires_system_checks: list[str] = []

    def handle(self, *args: Any, **options: Any) -> None:
        sys.exit(main(["doctor"]))
