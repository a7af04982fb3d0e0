from typing import Any

from django.core.management import CommandError

from evaluator.benchmarks import BENCHMARKS, judged_on
from leaderboard.catalogue import failures, snapshot
from leaderboard.catalogue.entries import entries
from leaderboard.serving.command import SiteCommand


class Command(SiteCommand):
    help = "Writes the project's snapshot from this site's own evaluations of the catalogue."

    def handle(self, *args: Any, **options: Any) -> None:
        taken = {
            key: rows
            for key, rows in snapshot.take().items()
            if len(rows) == 2 * len(judged_on(BENCHMARKS[entries()[key].benchmark]))
        }
        whole = snapshot.read() | taken
        if unfinished := entries().keys() - whole.keys():
            raise CommandError(f"Not yet judged here: {', '.join(sorted(unfinished))}.")
        snapshot.write(whole, snapshot.read_measures() + snapshot.take_measures())
        failures.write(failures.read() | failures.take())
        kept = ", ".join(sorted(whole.keys() - taken.keys())) or "none"
        self.stdout.write(f"Wrote {snapshot.PATH}. Not judged here, and left as they were: {kept}.")
