"""What a second worker adds, what a sample costs the servers, and how fair the queue is."""

import json
import secrets
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any

import psutil

from perf.timing import MIXED, NEW_SITE
from tests.support.api import Api, judged
from tests.support.machine import wait_until
from tests.support.site import ProductionSite, Site

_COPIES = 4
_BUSY = "select 1 from judging_evaluation where benchmark = 'humaneval' and status != 'done'"
_STATISTICS = """select active_time + idle_in_transaction_time, pg_database_size(datname),
    numbackends from pg_stat_database where datname = current_database()"""


def _distinct(count: int, start: str = "# {}\n") -> bytes:
    rows = [json.loads(line) for line in MIXED.read_text().splitlines()]
    chosen = (rows[number % len(rows)] for number in range(count))
    return "".join(
        json.dumps({**row, "completion": start.format(secrets.token_hex(8)) + row["completion"]})
        + "\n"
        for row in chosen
    ).encode()


def _settled(site: Any, *names: str) -> list[Any]:
    """Users of a site that has finished with its own examples."""
    users = [Api(site.url, token) for token in site.tokens(*names)]
    wait_until(lambda: len(users[0].rows("/leaderboard", provenance="run_here")) == 2, every=0.5)
    wait_until(lambda: not site.query(_BUSY), every=0.5)
    return users


def _cpu_seconds(pid: int) -> float:
    root = psutil.Process(pid)
    while True:
        with suppress(psutil.NoSuchProcess):  # A child that ends is then counted in its parent.
            return float(sum(sum(each.cpu_times()[:4]) for each in (root, *root.children())))


def one_against_two(folder: Path, runs: int) -> None:
    print(f"\nWorkers of one process each, on PostgreSQL and Redis (median of {runs})")
    taken: dict[int, list[dict[str, float]]] = {1: [], 2: []}
    for _ in range(runs):
        for hosts in taken:
            home = Path(tempfile.mkdtemp(dir=folder))
            with ProductionSite(home, hosts=hosts, fsync=True, **NEW_SITE) as site:
                taken[hosts].append(_throughput(site))
    for name in taken[1][0]:
        one, two = (median(run[name] for run in each) for each in taken.values())
        print(f"  {name:<52}{one:9.3f}{two:9.3f}{two / (one or 1):7.2f}×")


def _throughput(site: Any) -> dict[str, float]:
    """From the first verdict of the ranked evaluation to its score."""
    [api], samples = _settled(site, "perf"), 1640 * _COPIES

    def counters() -> list[float]:
        cpu = [_cpu_seconds(server.pid) for server in (site.postgresql, site.redis)]
        return [time.perf_counter(), *cpu, *site.query(_STATISTICS)[0]]

    empty = counters()
    key = api.submit(_distinct(samples))
    rest = samples - judged(api.wait_for(key, judged))
    before = counters()
    wait_until(lambda: api.status(key)["scores"], every=0.3)
    after = counters()
    seconds, database, broker, busy = (after[at] - before[at] for at in range(4))
    api.wait_until_done(key)
    return {
        "samples a second": rest / seconds,
        "PostgreSQL's CPU for a sample, ms": 1000 * database / rest,
        "time in queries and transactions for a sample, ms": busy / rest,
        "Redis's CPU for a sample, ms": 1000 * broker / rest,
        "stored for a sample, in both modes, KB": (counters()[4] - empty[4]) / samples / 1024,
        "connections, with the web server's and the sweeper's": after[5] - 1,
    }


def small_behind_huge(folder: Path, runs: int) -> None:
    sleeper = "    import time; time.sleep(99) # {}\n    return 0\n"
    ahead = {
        "nothing": b"",
        "100,000 samples": _distinct(100_000),
        "1,000 that never end": b"".join(
            json.dumps({"task_id": 0, "completion": sleeper.format(n)}).encode() + b"\n"
            for n in range(1000)
        ),
    }
    print(f"\nFrom upload to score for 164 samples, behind another user's file (median of {runs})")
    for name, kind in (("SQLite", Site), ("PostgreSQL and Redis", ProductionSite)):
        with kind(Path(tempfile.mkdtemp(dir=folder)), **NEW_SITE) as site:
            first, second = _settled(site, "first", "second")
            times = {what: _behind(first, second, content, runs) for what, content in ahead.items()}
        for what, seconds in times.items():
            print(f"  {name:<22}{what:<22}{seconds:6.2f} s{seconds / times['nothing']:7.2f}×")


def _behind(first: Any, second: Any, content: bytes, runs: int) -> float:
    if content:
        huge = first.submit(content)
        first.wait_for(huge, lambda status: status["status"] == "running")
    times = []
    for _ in range(runs):
        time.sleep(2)
        small, started = _distinct(164), time.perf_counter()
        second.wait_for(second.submit(small), lambda status: status["scores"])
        times.append(time.perf_counter() - started)
    if content:
        first.http.post(f"/submissions/{huge}/cancel").raise_for_status()
    return median(times)
