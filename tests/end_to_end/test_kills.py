"""Real kills, against every kind of work and every idle process. The site must recover alone."""

import secrets
import threading
import time
from contextlib import suppress

import psutil
import pytest

from leaderboard.catalogue.entries import entries
from leaderboard.judging.batches import JUDGING
from leaderboard.maintenance.sweeper import KINDS_OF_WORK
from leaderboard.submissions.drafts import READING
from tests.end_to_end.test_durability import distinct_samples
from tests.support.api import Api
from tests.support.files import jsonl, own_answers
from tests.support.http_server import QuietHandler, running
from tests.support.machine import wait_until
from tests.support.marks import SWEEP
from tests.support.provider import mock_provider, variables_for
from tests.support.site import ThisStack

pytestmark = pytest.mark.slow
LEASE_SECONDS = 3
RECOVERY_SECONDS = 60
_FETCHED = entries()["gpt-4o"].source
_ADD_A_SLOW_VERSION = """
from leaderboard.accounts.models import User
from leaderboard.benchmarks import versions
from leaderboard.benchmarks.models import StoredBenchmark
row = dict(task_id="t/1", prompt="def f():\\n", entry_point="f")
row["canonical_solution"] = "    import time; time.sleep({seconds}); return 1"
row["test"] = "def check(f): assert f() == 1"
benchmark = StoredBenchmark.objects.create(name="{name}", title="T", owner=User.objects.first())
versions.add(benchmark, [row], hides_tests=False)
"""
_ASK_TO_FETCH = "from leaderboard.catalogue.fetching import ask_to_fetch; ask_to_fetch('gpt-4o')"
downloads_tried = []


class SlowHost(QuietHandler):
    def do_GET(self):
        if _FETCHED.commit in self.path:
            downloads_tried.append(self.path)
            time.sleep(LEASE_SECONDS)
        with suppress(OSError):
            self.send_error(404)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with running(SlowHost) as host, mock_provider() as provider:
        provider.behave = lambda request: time.sleep(0.05)
        variables = {
            **variables_for(provider),
            "LEADERBOARD_LEASE_SECONDS": str(LEASE_SECONDS),
            "LEADERBOARD_OFFLINE": "0",
            "LEADERBOARD_FILES_URL": host,
        }
        with ThisStack(tmp_path_factory.mktemp("site"), **variables) as started:
            yield started


@pytest.fixture(scope="module")
def api(site):
    return Api(site.url, *site.tokens("staff"))


def read_a_large_file(site, api):
    rows = [{"task_id": 23, "completion": f"    return {number}"} for number in range(20_000)]
    # Its last line is refused, so that it is read to the end but never judged.
    key = api.submit(jsonl(rows) + b"{" + secrets.token_hex().encode())
    return lambda: "Line 20001" in str(api.status(key)).replace(",", "")


def judge_slow_samples(site, api):
    key = api.submit(distinct_samples(["passed"] * 40, pause=0.05))
    return lambda: [each["verdicts"] for each in api.status(key)["scores"]] == [{"passed": 40}] * 2


def check_a_slow_version(site, api, seconds=2):
    name = f"team{secrets.token_hex(4)}"
    code = _ADD_A_SLOW_VERSION.format(seconds=seconds, name=name)
    threading.Thread(target=site.manage, args=["shell", "-c", code]).start()
    return lambda: site.query(
        "select v.id from library_version v join library_storedbenchmark b"
        f" on b.id = v.benchmark_id where b.name = '{name}' and v.state = 'current'"
    )


def measure_a_whole_file(site, api):
    key = api.submit(jsonl(own_answers(range(164), secrets.token_hex())))
    return lambda: (
        {("memorisation",), ("quality",)}
        <= set(
            site.query(
                "select m.kind from measures_measure m join submissions_submission s"
                f" on s.id = m.submission_id where s.key = '{key}' and m.result is not null"
            )
        )
    )


def fetch_from_a_slow_host(site, api):
    downloads_tried.clear()
    threading.Thread(target=site.manage, args=["shell", "-c", _ASK_TO_FETCH]).start()
    wait_until(lambda: downloads_tried)
    return lambda: len(downloads_tried) > 1 and not site.query("select 1 from catalogue_fetch")


def ask_a_slow_model(site, api):
    wanted = {"provider": "local", "model": secrets.token_hex()}
    key = api.http.post("/runs", json=wanted).json()["id"]
    return lambda: api.http.get(f"/runs/{key}").json()["status"] == "done"


# For each kind of work: the queue that does it, and what starts some and tells when it is whole.
WORK = {
    "reading upload": ("reading", read_a_large_file),
    "judging batch": ("judging", judge_slow_samples),
    "checking version": ("judging", check_a_slow_version),
    "taking measure": ("reading", measure_a_whole_file),
    "catalogue fetch": ("reading", fetch_from_a_slow_host),
    "run": ("runs", ask_a_slow_model),
}


def leases(site, table):
    return set(site.query(f"select lease from {table} where lease != ''"))


def pool_children(site, queue):
    processes = site.running(f"--queues={queue}")
    return [each for each in processes if each.ppid() in [other.pid for other in processes]]


def kill_the_whole_worker(site, queue):
    site.kill(f"--queues={queue}")


def kill_its_pool_children(site, queue):
    for child in pool_children(site, queue):
        with suppress(psutil.NoSuchProcess):
            child.kill()


@pytest.mark.parametrize(
    "kill", [kill_the_whole_worker, pytest.param(kill_its_pool_children, marks=SWEEP)]
)
@pytest.mark.parametrize(
    "kind",
    [
        pytest.param(kind, marks=() if kind in (READING, JUDGING) else SWEEP)
        for kind in KINDS_OF_WORK
    ],
    ids=lambda kind: kind.name,
)
def test_work_outlives_the_worker_that_holds_it(site, api, kind, kill):
    queue, start = WORK[kind.name]
    if queue == "runs":  # Its worker has threads, and no children.
        kill = kill_the_whole_worker
    table = kind.unfinished().model._meta.db_table
    for _ in range(3):  # Quick work may end just before the kill.
        wait_until(lambda: not site.query("select 1 from measures_measure where attempts > 0"))
        earlier = leases(site, table)
        is_whole = start(site, api)
        held = wait_until(lambda earlier=earlier: leases(site, table) - earlier, every=0.01)
        kill(site, queue)
        if held & leases(site, table):
            assert wait_until(is_whole, RECOVERY_SECONDS, every=0.2)
            return
    pytest.fail("No kill came while the work was held.")


@pytest.mark.sweep
def test_work_that_reports_no_progress_keeps_its_lease(site, api):
    is_whole = check_a_slow_version(site, api, seconds=2 * LEASE_SECONDS)
    holders = set()
    wait_until(lambda: holders.update(leases(site, "library_version")) or is_whole())
    assert len(holders) == 1


@pytest.mark.parametrize("queue", ["reading", "judging"])
@pytest.mark.parametrize("child", [0, -1])
@pytest.mark.sweep
def test_the_site_outlives_an_idle_pool_child(site, api, queue, child):
    """One idle child holds the lock on the pool's messages, and the others wait for it."""
    assert wait_until(judge_slow_samples(site, api), RECOVERY_SECONDS, every=0.2)
    pool_children(site, queue)[child].kill()
    assert wait_until(judge_slow_samples(site, api), RECOVERY_SECONDS, every=0.2)
