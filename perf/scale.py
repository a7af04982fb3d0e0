"""Whether time stays linear, and memory flat, as a file grows."""

import json
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil

from perf.timing import MIXED, PROJECT, our_environment, score_command

_COPIES = (20, 200)


def ten_times_the_samples(folder: Path, runs: int) -> None:
    """Runs once whatever `runs` says, since it takes many minutes."""
    rows = [json.loads(line) for line in MIXED.read_text().splitlines()]
    print("\nDistinct samples, with --out (one run)")
    times = []
    for copies in _COPIES:
        samples = folder / "samples.jsonl"
        with samples.open("w") as file:
            for number, row in enumerate(rows * copies):
                # A comment at the start survives clean-up, so no two programs are the same.
                distinct = f"# {number}\n{row['completion']}"
                print(json.dumps({**row, "completion": distinct}), file=file)
        seconds, peak = _watch(score_command(samples, "--out", folder / "out.jsonl"), folder)
        times.append(seconds)
        print(
            f"  {len(rows) * copies:>8,} samples {seconds:7.1f} s {seconds / times[0]:6.2f}×   "
            f"largest process {peak / 2**20:.0f} MB",
            flush=True,
        )


def _watch(command: list[str], folder: Path) -> tuple[float, int]:
    started, peak = time.perf_counter(), 0
    environment = our_environment(folder)
    with subprocess.Popen(command, env=environment, cwd=PROJECT, stdout=subprocess.DEVNULL) as run:
        while run.returncode is None:
            with suppress(psutil.Error):
                host = psutil.Process(run.pid)
                peak = max(peak, *map(_peak_bytes, (host, *host.children(recursive=True))))
            with suppress(subprocess.TimeoutExpired):
                run.wait(0.5)
    if run.returncode:
        raise SystemExit("score failed")
    return time.perf_counter() - started, peak


def _peak_bytes(process: psutil.Process) -> int:
    with suppress(OSError, IndexError):
        status = Path(f"/proc/{process.pid}/status").read_text()
        return 1024 * int(status.partition("VmHWM:")[2].split()[0])
    return 0
