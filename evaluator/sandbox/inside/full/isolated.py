"""Tests in one cell and the answer in another, with only plain data between them."""

import asyncio
import builtins
import functools
import inspect
import os
import socket
import sys
import threading
from collections import UserList
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, NoReturn

from .. import frames, wire
from .paths import ANSWER_FILE

MODULE = ANSWER_FILE.removesuffix(".py")
MAX_REPLY_BYTES = 16 * 2**20


def answer_calls(tests: socket.socket, order: dict[str, Any]) -> None:
    """Load the answer, and call it whenever the tests' cell asks. It never sees a test."""
    module = sys.modules[MODULE] = ModuleType(MODULE)
    sys.path.insert(0, os.getcwd())
    module.__file__ = os.path.abspath(ANSWER_FILE)
    exec(compile(order["program"], module.__file__, "exec", dont_inherit=True), vars(module))
    function, reader = getattr(module, order["entry_point"]), frames.FrameReader(tests.fileno())
    while True:
        arguments, keywords = wire.decode(reader.wait()[1])
        try:
            value = function(*arguments, **keywords)
            if inspect.iscoroutine(value):
                value = asyncio.run(value)
            reply = frames.pack(frames.VALUE, wire.encode(_as_plain(value)))
        except BaseException as error:
            names = [kind.__name__ for kind in type(error).__mro__]
            described = [names, list(error.args), str(error), vars(error)]
            reply = frames.pack(frames.RAISED, wire.encode(described))
        tests.sendall(reply)


def _as_plain(value: Any) -> Any:
    """Turn other mappings and sequences into plain ones. The tests have accepted the real value."""
    if type(value) in (list, tuple):
        return type(value)(map(_as_plain, value))
    if type(value) is dict or (isinstance(value, Mapping) and not isinstance(value, dict)):
        return {key: _as_plain(item) for key, item in value.items()}
    is_series = type(value).__module__.startswith("pandas") and hasattr(value, "tolist")
    return list(map(_as_plain, value)) if is_series or isinstance(value, UserList) else value


def stand_in(
    answer: socket.socket,
    declared: Callable[..., Any],
    namespace: dict[str, Any],
    on_too_large: Callable[[], NoReturn],
) -> Callable[..., Any]:
    """Return a function that calls the answer's cell. `declared` is the prompt's own, unfilled."""
    reader, turn = frames.FrameReader(answer.fileno(), MAX_REPLY_BYTES), threading.Lock()

    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            with turn:
                answer.sendall(frames.pack(frames.CALL, wire.encode([list(arguments), keywords])))
                kind, content = reader.wait()
            value = wire.decode(content)
            error = _rebuilt(namespace, *value) if kind == frames.RAISED else None
        except frames.FrameTooLarge:
            on_too_large()
        except Exception:
            os._exit(1)  # A test that expects an exception must not catch this one.
        if error:
            raise error
        return value

    async def call_and_await(*arguments: Any, **keywords: Any) -> Any:
        return call(*arguments, **keywords)

    is_coroutine = inspect.iscoroutinefunction(declared)
    return functools.wraps(declared)(call_and_await if is_coroutine else call)


def _rebuilt(
    namespace: dict[str, Any], names: list[str], args: list[Any], text: str, fields: dict[str, Any]
) -> BaseException:
    """Rebuild the answer's exception as the nearest class that the tests know."""
    known: dict[str, Any] = (
        vars(builtins)
        | {known_class.__name__: known_class for known_class in _classes_under(Exception)}
        | namespace
    )
    kinds: list[Any] = [named for named in map(known.get, names) if isinstance(named, type)]
    kind = next(filter(lambda candidate: issubclass(candidate, BaseException), kinds))
    error: BaseException = kind.__new__(kind)
    error.args = tuple(args)
    vars(error).update({name: value for name, value in fields.items() if not hasattr(kind, name)})
    if issubclass(kind, SystemExit):
        error.code = args[0] if args else None  # type: ignore[attr-defined]
    try:
        is_alike = str(error) == text
    except Exception:
        is_alike = False
    if not is_alike:
        error.args = (str(text),)
    return error


def _classes_under(base: type) -> list[type]:
    """Return its subclasses, the built-in ones last, so that no library's takes one's name."""
    found: list[type] = []
    subclasses: list[type] = base.__subclasses__()
    for kind in subclasses:
        found += [kind, *_classes_under(kind)]
    return sorted(found, key=lambda kind: kind.__module__ == "builtins")
