"""`make reference-data`: fetches the pinned files, and builds the workload for measuring speed.

It exits with 1, after listing them, if any pinned files are still missing.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from evaluator.benchmarks import HUMANEVAL, sources
from evaluator.benchmarks.downloading import Refused
from evaluator.errors import DataUnavailable
from evaluator.home import write_atomically
from evaluator.samples.reading import Reading
from tests.reference.pinned import ENTRIES, FOLDER, entry_named, source_of

# None of these models has an answer that times out.
_MIXED = """bard-2023 claude-plus-2023 claude-sonnet-4 gemini-1.5-pro gemma-4-31b gpt-4-0613
    gpt-4-turbo o3-high o4-mini-high qwen3.8-27b"""
_FAILURES_THAT_MEAN_NO_NETWORK = 3


def fetch_pinned():
    """Yields a line for each file that it could not get."""
    unanswered = 0
    for source in dict.fromkeys(map(source_of, ENTRIES)):
        target = FOLDER / source.place
        if target.exists() and source.matches(target.read_bytes()):
            continue
        if unanswered >= _FAILURES_THAT_MEAN_NO_NETWORK and sources.find(source) is None:
            yield f"{source.place} was not asked for, because the network does not answer."
            continue
        try:
            write_atomically(target, sources.fetch(source, source.place))
        except DataUnavailable as error:
            yield str(error).partition(" Set LEADERBOARD_MIRROR")[0]
            server_answered = isinstance(error.__cause__, Refused)
            unanswered = 0 if server_answered else unanswered + 1


def build_mixed():
    paths = [FOLDER / source_of(entry_named(name)).place for name in _MIXED.split()]
    if not all(path.exists() for path in paths):
        yield "mixed-n10.jsonl could not be built, because some of its ten files are missing."
        return
    lines = []
    for path in paths:
        with path.open("rb") as file:
            texts = {sample.task_id: sample.text for sample in Reading(file, HUMANEVAL)}
        rows = ({"task_id": task, "completion": texts[task]} for task in HUMANEVAL.problems)
        lines += [json.dumps(row) + "\n" for row in rows]
    write_atomically(FOLDER / "mixed-n10.jsonl", "".join(lines).encode())


def copy_humaneval_v():
    mirror = os.environ.get("LEADERBOARD_MIRROR")
    if (target := FOLDER / "humaneval-v").exists():
        return
    if not (mirror and Path(mirror, "humaneval-v").is_dir()):
        print("humaneval-v/ has no pinned source, and is not in a mirror. Its tests are skipped.")
        return
    for path in filter(Path.is_file, (source := Path(mirror, "humaneval-v")).rglob("*")):
        write_atomically(target / path.relative_to(source), path.read_bytes())


def main():
    with tempfile.TemporaryDirectory() as home:
        os.environ["LEADERBOARD_HOME"] = home
        missing = [*fetch_pinned(), *build_mixed()]
    copy_humaneval_v()
    print(*missing, f"The reference data is in {FOLDER}. Missing: {len(missing)}.", sep="\n")
    return 1 if missing else 0


if __name__ == "__main__":
    sys.exit(main())
