"""The sample's process: loads the program, then answers calls until it is killed.

Once the program runs it can rewrite all of this, so the examiner trusts none of it. This code only
has to treat an honest program as the official harness would.
"""

import builtins
import io
import marshal
import os
import random
import sys
from collections import deque
from collections.abc import Callable
from typing import Any

from . import digests, equality, frames, kernel, wire

if kernel.IS_LINUX:
    import resource

FILE_NAME = "<sample>"
MAX_OUTPUT_CHARACTERS = 2000
MAX_MESSAGE_CHARACTERS = 500
MAX_TRACEBACK_FRAMES = 8
# Imported once, before the fork, because so many answers use them.
_COMMON_MODULES = ("bisect", "functools", "heapq", "itertools", "math", "re", "string", "typing")
_REHEARSALS = 12
_REHEARSED_PROGRAM = """
def function(numbers: list, text: str) -> tuple:
    numbers.append(len(text.lower().strip().split()))
    return sorted(numbers), "".join(str(each) for each in numbers)
"""
_BUILTIN_TYPES = {kind for kind in vars(builtins).values() if isinstance(kind, type)}


class _Output(io.TextIOBase):
    """Passes the start of what is printed to the examiner, and drops the rest cheaply."""

    encoding = "utf-8"
    replies = -1
    room = MAX_OUTPUT_CHARACTERS

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        if self.room > 0 and text:
            kept = text[: self.room]
            self.room -= len(kept)
            _send(self.replies, frames.OUTPUT, kept.encode(errors="replace"))
        return len(text)


_output = _Output()


def prepare() -> None:
    """Runs once, in the warm process."""
    for name in _COMMON_MODULES:
        __import__(name)
    sys.stdout = sys.stderr = _output
    sys.stdin = io.TextIOBase()  # Every read raises OSError, as in the official harness.
    random.seed(0)
    sys.argv = [FILE_NAME]
    for _ in range(_REHEARSALS):
        _rehearse()


def _rehearse() -> None:
    """Serves a program of our own. Python tunes code and fills caches as it runs, and every child
    would otherwise copy the pages that this writes to."""
    (its_requests, requests), (replies, its_replies) = os.pipe(), os.pipe()
    program = marshal.dumps(compile(_REHEARSED_PROGRAM, FILE_NAME, "exec"))
    _send(requests, frames.PROGRAM, wire.encode([program, "function"]))
    for _ in range(4):
        _send(requests, frames.CALL, wire.encode([[[2, 1], "a b"], {}]))
    os.close(requests)
    try:
        _serve(frames.FrameReader(its_requests), its_replies)
    except EOFError:
        for descriptor in (its_requests, replies, its_replies):
            os.close(descriptor)


def run(requests: int, replies: int, syscall_filter: kernel.SyscallFilter | None) -> None:
    reader = frames.FrameReader(requests)
    cpu_seconds, memory_bytes = wire.decode(reader.wait()[1])
    kernel.set_limit(resource.RLIMIT_CPU, cpu_seconds)
    kernel.set_limit(resource.RLIMIT_AS, memory_bytes)
    if syscall_filter:
        syscall_filter.load()
    _output.replies = replies
    _send(replies, frames.CONFINED)
    _serve(reader, replies)


def _serve(reader: frames.FrameReader, replies: int) -> None:
    # With no `__name__`, a `__main__` block does not run. The official harness is the same.
    namespace: dict[str, Any] = {}
    function = _load(replies, namespace, *wire.decode(reader.wait()[1]))
    while function is not None:
        kind, content = reader.wait()
        if kind == frames.CALL:
            arguments, keywords = wire.decode(content)
            try:
                value = function(*arguments, **keywords)
            except BaseException as error:
                _send_error(replies, error)
            else:
                _send_value(replies, value, _encode_whole)
        elif kind == frames.TESTS:
            tests, proof = wire.decode(content)
            namespace[equality.CHECK_NAME] = equality.checked
            try:
                answers_own = namespace.get("check")  # A helper of the answer's may have that name.
                exec(marshal.loads(tests), namespace)
                check = namespace["check"]
                namespace["check"] = answers_own or check
                check(function)
            except BaseException as error:
                _send_error(replies, error)
            else:
                _send_value(replies, proof, _encode_whole)
        else:
            _answer_all(function, wire.decode(content), reader, replies)


