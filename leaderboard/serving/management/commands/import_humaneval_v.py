from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from evaluator.benchmarks import humaneval_v
from evaluator.errors import CannotJudge, EvaluatorError
from evaluator.home import write_atomically
from evaluator.sandbox.selftest import open_pool
from leaderboard.benchmarks import checking, versions
from leaderboard.benchmarks.models import Version
from leaderboard.maintenance import schema
from leaderboard.serving.command import SiteCommand


class Command(SiteCommand):
    help = "Imports HumanEval-V from its Parquet file, and checks its problems."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", nargs="?", type=Path, help="default: fetch the pinned revision")

    def handle(self, *args: Any, file: Path | None, **options: Any) -> None:
        schema.migrate()
        try:
            content = file.read_bytes() if file else humaneval_v.fetch()
            version = versions.add_humaneval_v(content)
            write_atomically(humaneval_v.imported_path(), content)
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}.") from error
        except EvaluatorError as error:
            raise CommandError(error) from error
        if version is None:
            self.stdout.write("The site already has these problems.")
            return
        # On a host with no sandbox, the sweeper hands it to a worker.
        with suppress(CannotJudge), open_pool(workers=1) as pool:
            checking.check(version.pk, pool)
        version.refresh_from_db()
        if version.state == Version.State.FAILED:
            raise CommandError(version.error)
        for task_id, fault in version.faults:
            self.stdout.write(f"Erratum, {task_id}: {fault}")
        news = f"Imported {version.problem_count} problems, version {version.label}."
        if version.state == Version.State.WAITING:
            news += " A worker will check them."
        self.stdout.write(news)
