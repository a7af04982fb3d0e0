"""Celery's filesystem transport, made safe for a reader and a writer at once.

The stock one creates a message under its final name and then writes it. A worker that reads it in
between gets an empty file and exits. This overrides private methods, so kombu is pinned.
"""

import json
import os
import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps, loads

from evaluator.home import write_atomically


class Channel(filesystem.Channel):  # type: ignore[misc]
    def _put(self, queue: str, payload: dict[str, Any], **options: Any) -> None:
        name = f"{time.time_ns()}_{uuid.uuid4()}.{queue}.msg"
        write_atomically(Path(self.data_folder_out, name), dumps(payload).encode())

    def _get(self, queue: str) -> Any:
        for path in sorted(Path(self.data_folder_in).glob(f"*.{queue}.msg")):
            try:
                content = path.read_bytes()
                os.unlink(path)  # Of several readers, only one succeeds.
                return loads(content)
            except (FileNotFoundError, json.JSONDecodeError, UnicodeDecodeError):
                continue  # Taken, or cut short by a power failure. The sweeper sends another.
        raise Empty

    # Every message goes straight to its queue, so there are no routing tables to race over.
    def _queue_bind(self, *binding: object) -> None:
        pass

    def get_table(self, exchange: str) -> list[object]:
        return []


class Transport(filesystem.Transport):  # type: ignore[misc]
    Channel = Channel
