"""The sample's process: loads the program, then answers calls until it is killed.

Once the program runs it can rewrite all of this, so the examiner trusts none of it. This code only
has to treat an honest program as the official harness would.
"""

import builtins
import errno
import io
import marshal
import os
import random
import sys
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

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
# How Landlock, seccomp and bubblewrap each refuse something.
_REFUSALS = (errno.EACCES, errno.EPERM, errno.ENOENT)
_MAX_CHAINED_ERRORS = 10
_stops_at_refusal = False


class Filters(NamedTuple):
    usual: kernel.SyscallFilter
    # For a sample that is to be run again in the full sandbox if it is refused something.
    stopping: kernel.SyscallFilter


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
    """Run once, in the warm process."""
    for name in _COMMON_MODULES:
        __import__(name)
    _imitate_official_harness()
    for _ in range(_REHEARSALS):
        _rehearse()


def _imitate_official_harness() -> None:
    sys.stdout = sys.stderr = _output
    sys.stdin = io.TextIOBase()  # Every read raises OSError.
    random.seed(0)
    sys.argv = [FILE_NAME]


def _rehearse() -> None:
    """Serve a program of our own. Python tunes code and fills caches as it runs, and every child
    would otherwise copy the pages that this writes to."""
    (its_requests, requests), (replies, its_replies) = os.pipe(), os.pipe()
    program = marshal.dumps(compile(_REHEARSED_PROGRAM, FILE_NAME, "exec"))
    _send(requests, frames.PROGRAM, wire.encode([program, "function"]))
    for _ in range(4):
        _send(requests, frames.CALL, wire.encode([[[2, 1], "a b"], {}]))
    os.close(requests)
    try:
        _serve(frames.FrameReader(its_requests), its_replies, {})
    except EOFError:
        for descriptor in (its_requests, replies, its_replies):
            os.close(descriptor)


def run(requests: int, replies: int, filters: Filters | None) -> None:
    global _stops_at_refusal
    reader = frames.FrameReader(requests)
    cpu_seconds, memory_bytes, can_move = wire.decode(reader.wait()[1])
    kernel.set_limit(resource.RLIMIT_CPU, cpu_seconds)
    kernel.set_limit(resource.RLIMIT_AS, memory_bytes)
    if filters:
        _stops_at_refusal = can_move
        (filters.stopping if can_move else filters.usual).load()
    _output.replies = replies
    _send(replies, frames.CONFINED)
    # With no `__name__`, a `__main__` block does not run. The official harness is the same.
    _serve(reader, replies, {})


def run_in_cell(examiner: int, namespace: dict[str, Any]) -> None:
    """Serve a program in the full sandbox, whose controller keeps the limits."""
    reader = frames.FrameReader(examiner)
    reader.wait()
    _imitate_official_harness()
    _output.replies = examiner
    # What its own processes print would be mixed into its replies.
    os.register_at_fork(after_in_child=lambda: setattr(_output, "room", 0))
    _send(examiner, frames.CONFINED)
    _serve(reader, examiner, namespace)


def _serve(reader: frames.FrameReader, replies: int, namespace: dict[str, Any]) -> None:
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
            is_endless = isinstance(error, wire.TooManyItems)
            _send(replies, frames.ENDLESS if is_endless else frames.UNSENDABLE)
        return None
    frames.write_all(replies, frame)
    return kind


def _places(error: BaseException) -> list[list[object]]:
    """Return the innermost of the sample's own lines that the error passed through."""
    places: deque[list[object]] = deque(maxlen=MAX_TRACEBACK_FRAMES)
    step = error.__traceback__
    while step:
        code = step.tb_frame.f_code
        if code.co_filename == FILE_NAME:
            places.append([step.tb_lineno, code.co_name])
        step = step.tb_next
    return list(places)


def _test_line(error: BaseException) -> int:
    """Return the innermost line of the tests that the error passed through, if they run here."""
    line, step = 0, error.__traceback__
    while step:
        if step.tb_frame.f_code.co_filename == equality.TESTS_FILE_NAME:
            line = step.tb_lineno
        step = step.tb_next
    return line


def _is_from_refusal(error: BaseException | None) -> bool:
    """Whether it, or an error that led to it, is the sandbox's refusal."""
    for _ in range(_MAX_CHAINED_ERRORS):
        if isinstance(error, OSError) and error.errno in _REFUSALS:
            return True
        error = error.__context__ if error else None
    return False


def _send_error(replies: int, error: BaseException, compiling: bool = False) -> None:
    if _stops_at_refusal and _is_from_refusal(error):
        _send(replies, frames.REFUSED)
        return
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
