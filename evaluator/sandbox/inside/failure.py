"""Why a sample failed, in bounded text that is safe to store and show."""

import builtins
import re
import reprlib
import signal
from typing import Any

from . import sample, wire

MAX_CHARACTERS = 1000
_MISSING = re.compile(
    r"^name '(?P<missing_name>\w+)' is not defined|No module named '(?P<missing_module>\w+)'"
)


class Failure(BaseException):
    """Ends a sample's examination. It is no Exception, so that a test's `except` lets it by."""

    def __init__(self, verdict: str, message: str, *, reusable: bool = True, **detail: str) -> None:
        self.verdict = verdict
        self.reusable = reusable
        self.detail = {"message": message, **detail}

    def adding(self, **detail: str) -> "Failure":
        self.detail |= detail
        return self


def our_fault(message: str) -> Failure:
    return Failure("judge_error", message, reusable=False)


def wrong_value(hint: str = "", **detail: str) -> Failure:
    return Failure("wrong_answer", f"It returned the wrong value.{hint}").adding(
        reason="wrong_value", **detail
    )


def too_much_cpu(limit_seconds: float, scope: str = "") -> Failure:
    return Failure("timeout", f"It used more than {limit_seconds:.3g} s of CPU time{scope}.")


def out_of_memory(**detail: str) -> Failure:
    return Failure("out_of_memory", "It ran out of memory.").adding(**detail)


def crashed(signal_number: int, *, reusable: bool = True) -> Failure:
    message = f"It crashed: {signal.strsignal(signal_number)}."
    return Failure("runtime_error", message, reusable=reusable)


def raised(verdict: str, error: str, said: str) -> Failure:
    """Return the failure for an exception of the class called `error`."""
    message = f"{error}: {said}" if said else error
    return Failure(verdict, message).adding(error=error, **missing_in(said))


def missing_in(said: str) -> dict[str, str]:
    """Return the name or the module that Python says is missing, as fields of a detail."""
    found = _MISSING.search(said)
    return {field: name for field, name in found.groupdict().items() if name} if found else {}


def protocol_failure() -> Failure:
    return Failure("runtime_error", "The sample wrote to the judge's pipe, and made no sense.")


def refusal() -> Failure:
    message = "It needs files, sockets or processes, which only the full sandbox gives."
    return Failure("runtime_error", message, reusable=False, limit="sandbox")


def result_too_large(limit: str) -> Failure:
    return Failure("wrong_answer", f"It returned more than the limit of {limit}.", limit="result")


def printed_too_much(limit_bytes: int) -> Failure:
    message = f"It printed more than the limit of {limit_bytes >> 20} MB."
    return Failure("runtime_error", message, limit="output")


class _Repr(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel = 3
        self.maxlist = self.maxtuple = self.maxset = self.maxfrozenset = self.maxdeque = 40
        self.maxdict = 30
        self.maxstring = self.maxother = 400
        self.maxlong = 120

    def repr_int(self, x: int, level: int) -> str:
        # Python refuses to print more than 4,300 digits.
        if x.bit_length() > 10_000:
            return f"<an integer of about {round(x.bit_length() * 0.30103):,} digits>"
        return super().repr_int(x, level)

    def repr_instance(self, x: object, level: int) -> str:
        # The default would show an address, and details should repeat from run to run.
        if hasattr(x, "__next__"):
            return "<an iterator>"
        return super().repr_instance(x, level)


_repr = _Repr()


def show(value: object) -> str:
    try:
        return _repr.repr(value)
    except Exception:
        return f"<{type(value).__name__} object>"


def show_call(name: str, arguments: list[Any], keywords: dict[str, Any]) -> str:
    parts = [*map(show, arguments), *(f"{key}={show(value)}" for key, value in keywords.items())]
    return f"{name}({', '.join(parts)})"


def storable(text: str, limit: int = MAX_CHARACTERS) -> str:
    """Shorten the text, and escape NUL and lone surrogates, which databases refuse."""
    text = text if len(text) <= limit else text[: limit - 1] + "…"
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\x00")


def read_raised(content: bytes, program: str) -> tuple[Failure, type[Exception] | None]:
    """Return the failure that a sample reports, and the type that a test may catch it by."""
    try:
        report = wire.decode(content)
        name, builtin, message = (_text(report[key]) for key in ("type", "builtin", "message"))
        places = _format_places(report["places"][: sample.MAX_TRACEBACK_FRAMES], program)
        compiling = report["compiling"] is True
    except Exception:
        return protocol_failure(), None
    failure = raised("syntax_error" if compiling else "runtime_error", name, message)
    traceback = "\n".join([*places, failure.detail["message"]])
    if builtin == "MemoryError" and not compiling:
        return out_of_memory(traceback=traceback), None
    kind = None if compiling else getattr(builtins, builtin, None)
    catchable = kind if isinstance(kind, type) and issubclass(kind, Exception) else None
    return failure.adding(traceback=traceback), catchable


def _text(value: object) -> str:
    if type(value) is not str:
        raise TypeError
    return value[: sample.MAX_MESSAGE_CHARACTERS]


def _format_places(places: list[Any], program: str) -> list[str]:
    lines = re.split(r"\r\n|\r|\n", program)
    shown = []
    for number, function in places:
        if type(number) is int and 1 <= number <= len(lines):
            where = f", in {_text(function)[:60]}" if function else ""
            shown.append(f"line {number}{where}\n    {lines[number - 1].strip()[:120]}")
    return shown
