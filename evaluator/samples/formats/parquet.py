"""Parquet. A few bytes of it can unpack to gigabytes in one call, so another process reads it."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import IO

from evaluator.errors import BadInput
from evaluator.files import names
from evaluator.samples.formats.json_stream import JsonStream
from evaluator.samples.formats.record import Context, Found, Row
from evaluator.samples.streams import Metered, Text

MAGIC = b"PAR1"
_CONVERTER = Path(__file__).with_name("parquet_to_jsonl.py")


def read(file: IO[bytes], context: Context) -> Found:
    context.findings.format = "Parquet"
    limits = context.limits
    with tempfile.TemporaryFile() as copy, tempfile.TemporaryFile() as rows:
        shutil.copyfileobj(Metered(file, limits, context.meter), copy)
        copy.flush()
        allowance = [limits.idle_seconds, limits.unpacked_bytes, limits.samples]
        spent_before = os.times().children_user
        done = subprocess.run(
            [sys.executable, "-P", _CONVERTER, json.dumps(allowance)],
            stdin=copy,
            stdout=rows,
            stderr=subprocess.PIPE,
        )
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        if done.returncode == -signal.SIGPROF:
            raise limits.refusal("idle_seconds")
        if said in ("unpacked_bytes", "samples"):
            raise limits.refusal(said)
        if done.returncode:
            raise BadInput(f"The Parquet file is damaged or cut off ({said:.100}). Make it again.")
        converting_seconds = os.times().children_user - spent_before
        rows.seek(0)
        stream = JsonStream(Text(rows, limits, context.meter), limits)
        while stream.next_character():
            number = stream.line
            yield Row(f"Row {number}", stream.value(), {names.POSITION: number - 1})
        context.meter.charge(converting_seconds)  # Only now, when its rows have earned the time.