def _answer_all(
    function: Callable[..., object], inputs: list[Any], reader: frames.FrameReader, replies: int
) -> None:
    for arguments in inputs:
        try:
            value = function(*arguments)
        except BaseException as error:
            _send_error(replies, error)
            return
        sent = _send_value(replies, value, digests.encode_or_digest)
        if sent == frames.DIGEST and reader.wait()[0] == frames.SEND_WHOLE:
            _send_value(replies, value, _encode_whole)
        del value


def _load(
    replies: int, namespace: dict[str, Any], program: bytes | str, entry_point: str
) -> Callable[..., object] | None:
    try:
        if isinstance(program, bytes):
            code = marshal.loads(program)  # Into the sandbox only. Nothing comes out this way.
        else:
            code = compile(program, FILE_NAME, "exec", dont_inherit=True)
    except Exception as error:
        _send_error(replies, error, compiling=True)
        return None
    try:
        exec(code, namespace)
        if not callable(namespace.get(entry_point)):
            raise NameError(f"the program defines no function {entry_point}")
    except BaseException as error:
        _send_error(replies, error)
        return None
    _send(replies, frames.LOADED)
    function: Callable[..., object] = namespace[entry_point]
    return function


def _send(replies: int, kind: int, content: bytes = b"") -> None:
    frames.write_all(replies, frames.pack(kind, content))


def _encode_whole(value: object) -> tuple[bool, bytes]:
    return False, wire.encode(value)


def _send_value(
    replies: int, value: object, encode: Callable[[object], tuple[bool, bytes]]
) -> int | None:
    try:
        is_digest, content = encode(value)
        kind = frames.DIGEST if is_digest else frames.VALUE
        frame = frames.pack(kind, content)
    except BaseException as error:
        if _places(error):  # The sample's own generator raised it.
            _send_error(replies, error)
        else:
            _send(replies, frames.UNSENDABLE)
        return None
    frames.write_all(replies, frame)
    return kind


def _places(error: BaseException) -> list[list[object]]:
    """The innermost of the sample's own lines that the error passed through."""
    places: deque[list[object]] = deque(maxlen=MAX_TRACEBACK_FRAMES)
    step = error.__traceback__
    while step:
        code = step.tb_frame.f_code
        if code.co_filename == FILE_NAME:
            places.append([step.tb_lineno, code.co_name])
        step = step.tb_next
    return list(places)


def _test_line(error: BaseException) -> int:
    """The innermost line of the tests that the error passed through, if they run here."""
    line, step = 0, error.__traceback__
    while step:
        if step.tb_frame.f_code.co_filename == equality.TESTS_FILE_NAME:
            line = step.tb_lineno
        step = step.tb_next
    return line


def _send_error(replies: int, error: BaseException, compiling: bool = False) -> None:
    try:
        places, test_line = _places(error), _test_line(error)
    except MemoryError:
        places, test_line = [], 0
    error.__traceback__ = None  # Frees the frames, and with them what filled the memory.
    try:
        message = str(error)
    except BaseException:
        message = ""
    if compiling and isinstance(error, SyntaxError):
        places, message = [[error.lineno, ""]], error.msg
    if isinstance(error, ModuleNotFoundError):
        message += ". The sandbox offers only the standard library and numpy"
    report = {
        "compiling": compiling,
        "type": type(error).__name__,
        "builtin": next(kind.__name__ for kind in type(error).__mro__ if kind in _BUILTIN_TYPES),
        "message": message[:MAX_MESSAGE_CHARACTERS],
        "places": places,
        "test_line": test_line,
    }
    _send(replies, frames.RAISED, wire.encode(report))
