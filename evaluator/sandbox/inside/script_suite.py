"""Tests in HumanEval's form: a script whose `check` calls the sample, here through a proxy."""

import ast
import random
from functools import cached_property
from types import FrameType
from typing import Any

from . import frames, wire
from .child import Child
from .failure import Failure, missing_in, our_fault, read_raised, show, show_call, wrong_value

_FILE_NAME = "<tests>"
_NOTHING = object()


class _Proxy:
    def __init__(self, child: Child, name: str) -> None:
        self._child = child
        self.__name__ = name
        self._request = b""
        self._reply: bytes | None = None
        self.fatal: Failure | None = None
        self.raised: tuple[Exception, Failure] | None = None

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        if self.fatal:
            raise self.fatal
        request = wire.encode([list(arguments), keywords])
        try:
            return self._call(request)
        except Failure as failure:
            self.fatal = failure  # Remembered, in case the test swallows it.
        except Exception as error:
            if self.raised and self.raised[0] is error:
                raise
            # Ours. In the test, it would pass for a wrong answer.
            self.fatal = our_fault(f"The examiner failed: {error!r}")
        raise self.fatal

    def _call(self, request: bytes) -> Any:
        self._child.send(frames.pack(frames.CALL, request))
        self._child.await_loaded()
        self._request, self._reply = request, None
        kind, content = self._child.receive()
        if kind == frames.RAISED:
            failure, catchable = read_raised(content, self._child.program)
            if catchable is None or issubclass(catchable, ExceptionGroup):
                raise failure
            # Raised as its own type, since a test may be expecting it.
            error = catchable.__new__(catchable)
            self.raised = error, failure
            raise error
        value = self._child.read_value(kind, content)
        self._reply = content
        return value

    def last_call(self) -> dict[str, str]:
        """Describe the last call, decoded afresh, since the test may have changed the values."""
        detail = {}
        if self._request:
            detail["call"] = show_call(self.__name__, *wire.decode(self._request))
        if self._reply is not None:
            detail["returned"] = show(wire.decode(self._reply))
        return detail


class ScriptSuite:
    newly_prepared = None

    def __init__(self, definition: dict[str, Any]) -> None:
        self.entry_point: str = definition["entry_point"]
        self._source: str = definition["script"]
        self._helpers = compile(definition["helpers"], "<prompt>", "exec", dont_inherit=True)
        self._script = compile(self._source, _FILE_NAME, "exec", dont_inherit=True)

    def examine(self, child: Child) -> None:
        """Return if the sample passes, and raise Failure if it does not."""
        proxy = _Proxy(child, self.entry_point)
        namespace: dict[str, Any] = {}
        random.seed(0)
        try:
            exec(self._helpers, namespace)
            namespace[self.entry_point] = proxy
            exec(self._script, namespace)
            namespace["check"](proxy)
            if proxy.fatal:
                raise proxy.fatal
        except (Failure, Exception) as error:
            failure = proxy.fatal or self._as_failure(error, proxy)
            failure.detail.update(proxy.last_call())
            if "call" in failure.detail or not proxy.fatal:
                failure.detail.update(self._describe_statement(error))
            raise failure from None
        child.await_loaded()

    def _as_failure(self, error: BaseException, proxy: _Proxy) -> Failure:
        if isinstance(error, Failure):
            return error
        if proxy.raised and proxy.raised[0] in (error, error.__context__):
            return proxy.raised[1]
        if isinstance(error, AssertionError):
            return wrong_value()
        reason = f"{type(error).__name__}: {error}"
        message = f"The test could not use the value returned ({reason})."
        return Failure("wrong_answer", message).adding(**missing_in(reason))

    def _describe_statement(self, error: BaseException) -> dict[str, str]:
        frame, line = None, 0
        step = error.__traceback__
        while step:
            if step.tb_frame.f_code.co_filename == _FILE_NAME:
                frame, line = step.tb_frame, step.tb_lineno
            step = step.tb_next
        assertion = self._assertion_at(line)
        if frame is None or assertion is None:
            return {}
        if isinstance(assertion.test, ast.Constant):  # `assert False, why` has only its message.
            return {"assertion": str(error)} if str(error) else {}
        detail = {"assertion": "assert " + ast.unparse(assertion.test)}
        expected = self._expected_by(assertion.test, frame)
        if expected is not _NOTHING:
            detail["expected"] = show(expected)
        return detail

    @cached_property
    def _statements(self) -> list[ast.stmt]:
        return ast.parse(self._source).body

    def _assertion_at(self, line: int) -> ast.Assert | None:
        statements: list[Any] = list(self._statements)
        while statements:
            node = statements.pop()
            if node.lineno <= line <= node.end_lineno:
                if isinstance(node, ast.Assert):
                    return node
                for block in ("body", "orelse", "finalbody", "handlers"):
                    statements += getattr(node, block, [])
        return None

    def _expected_by(self, test: ast.expr, frame: FrameType) -> object:
        """Return the right side of `candidate(...) == value`, if the assertion has that form."""
        match test:
            case ast.Compare(left=ast.Call(func=ast.Name(id=called)), ops=[ast.Eq() | ast.Is()]):
                scope = {**frame.f_globals, **frame.f_locals}
                value = test.comparators[0]
                names = [node.id for node in ast.walk(value) if isinstance(node, ast.Name)]
                if isinstance(scope.get(called), _Proxy) and not any(
                    isinstance(scope.get(name), _Proxy) for name in names
                ):
                    try:
                        return eval(compile(ast.Expression(value), _FILE_NAME, "eval"), scope)
                    except Exception:
                        pass
        return _NOTHING
