"""The file that a run appends to, and that a later run takes up."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from typing import IO, Any

from evaluator.errors import BadInput
from evaluator.providers.model_names import is_same_model
from evaluator.providers.prompts import Settings
from evaluator.providers.replies import LENGTH, Reply
from evaluator.providers.stated_usage import usage_in
from evaluator.providers.usage import NOTHING

# Beside the file, it holds the replies that were set aside and asked for again.
CUT_OFF_SUFFIX = ".cut-off"


class SamplesFile:
    def __init__(
        self,
        file: IO[bytes],
        settings: Settings,
        prompts: Mapping[str, str],
        *,
        may_drop_temperature: bool = False,
    ) -> None:
        """`prompts` has, by task_id, each prompt that may have changed since an earlier run."""
        self._file, self._settings = file, settings
        self._digests = {task_id: _digest_of(prompt) for task_id, prompt in prompts.items()}
        self._may_drop_temperature = may_drop_temperature
        self.counts: Counter[str] = Counter()
        self.cut_off = 0
        # The model that wrote its replies, as the server names it. Blank until that is known.
        self.served_as = ""
        self.usage = NOTHING
        # It has replies of a fallback model, and of the model that was asked for.
        self.has_two_models = False
        # The numbers of the lines that a lower token limit cut off, a fallback model wrote, or
        # that answer an earlier prompt. They are not counted.
        self.outdated_lines: set[int] = set()
        self._take_up()
        if self.has_two_models:  # That shows only once it has been read, so read it again.
            self.counts, self.cut_off, self.usage = Counter(), 0, NOTHING
            self._take_up()
            self.has_two_models = False

    def close(self) -> None:
        self._file.close()

    def rows(self) -> list[dict[str, Any]]:
        self._file.seek(0)
        return list(map(json.loads, self._file))

    def move_outdated(self, path: str, successor: IO[bytes]) -> None:
        """Move outdated rows aside. `successor` gets the rest, and then takes the file's place."""
        self._file.seek(0)
        with open(path + CUT_OFF_SUFFIX, "ab") as cut_off:
            for number, line in enumerate(self._file, start=1):
                (cut_off if number in self.outdated_lines else successor).write(line)
        successor.flush()
        os.replace(successor.name, path)
        self._file = successor

    async def keep(self, task_id: str, reply: Reply, settings: Settings) -> None:
        row = {"task_id": task_id, "completion": reply.text, "finish_reason": reply.finish_reason}
        row |= asdict(settings) | {"prompt_style": settings.prompt_style}
        if served_as := reply.served_as or self.served_as:
            row["served_as"] = served_as
            if not is_same_model(settings.model, served_as):
                row |= {"model": served_as, "asked_for": settings.model}
        if task_id in self._digests:
            row["prompt_digest"] = self._digests[task_id]
        row |= reply.usage.as_record()
        self._file.write(json.dumps(row).encode() + b"\n")
        self._file.flush()
        self._count(row)

    def _count(self, row: dict[str, Any]) -> None:
        self.counts[row["task_id"]] += 1
        if row.get("finish_reason") == LENGTH:
            self.cut_off += 1
        self.usage += usage_in(row)
        if served_as := row.get("served_as"):
            self.has_two_models |= not is_same_model(self.served_as or served_as, served_as)
            if "asked_for" not in row or not self.served_as:
                self.served_as = served_as

    def _take_up(self) -> None:
        self._file.seek(0)
        whole_bytes = 0
        for number, line in enumerate(self._file, start=1):
            try:
                self._take_up_row(json.loads(line), number)
            except (ValueError, LookupError, TypeError) as error:
                is_torn = isinstance(error, ValueError) and not line.endswith(b"\n")
                if is_torn and b'{"task_id": '.startswith(line[:12]):
                    self._file.truncate(whole_bytes)  # An interruption in mid-line.
                    break
                raise BadInput(
                    f"{self._file.name}: line {number} is not from `generate`. "
                    "Choose another --out."
                ) from None
            whole_bytes += len(line)
            if not line.endswith(b"\n"):
                self._file.write(b"\n")

    def _take_up_row(self, row: dict[str, Any], number: int) -> None:
        wanted = asdict(self._settings)
        if "asked_for" in row:
            row = row | {"model": row["asked_for"]}
        # A reply that ended by itself would have been the same under a higher limit.
        if had_lower_limit := row["max_tokens"] < wanted["max_tokens"]:
            del wanted["max_tokens"]
        if self._may_drop_temperature and row["temperature"] is None:
            del wanted["temperature"]
        for key, value in wanted.items():
            if row[key] != value:
                raise BadInput(
                    f"{self._file.name} has {key} {row[key]!r:.60}, not {value!r:.60}. "
                    "Use the same settings to go on with it, or choose another --out."
                )
        is_from_fallback = self.has_two_models and "asked_for" in row
        was_cut_off = had_lower_limit and row["finish_reason"] == LENGTH
        then, now = row.get("prompt_digest"), self._digests.get(row["task_id"])
        has_new_prompt = then and now and then != now
        if is_from_fallback or was_cut_off or has_new_prompt:
            self.outdated_lines.add(number)
        else:
            self._count(row)


def _digest_of(prompt: str) -> str:
    return hashlib.sha256(prompt.encode(errors="replace")).hexdigest()[:16]


@contextmanager
def open_samples_file(
    path: str, settings: Settings, prompts: Mapping[str, str], *, may_drop_temperature: bool = False
) -> Iterator[SamplesFile]:
    def locked(name: str, mode: str) -> IO[bytes]:
        file = stack.enter_context(open(name, mode))  # noqa: SIM115
        with suppress(ImportError):  # Windows has no such lock.
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return file

    try:
        with ExitStack() as stack:
            samples = SamplesFile(
                locked(path, "a+b"), settings, prompts, may_drop_temperature=may_drop_temperature
            )
            if samples.outdated_lines:
                samples.move_outdated(os.path.realpath(path), locked(f"{path}.part", "w+b"))
            yield samples
    except BlockingIOError:
        raise BadInput(f"Another run is writing {path}.") from None
    except OSError as error:
        raise BadInput(f"--out {path} cannot be written: {error.strerror or error}.") from error
