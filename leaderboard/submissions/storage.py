"""A draft's bytes, going into the database and coming out again."""

import errno
import hashlib
import io
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import IO, Any

from django.db import Error, transaction

from leaderboard.accounts.models import User
from leaderboard.submissions.models import Chunk, Upload
from leaderboard.work.waking import Task, wake

CHUNK_BYTES = 2**20
_ROWS_PER_DELETE = 2000


def store_draft(
    file: IO[bytes],
    name: str,
    *,
    owner: User | None,
    benchmark: str,
    is_guess: bool = False,
    choices: Mapping[str, str] | None = None,
    submit_as: dict[str, Any] | None = None,
    admit: Callable[[Upload], bool] = lambda _: True,
) -> Upload:
    """Store a file with a write for each chunk, so that it never holds SQLite's lock for long.

    `admit` runs in the transaction that completes the draft. What it refuses is discarded.
    """
    name = "".join(character for character in name if character.isprintable())[-200:]
    upload = Upload.objects.create(
        owner=owner,
        file_name=name,
        benchmark_id=benchmark,
        is_guess=is_guess,
        submit_as=submit_as,
        **(choices or {}),
    )
    digest = hashlib.sha256()
    try:
        for number, content in enumerate(iter(lambda: file.read(CHUNK_BYTES), b"")):
            Chunk.objects.create(upload=upload, number=number, content=content)
            digest.update(content)
            upload.size += len(content)
        upload.sha256, upload.state = digest.hexdigest(), Upload.State.WAITING
        upload.stored_bytes = upload.size
        with transaction.atomic():
            is_admitted = admit(upload)
            if is_admitted:
                upload.save(update_fields=["size", "stored_bytes", "sha256", "state"])
                wake(Task.READ_UPLOAD, upload.pk)
        if not is_admitted:
            remove(upload)
    except (OSError, Error):
        with suppress(Error):  # Then it is left to the sweeper.
            remove(upload)
        raise
    return upload


class _StoredBytes(io.RawIOBase):
    def __init__(self, upload: Upload, before_chunk: Callable[[], object]) -> None:
        self._before_chunk = before_chunk
        self._upload = upload
        self._offset = 0
        self._number, self._content = -1, b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        starts = {io.SEEK_SET: 0, io.SEEK_CUR: self._offset, io.SEEK_END: self._upload.size}
        target = offset + starts[whence]
        if target < 0:
            raise OSError(errno.EINVAL, "seek before the start of the file")
        self._offset = target
        return target

    def readinto(self, buffer: Any) -> int:
        if self._offset >= self._upload.size:
            return 0
        number, start = divmod(self._offset, CHUNK_BYTES)
        if number != self._number:
            self._before_chunk()
            self._content = bytes(self._upload.chunks.get(number=number).content)
            self._number = number
        part = self._content[start : start + len(buffer)]
        buffer[: len(part)] = part
        self._offset += len(part)
        return len(part)


def open_draft(upload: Upload, before_chunk: Callable[[], object]) -> IO[bytes]:
    return io.BufferedReader(_StoredBytes(upload, before_chunk), 2**16)


def delete_samples(upload: Upload, guard: Callable[[], object] = lambda: None) -> None:
    """Delete its samples. `guard` runs first in each transaction, and raises to stop that."""
    while ids := list(upload.samples.values_list("pk", flat=True)[:_ROWS_PER_DELETE]):
        with transaction.atomic():
            guard()
            upload.samples.filter(pk__in=ids).delete()


def delete_bytes(upload: Upload) -> None:
    for number in list(upload.chunks.values_list("number", flat=True)):
        upload.chunks.filter(number=number).delete()


def remove(upload: Upload) -> None:
    """Delete a draft that no reader or submission can take any more."""
    delete_bytes(upload)
    delete_samples(upload)
    Upload.objects.filter(pk=upload.pk).delete()
