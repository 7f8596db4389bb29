"""The portable C hashes, built for the host: the twins of the Thumb-2 kernels."""

import ctypes as c

from hbsm4.native import digests, library
from support import kernels


class Fused(c.Structure):
    _fields_ = (
        *((name, c.c_void_p) for name in kernels.Fused.MEMBERS),
        ("prepared_bytes", c.c_size_t),
    )


def digest(name, length, *pieces):
    """The hbs_hash of this name, on the pieces."""
    return digests.digest(library.load(), name, length, *pieces)


def kernel(name, out, *arguments):
    """Calls a function whose first argument is a buffer with this content, and returns that."""
    buffer = c.create_string_buffer(out, len(out))
    typed = (c.c_size_t(x) if isinstance(x, int) else x for x in arguments)
    getattr(library.load(), name)(buffer, *typed)
    return buffer.raw
