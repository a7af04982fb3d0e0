"""`build` on two public projects, against version 1.1.0, which is taken from git's history."""

import json
import subprocess
import sys
import tarfile
from functools import partial
from pathlib import Path

from perf.timing import our_environment, race, seconds

_RELEASE = "3a30975"
_PROJECTS = {"tinydb": "4.9.0", "patsy": "1.0.3"}


def against_release(folder: Path, runs: int) -> None:
    seconds(["git", "archive", f"--output={folder / 'release.tar'}", _RELEASE, "evaluator"])
    _unpack(folder / "release.tar", folder / "release")
    for name, version in _PROJECTS.items():
        download = [sys.executable, "-m", "pip", "download", "--no-deps", f"--no-binary={name}"]
        seconds([*download, f"--dest={folder}", f"{name}=={version}"])
        _unpack(folder / f"{name}-{version}.tar.gz", folder)
        build = partial(_seconds_for_each_problem, folder, folder / f"{name}-{version}")
        build(Path.cwd(), "--limit=1")  # So that installing its packages is not timed.
        contenders = {
            "version 1.1.0": partial(build, folder / "release"),
            "this version": partial(build, Path.cwd()),
        }
        race(f"{name}, for each problem kept", dict(contenders), runs)


def _unpack(archive: Path, folder: Path) -> None:
    with tarfile.open(archive) as files:
        files.extractall(folder, filter="data")


def _seconds_for_each_problem(folder: Path, project: Path, code: Path, *options: str) -> float:
    command = [sys.executable, "-m", "evaluator", "build", str(project), "--json", *options]
    done = subprocess.run(
        [*command, f"--out={folder / 'problems.jsonl'}"],
        cwd=code,
        env=our_environment(folder),
        capture_output=True,
        check=True,
    )
    report = json.loads(done.stdout)
    print(f"  {len(report['kept'])} problems in {report['seconds']} s", flush=True)
    return float(report["seconds"]) / len(report["kept"])
