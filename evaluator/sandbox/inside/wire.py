"""Python values as plain data, in a form that is safe to parse.

msgpack carries the common types. Any other travels as an array that starts with a tag.
Nothing that is decoded here has behaviour which the sender chose.
"""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import msgpack

MAX_ITERATOR_ITEMS = 1_000_000
_NUMPY_PLAIN_KINDS = "biufcSU"
_KEYS, _VALUES, _ITEMS = type(vars().keys()), type(vars().values()), type(vars().items())


class WireError(Exception):
    """A value cannot be sent, or bytes are not a value."""


class TooManyItems(WireError):
    pass


class Opaque:
    """Stands for an object that is not plain data. It equals nothing, not even itself."""

    def __init__(self, type_name: object, truth: object) -> None:
        self._type_name = type_name[:80] if type(type_name) is str else "unknown"
        self._truth = truth is True

    def __eq__(self, other: object) -> bool:
        return False

    def __hash__(self) -> int:
        return id(self)

    def __bool__(self) -> bool:
        return self._truth

    def __repr__(self) -> str:
        return f"<{self._type_name} object>"


def _exactly(kind: type, value: Any) -> Any:
    if type(value) is not kind:
        raise WireError(f"expected {kind.__name__}")
    return value


def _decimal(parts: list[Any]) -> object:
    from decimal import Decimal

    return Decimal(_exactly(str, parts[0]))


def _fraction(parts: list[Any]) -> object:
    from fractions import Fraction

    return Fraction(_exactly(int, parts[0]), _exactly(int, parts[1]))


def _numpy_array(parts: list[Any]) -> Any:
    import numpy

    type_code, shape, content = parts
    if type_code == "|O":
        return numpy.fromiter(_exactly(list, content), dtype=object).reshape(shape)
    dtype = numpy.dtype(_exactly(str, type_code))
    if dtype.kind not in _NUMPY_PLAIN_KINDS:
        raise WireError("not a plain numpy type")
    if dtype.kind == "U":  # numpy would build a corrupt string from code points out of range.
        _exactly(bytes, content).decode(
            "utf-32-be" if dtype.str[0] == ">" else "utf-32-le", "surrogatepass"
        )
    return numpy.frombuffer(_exactly(bytes, content), dtype).reshape(shape).copy()


_BUILDERS: dict[str, Callable[[list[Any]], object]] = {
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "deque": deque,
    "iterator": iter,
    "keys": lambda parts: dict.fromkeys(parts).keys(),
    "values": lambda parts: dict(enumerate(parts)).values(),
    "items": lambda parts: dict(parts).items(),
    "int": lambda parts: int.from_bytes(_exactly(bytes, parts[0]), "little", signed=True),
    "complex": lambda parts: complex(_exactly(float, parts[0]), _exactly(float, parts[1])),
    "range": lambda parts: range(*parts),
    "decimal": _decimal,
    "fraction": _fraction,
    "ndarray": _numpy_array,
    "numpy scalar": lambda parts: _numpy_array(parts)[()],
    "opaque": lambda parts: Opaque(*parts),
}
_TAGS = {name: msgpack.ExtType(code, b"") for code, name in enumerate(_BUILDERS)}


class _Tag:
    def __init__(self, build: Callable[[list[Any]], object]) -> None:
        self.build = build


_DECODED_TAGS = [_Tag(build) for build in _BUILDERS.values()]
_COLLECTIONS: tuple[tuple[Any, str], ...] = (
    (tuple, "tuple"),
    (set, "set"),
    (frozenset, "frozenset"),
    (deque, "deque"),
    (_KEYS, "keys"),
    (_VALUES, "values"),
    (_ITEMS, "items"),
)
# The base type's own method reads a subclass's value, whatever the subclass overrides.
_BASE_VALUES: tuple[tuple[type, Callable[[Any], object]], ...] = (
    (float, float.__float__),
    (str, str.__str__),
    (bytes, bytes.__bytes__),
    (bytearray, bytearray.copy),
    (list, list.copy),
    (dict, lambda value: dict(dict.items(value))),
)


def _is_from(value: object, module: str, name: str) -> bool:
    """Do what `isinstance` does, without importing a module that the sample did not use."""
    return module in sys.modules and issubclass(type(value), getattr(sys.modules[module], name))


def _flatten_numpy(value: Any, tag: str) -> list[object]:
    array = sys.modules["numpy"].asarray(value)
    if array.dtype.kind in _NUMPY_PLAIN_KINDS:
        return [_TAGS[tag], array.dtype.str, list(array.shape), array.tobytes()]
    return [_TAGS[tag], "|O", list(array.shape), array.ravel().tolist()]


def _flatten(value: Any) -> object:
    """Return what msgpack sends in place of a value that it does not know."""
    kind = type(value)
    for base, tag in _COLLECTIONS:
        if issubclass(kind, base):
            return [_TAGS[tag], *base.__iter__(value)]
    if issubclass(kind, int):
        number = int.__int__(value)
        return [_TAGS["int"], number.to_bytes(number.bit_length() // 8 + 1, "little", signed=True)]
    if _is_from(value, "numpy", "generic"):
        return _flatten_numpy(value, "numpy scalar")
    if _is_from(value, "numpy", "ndarray"):
        return _flatten_numpy(value, "ndarray")
    for base, plain in _BASE_VALUES:
        if issubclass(kind, base):
            return plain(value)
    if issubclass(kind, complex):
        plain_complex = complex.__complex__(value)
        return [_TAGS["complex"], plain_complex.real, plain_complex.imag]
    if kind is range:
        return [_TAGS["range"], value.start, value.stop, value.step]
    if _is_from(value, "decimal", "Decimal"):
        return [_TAGS["decimal"], sys.modules["decimal"].Decimal.__str__(value)]
    if _is_from(value, "fractions", "Fraction"):
        return [_TAGS["fraction"], int(value.numerator), int(value.denominator)]
    if issubclass(kind, Iterator):
        items = list(islice(value, MAX_ITERATOR_ITEMS + 1))
        if len(items) > MAX_ITERATOR_ITEMS:
            raise TooManyItems(f"an iterator of more than {MAX_ITERATOR_ITEMS:,} items")
        return [_TAGS["iterator"], *items]
    return [_TAGS["opaque"], kind.__name__, bool(value)]


def _read_tag(code: int, content: bytes) -> _Tag:
    if content or code < 0:
        raise WireError("unknown tag")
    return _DECODED_TAGS[code]


def _read_array(items: list[Any]) -> object:
    if items and type(items[0]) is _Tag:
        return items[0].build(items[1:])
    return items


_packer = msgpack.Packer(
    default=_flatten, strict_types=True, unicode_errors="surrogatepass", buf_size=4096
)
# Raises ValueError for a value that nests too deeply or holds itself. An iterator's or a
# `__bool__`'s own exception passes through.
encode: Callable[[object], bytes] = _packer.pack


def decode(data: bytes) -> Any:
    try:
        return msgpack.unpackb(
            data,
            ext_hook=_read_tag,
            list_hook=_read_array,
            strict_map_key=False,
            unicode_errors="surrogatepass",
            timestamp=2,  # As a plain integer, rather than as one of msgpack's own objects.
        )
    except (ImportError, OSError):
        raise  # The machine's fault, not the sender's.
    except Exception as error:
        raise WireError(f"malformed value ({type(error).__name__})") from None
