"""`python -m tests.releases.make` writes this version's folder. It never replaces one."""

import gzip
import json
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from evaluator import __version__
from tests.releases import manual
from tests.support.api import Api
from tests.support.files import PROJECT
from tests.support.site import Site

# The fields that every later version must return unchanged. Versions and measures may change.
_LASTING = """id benchmark created_at uploader model organisation temperature prompt_style notes
    visibility reports scores submission mode provenance samples complete pass_at_k verdicts task_id
    sample reason note rows passed verdict completion rank prompt entry_point topic
    name checkpoints step provider replies spent_tokens"""


def _lasting(value, is_data=False):
    if isinstance(value, dict) and not is_data:
        kept = [name for name in value if name in _LASTING.split()]
        if "checkpoints" in value:
            kept.remove("verdict")  # A series' verdict is a sentence, which may be reworded.
        return {name: _lasting(value[name], name in ("pass_at_k", "verdicts")) for name in kept}
    return list(map(_lasting, value)) if isinstance(value, list) else value


def _shell(site, code):
    done = site.manage("shell", "-v0", "-c", f"from tests.releases.contents import *; {code}")
    assert done.returncode == 0, done.stderr
    return done.stdout


def fill(site, folder):
    """Fills a site that is not running, and backs it up into the folder."""
    assert site.manage("prepare").returncode == 0
    known = json.loads(_shell(site, "fill()"))
    assert site.manage("backup", folder / "backup.zip").returncode == 0
    return known


def write_expected(site, known, folder):
    """Starts the site, which lets its unfinished work go on, and notes what it answers."""
    paths = ["/leaderboard?benchmark=team", "/problems?benchmark=team"]
    for key in known["done"].values():
        paths += [f"/submissions/{key}", f"/submissions/{key}/results"]
    paths += known.get("paths", [])
    with site:
        api = Api(site.url, known["tokens"]["staff"])
        answers = {each: _lasting(api.http.get(each).raise_for_status().json()) for each in paths}
        tables = ["/", "/problems/", "/measures/", "/reported/"]
        columns = {
            each: site.get(f"{each}?format=csv").splitlines()[0].split(",") for each in tables
        }
    expected = known | {"answers": answers, "columns": columns}
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


def main():
    target = Path(__file__).with_name(__version__)
    if target.exists():
        sys.exit(f"{target} exists, and a release's files never change. Raise __version__.")
    with tempfile.TemporaryDirectory() as scratch:
        (made := Path(scratch, "made")).mkdir()
        site = Site(Path(scratch), LEADERBOARD_OFFLINE="1", LEADERBOARD_MIRROR="")
        known = fill(site, made)
        shown = manual.shown_in(manual.read(PROJECT))
        (made / "manual.json").write_text(json.dumps(shown, indent=1) + "\n")
        with closing(sqlite3.connect(path := site.home / "leaderboard.sqlite3")) as database:
            database.execute("vacuum")
        (made / "leaderboard.sqlite3.gz").write_bytes(gzip.compress(path.read_bytes()))
        write_expected(site, known, made)
        shutil.copytree(made, target, copy_function=shutil.copyfile)
    print(f"Wrote {target}.")


if __name__ == "__main__":
    main()
