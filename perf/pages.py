"""Page latency and the leaderboard's throughput, on a large made-up site."""

import random
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from statistics import quantiles

from tests.support.site import Site

_MODELS, _REQUESTS, _CLIENTS, _LOAD_REQUESTS = 500, 40, 8, 2000


def large_site(folder: Path, runs: int) -> None:
    site = Site(folder, LEADERBOARD_OFFLINE="1", LEADERBOARD_MIRROR="")
    fill = f"from perf.large_site import fill; fill({_MODELS})"
    for arguments in (("migrate",), ("shell", "-c", fill)):
        if (done := site.manage(*arguments)).returncode:
            raise SystemExit(done.stderr)
    with closing(sqlite3.connect(site.home / "leaderboard.sqlite3")) as database:
        keys = [key for (key,) in database.execute("select key from submissions_submission")]
        (samples,) = database.execute("select count(*) from submissions_sample").fetchone()
    draw = random.Random(0)
    pages: dict[str, Callable[[], str]] = {
        "leaderboard": lambda: "/",
        "leaderboard, a new search": lambda: (
            f"/?q={draw.randrange(50)}&sort=-drop&x={draw.random()}"
        ),
        "with reported scores": lambda: "/?reported=1",
        "charts": lambda: "/charts/",
        "beyond pass@k": lambda: "/measures/",
        "benchmarks": lambda: "/benchmarks/",
        "API, leaderboard": lambda: "/api/v1/leaderboard",
        "reported": lambda: "/reported/",
        "compare two": lambda: "/compare/?s={}&s={}".format(*draw.sample(keys, 2)),
        "compare six": lambda: "/compare/?s=" + "&s=".join(draw.sample(keys, 6)),
        "answers side by side": lambda: "/compare/?s={}&s={}&problem=HumanEval/7".format(
            *draw.sample(keys, 2)
        ),
        "model": lambda: f"/models/model-{draw.randrange(len(keys))}/",
        "submission": lambda: f"/submissions/{draw.choice(keys)}/",
        "sample": lambda: (
            f"/submissions/{draw.choice(keys)}/answers/HumanEval/{draw.randrange(164)}"
        ),
        "problems": lambda: "/problems/",
        "problem": lambda: f"/problems/HumanEval/{draw.randrange(164)}",
        "method": lambda: "/method/",
    }
    with site:
        host = site.url.removeprefix("http://")
        time.sleep(8)  # The workers test their sandboxes at start.
        first = _get(host, "/")
        with ThreadPoolExecutor(_CLIENTS) as clients:
            list(
                clients.map(lambda path: _get(host, path), [page() for page in pages.values()] * 4)
            )
            started = time.perf_counter()
            list(clients.map(lambda _: _get(host, "/"), range(_LOAD_REQUESTS)))
            rate = _LOAD_REQUESTS / (time.perf_counter() - started)
        print(
            f"\nPages, with {len(keys)} models and {samples:,} samples ({_REQUESTS} requests each)"
        )
        for name, page in pages.items():
            cuts = quantiles(
                [_get(host, page()) for _ in range(_REQUESTS)], n=20, method="inclusive"
            )
            print(f"  {name:<28}median {1000 * cuts[9]:5.0f} ms   p95 {1000 * cuts[18]:5.0f} ms")
        print(f"  leaderboard, {_CLIENTS} clients: {rate:.0f} requests a second")
        print(f"  a web process's first request: {first:.2f} s")


def _get(host: str, path: str) -> float:
    started = time.perf_counter()
    with closing(HTTPConnection(host, timeout=60)) as connection:
        connection.request("GET", path)
        response = connection.getresponse()
        response.read()
    if response.status != 200:
        raise SystemExit(f"{path} gave {response.status}")
    return time.perf_counter() - started
