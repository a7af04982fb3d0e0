"""Parquet. A few bytes of it can unpack to gigabytes in one call, so another process reads it."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import IO

import msgpack

from evaluator.errors import BadInput
from evaluator.files import names, streams
from evaluator.files.limits import FileLimits
from evaluator.files.rows import Context, Found, Row, plain_data

_PROGRAM = Path(__file__).with_name("parquet_program.py")


def read(content: IO[bytes], context: Context) -> Found:
    context.format = "Parquet"
    with streams.on_disk(content) as file, tempfile.TemporaryFile() as rows:
        seconds_before = os.times().children_user
        _unpack(file, rows, context.limits)
        seconds_spent = os.times().children_user - seconds_before
        rows.seek(0)
        unpacker = msgpack.Unpacker(streams.Metered(rows, context.meter), max_buffer_size=0)
        for position, row in enumerate(unpacker):
            fields = plain_data(row, _as_text, context.limits)
            yield Row(f"Row {position + 1}", fields, {names.POSITION: position})
        context.meter.allow(-seconds_spent)  # Only now, when its rows have earned the time.


def _unpack(file: IO[bytes], rows: IO[bytes], limits: FileLimits) -> None:
    allowance = [limits.idle_seconds, limits.unpacked_bytes, limits.samples, limits.row_characters]
    command = [sys.executable, "-P", str(_PROGRAM), json.dumps(allowance)]
    done = subprocess.run(command, stdin=file, stdout=rows, stderr=subprocess.PIPE)
    reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    if done.returncode == -signal.SIGPROF:
        raise limits.refusal("idle_seconds")
    if reason in ("unpacked_bytes", "samples"):
        raise limits.refusal(reason)
    if reason == "row_characters":
        raise limits.row_refusal("A row")
    if done.returncode:
        raise BadInput(f"The Parquet file is damaged or cut off ({reason:.100}). Make it again.")


def _as_text(value: object) -> str | None:
    try:
        return value.decode() if isinstance(value, bytes) else str(value)
    except UnicodeDecodeError:
        return None  # An image, say.
