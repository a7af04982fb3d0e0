"""The file that a run appends to, and that a later run takes up."""

import fcntl
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import IO

from evaluator.errors import BadInput
from evaluator.generation.prompts import Settings


class SamplesFile:
    def __init__(self, file: IO[bytes], settings: Settings) -> None:
        self._file, self._settings = file, asdict(settings)
        self._style = "completion" if settings.mode == "completion" else "chat, zero-shot"
        self.counts: Counter[str] = Counter()
        self.cut_off = 0
        self._take_up()

    def add(self, task_id: str, text: str, finish_reason: str) -> None:
        row = {"task_id": task_id, "completion": text, "finish_reason": finish_reason}
        self._file.write(
            json.dumps(row | self._settings | {"prompt_style": self._style}).encode() + b"\n"
        )
        self._file.flush()
        self._count(row)

    def _count(self, row: dict[str, str]) -> None:
        self.counts[row["task_id"]] += 1
        self.cut_off += row.get("finish_reason") == "length"

    def _take_up(self) -> None:
        self._file.seek(0)
        whole, name = 0, self._file.name
        for number, line in enumerate(self._file, start=1):
            try:
                row = json.loads(line)
                differing = [key for key, value in self._settings.items() if row[key] != value]
                # A reply that ended by itself would have been the same under a higher limit.
                if (
                    row["max_tokens"] < self._settings["max_tokens"]
                    and row["finish_reason"] != "length"
                ):
                    differing.remove("max_tokens")
                self._count(row)
            except (ValueError, LookupError, TypeError) as error:
                is_torn = isinstance(error, ValueError) and not line.endswith(b"\n")
                if is_torn and b'{"task_id": '.startswith(line[:12]):
                    self._file.truncate(whole)  # An interruption in mid-line.
                    break
                raise BadInput(
                    f"{name}: line {number} is not from `generate`. Choose another --out."
                ) from None
            if differing:
                key = differing[0]
                raise BadInput(
                    f"{name} has {key} {row[key]!r:.60}, not {self._settings[key]!r:.60}. "
                    "Use the same settings to go on with it, or choose another --out."
                )
            whole += len(line)
            if not line.endswith(b"\n"):
                self._file.write(b"\n")


@contextmanager
def open_samples_file(path: str, settings: Settings) -> Iterator[SamplesFile]:
    try:
        with open(path, "a+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            yield SamplesFile(file, settings)
    except BlockingIOError:
        raise BadInput(f"Another run is writing {path}.") from None
    except OSError as error:
        raise BadInput(f"--out {path} cannot be written: {error.strerror or error}.") from error
