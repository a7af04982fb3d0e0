"""Shapes the warm process's heap so that its children touch few pages.

Copying a touched page is most of what a short sample costs.
"""

import ctypes
import gc

# How CPython lays out small objects. Were that to change, children would only be a little slower.
_POOL_BYTES, _POOL_HEADER_BYTES = 16384, 48
_MAX_HOLES = 2000


def settle() -> None:
    gc.collect()
    gc.freeze()  # A collection in a child would otherwise touch every object.
    _fill_holes()


def _fill_holes() -> None:
    """Use up the heap's scattered free blocks, so that new objects share fresh pages."""
    allocate = ctypes.pythonapi.PyObject_Malloc
    allocate.restype, allocate.argtypes = ctypes.c_size_t, [ctypes.c_size_t]
    for size in range(16, 513, 16):
        for _ in range(_MAX_HOLES):
            if allocate(size) % _POOL_BYTES == _POOL_HEADER_BYTES:
                break
