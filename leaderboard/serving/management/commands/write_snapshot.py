import json
from typing import Any

from django.core.management import BaseCommand, CommandError

from evaluator.benchmarks import HUMANEVAL, judged_on
from leaderboard.catalogue import snapshot


class Command(BaseCommand):
    help = "Writes the project's snapshot from this site's own evaluations of the catalogue."

    def handle(self, *args: Any, **options: Any) -> None:
        taken = snapshot.take()
        needed = 2 * len(judged_on(HUMANEVAL))
        if unfinished := [key for key, rows in taken.items() if len(rows) < needed]:
            raise CommandError(f"Not yet judged here on every benchmark: {', '.join(unfinished)}.")
        snapshot.PATH.write_text(json.dumps(taken, indent=1, sort_keys=True) + "\n")
        self.stdout.write(f"Wrote {snapshot.PATH}.")
