"""`make perf`, or `python -m perf NAME...`."""

import argparse
import platform
import tempfile
from pathlib import Path

from evaluator.sandbox.pool import usable_cores
from perf import (
    building,
    cleaning,
    efficiency,
    harder,
    judging,
    languages,
    library,
    pages,
    reading,
    scale,
    team_tests,
    upload,
    workers,
)

MEASUREMENTS = {
    "humaneval": judging.humaneval,
    "plus": judging.humaneval_plus,
    "mbpp": harder.mbpp_plus,
    "bigcodebench": harder.bigcodebench_hard,
    "languages": languages.against_official,
    "pytest": team_tests.against_pytest,
    "build": building.against_release,
    "check": library.as_a_reward,
    "upload": upload.upload_to_score,
    "workers": workers.one_against_two,
    "fairness": workers.small_behind_huge,
    "efficiency": efficiency.second_run,
    "reading": reading.work_without_samples,
    "cleaning": cleaning.long_replies,
    "pages": pages.large_site,
    "scale": scale.ten_times_the_samples,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m perf")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(MEASUREMENTS)}")
    parser.add_argument("--runs", type=int, default=3, help="default: %(default)s")
    options = parser.parse_args()
    if unknown := set(options.names) - MEASUREMENTS.keys():
        parser.error(f"unknown measurement: {', '.join(unknown)}")
    print(f"{usable_cores()} cores, {platform.machine()}, Python {platform.python_version()}")
    for name in options.names or MEASUREMENTS:
        with tempfile.TemporaryDirectory(prefix="perf-") as folder:
            MEASUREMENTS[name](Path(folder), options.runs)


main()
