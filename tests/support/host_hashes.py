"""The portable C hashes, built for the host: the twins of the Thumb-2 kernels."""

import ctypes as c

from hbsm4.native import library
from support import kernels

Init = c.CFUNCTYPE(None, c.POINTER(c.c_uint64))
Transfer = c.CFUNCTYPE(None, c.POINTER(c.c_uint64), c.c_void_p, c.c_size_t)


class Hash(c.Structure):
    _fields_ = (
        ("init", Init),
        ("absorb", Transfer),
        ("finish", Transfer),
        ("state_bytes", c.c_size_t),
    )


class Fused(c.Structure):
    _fields_ = (
        *((name, c.c_void_p) for name in kernels.Fused.MEMBERS),
        ("prepared_bytes", c.c_size_t),
    )


def digest(name, length, *pieces):
    """The hbs_hash of this name, on the pieces."""
    function = Hash.in_dll(library.load(), f"hbs_{name}")
    state, out = (c.c_uint64 * (function.state_bytes // 8))(), c.create_string_buffer(length)
    function.init(state)
    for piece in pieces:
        function.absorb(state, piece, len(piece))
    function.finish(state, out, length)
    return out.raw


def kernel(name, out, *arguments):
    """Calls a function whose first argument is a buffer with this content, and returns that."""
    buffer = c.create_string_buffer(out, len(out))
    typed = (c.c_size_t(x) if isinstance(x, int) else x for x in arguments)
    getattr(library.load(), name)(buffer, *typed)
    return buffer.raw
