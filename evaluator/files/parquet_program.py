"""A program that writes the rows of the Parquet file on its standard input as msgpack.

It exits with the name of the limit that was passed, or with what is wrong with the file.
"""

import json
import resource
import signal
import sys
import time

_MEMORY_BYTES = 4 * 2**30
_SECONDS_PER_ROW, _SECONDS_PER_BYTE = 1e-5, 4e-9
_ROWS_PER_BATCH = 64


def unpack(seconds: float, most_bytes: int, most_rows: int, most_row_bytes: int) -> None:
    import msgpack
    import pyarrow.parquet

    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    signal.setitimer(signal.ITIMER_PROF, seconds)  # The signal ends this process.
    deadline = time.process_time() + seconds
    file = pyarrow.parquet.ParquetFile(sys.stdin.buffer, pre_buffer=False)
    if file.metadata.num_rows > most_rows:
        sys.exit("samples")
    pack = msgpack.Packer(default=str).pack
    for batch in file.iter_batches(_ROWS_PER_BATCH, use_threads=False):
        for row in map(pack, batch.to_pylist()):
            most_bytes -= len(row)
            if most_bytes < 0:
                sys.exit("unpacked_bytes")
            if len(row) > most_row_bytes:
                sys.exit("row_characters")
            sys.stdout.buffer.write(row)
            deadline += _SECONDS_PER_ROW + _SECONDS_PER_BYTE * len(row)
        signal.setitimer(signal.ITIMER_PROF, max(deadline - time.process_time(), 1e-6))


if __name__ == "__main__":
    try:
        unpack(*json.loads(sys.argv[1]))
    except MemoryError:
        sys.exit("unpacked_bytes")
    except Exception as error:
        sys.exit(" ".join(str(error).split()))
