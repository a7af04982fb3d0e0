"""Makes a fork wait until no other thread is in the midst of the library's work.

The child has only the forking thread. A lock that another held would stay locked for ever, as
`functools.cached_property`'s does in Python 3.11, and a half-made sandbox's pipes would stay open.
"""

import logging  # noqa: F401  So that a fork waits for us before it takes the lock of `logging`.
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


class _Locks:
    def __init__(self) -> None:
        self.at_work = 0
        self.work_ended = threading.Condition(threading.Lock())
        # Whoever wants the sandboxes holds the turnstile first, or one thread could keep them.
        self.sandboxes, self.turnstile = threading.Lock(), threading.Lock()


_locks = _Locks()
_this_thread = threading.local()


@contextmanager
def without_forks() -> Iterator[None]:
    """Keep forks waiting. Many threads may be inside, but none may run a user's code there."""
    with _locks.work_ended:
        _locks.at_work += 1
    try:
        yield
    finally:
        with _locks.work_ended:
            _locks.at_work -= 1
            _locks.work_ended.notify_all()


@contextmanager
def undisturbed() -> Iterator[None]:
    """Let one thread at a time start or use sandboxes."""
    _take_sandboxes()
    try:
        yield
    finally:
        _locks.sandboxes.release()


def _take_sandboxes() -> None:
    with _locks.turnstile:
        _locks.sandboxes.acquire()


def _before_fork() -> None:
    """Take every lock. Ctrl-C can end this at any line, so it notes each one taken."""
    held = _this_thread.held = ExitStack()
    held.enter_context(_locks.work_ended)
    _locks.work_ended.wait_for(lambda: not _locks.at_work)
    _take_sandboxes()
    held.callback(_locks.sandboxes.release)


def _in_parent() -> None:
    _this_thread.held.close()


def _in_child() -> None:
    global _locks
    _locks = _Locks()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_in_parent, after_in_child=_in_child)
