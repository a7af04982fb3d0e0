"""The public files that tests and measurements read, and where they are kept once fetched."""

import json
from pathlib import Path

from evaluator.benchmarks.sources import PinnedFile, PinnedFolder

_HERE = Path(__file__).resolve().parent
# It is laid out as OWNER/REPO/PATH, so it is itself a mirror.
FOLDER = _HERE.parents[1] / ".cache" / "reference" / "data"
EXPECTED = _HERE / "expected"
ENTRIES = [json.loads(line) for line in (_HERE / "files.jsonl").read_text().splitlines()]


def source_of(entry):
    kind = PinnedFolder if entry.get("is_folder") else PinnedFile
    return kind(entry["repo"], entry["commit"], entry["path"], entry["sha256"])


def entry_named(name):
    return next(entry for entry in ENTRIES if entry.get("name") == name)
