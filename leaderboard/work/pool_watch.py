"""Restarts a Celery worker that has lost one of its processes, where Celery itself cannot recover.

With the filesystem broker, idle processes wait on one shared lock. If its holder is killed, the
lock is never freed and the queue stalls. With Redis each process has a pipe of its own instead.
"""

import logging
import os
import time
from threading import Thread
from typing import Any

from celery import bootsteps

logger = logging.getLogger(__name__)
_LOOK_SECONDS = 0.5


class PoolWatch(bootsteps.StartStopStep):  # type: ignore[misc]
    requires = ("celery.worker.components:Pool",)

    def start(self, worker: Any) -> None:
        if not worker.use_eventloop and "processes" in worker.pool.info:
            first_processes = set(worker.pool.info["processes"])
            Thread(target=_watch, args=[worker.pool, first_processes], daemon=True).start()


def _watch(pool: Any, first_processes: set[int]) -> None:
    while set(pool.info["processes"]) == first_processes:
        time.sleep(_LOOK_SECONDS)
    logger.warning("A worker's process died, so the whole worker stops, to be started again.")
    os._exit(1)
