"""Messages on a pipe: one byte for the kind, four for the length, then the content."""

import os
import struct

_HEADER = struct.Struct("<BI")

# Between the host and a slot.
SETUP, READY, SUITE, FORGET, JOB, OUTCOME, FAULT = range(7)
# From the examiner to a sample.
LIMITS, PROGRAM, CALL, CALLS, GO_ON, SEND_WHOLE, TESTS = range(10, 17)
# From a sample to the examiner.
CONFINED, LOADED, VALUE, RAISED, UNSENDABLE, OUTPUT, DIGEST, REFUSED, ENDLESS = range(20, 29)
# The full sandbox's warm process gets orders and says that it is ready in single packets.
START_CELL, END_CELLS, WARM_READY, PACKET_BYTES = b"s", b"e", b".", 2**16

# The exit status by which a slot says that its examiner passed a limit.
EXAMINER_OVERRAN = 70


class FrameTooLarge(Exception):
    pass


def pack(kind: int, content: bytes = b"") -> bytes:
    return _HEADER.pack(kind, len(content)) + content


def write_all(descriptor: int, data: bytes) -> None:
    written = os.write(descriptor, data)
    while written < len(data):
        written += os.write(descriptor, memoryview(data)[written:])


class FrameReader:
    def __init__(self, descriptor: int, max_bytes: int = 2**32) -> None:
        self.descriptor = descriptor
        self.max_bytes = max_bytes
        self._buffer = bytearray()

    def fill(self) -> bool:
        """Read once. False at the end of the stream."""
        try:
            data = os.read(self.descriptor, 65536)
        except ConnectionResetError:  # A socket's other end closed with something unread.
            return False
        self._buffer += data
        return bool(data)

    def take(self) -> tuple[int, bytes] | None:
        """Return the next frame, if all of it has arrived."""
        buffer = self._buffer
        if len(buffer) < _HEADER.size:
            return None
        kind, length = _HEADER.unpack_from(buffer)
        if length > self.max_bytes:
            raise FrameTooLarge
        end = _HEADER.size + length
        if len(buffer) < end:
            return None
        content = bytes(buffer[_HEADER.size : end])
        del buffer[:end]
        return kind, content

    def wait(self) -> tuple[int, bytes]:
        while (frame := self.take()) is None:
            if not self.fill():
                raise EOFError
        return frame
