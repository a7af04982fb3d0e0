"""From the start of an upload to its score on the page, against `score` on the same file."""

import tempfile
import time
from functools import partial
from pathlib import Path

from perf.timing import MIXED, NEW_SITE, our_environment, race, score_command, seconds
from tests.support.site import Site
from tests.support.visitor import Visitor


def upload_to_score(folder: Path, runs: int) -> None:
    contenders = {
        "score": partial(seconds, score_command(MIXED), our_environment(folder)),
        "upload, Celery and SQLite": partial(_through_the_site, folder),
    }
    race(f"The site against the command line, {MIXED.name}", dict(contenders), runs)


def _through_the_site(folder: Path) -> float:
    """On a new site each time, so that no verdict can be reused."""
    with Site(Path(tempfile.mkdtemp(dir=folder)), **NEW_SITE) as site:
        visitor = Visitor(site.url)
        visitor.sign_up("perf")
        while site.get("/?provenance=run_here&format=csv").count("run_here") < 2:
            time.sleep(0.5)
        time.sleep(3)  # The examples' as-submitted scores.
        started = time.perf_counter()
        page = visitor.submit(MIXED.read_bytes(), "Mixed")
        visitor.wait_for(page, 'data-score="humaneval@1"')
        return time.perf_counter() - started
