"""The structs of common/include/hbs, for ctypes. tests/library/test_mirrors.py checks them."""

import ctypes as c
from enum import Enum
from numbers import Number

from hbsm4.catalog.scheme import MAX_LISTED_LEVELS

MAX_N = 64
MAX_HASH_BYTES = 208
PREHASH_OID_BYTES = 11

_MISREAD = "a Status is neither a truth value nor a number; compare it with Status.OK"


class Status(Enum):
    """hbs_status. As a number, a forgery's verdict would be true and equal to 1. So a Status has
    no truth value and compares only with another Status or 0; int() gives the library's code."""

    OK = 0
    INVALID = 1
    BAD_ARGUMENT = 2
    BAD_KEY = 3
    KEY_EXHAUSTED = 4
    IO_FAILED = 5
    RANDOM_FAILED = 6
    STORE_FAILED = 7
    CHECK_FAILED = 8
    MESSAGE_CHANGED = 9

    def __bool__(self) -> bool:
        raise TypeError(_MISREAD)

    def __index__(self) -> int:
        return self.value

    def __eq__(self, other: object) -> bool:
        if type(other) is int and other == 0:
            return self is Status.OK
        if isinstance(other, Number):
            raise TypeError(_MISREAD)
        return self is other

    def __hash__(self) -> int:
        return hash(self.name)


class Set(c.Structure):
    _fields_ = (
        ("family", c.c_void_p),
        ("suite", c.c_void_p),
        ("hash", c.c_void_p),
        ("fused", c.c_void_p),
        ("type", c.c_uint32),
        ("ots_type", c.c_uint32),
        ("n", c.c_uint8),
        ("levels", c.c_uint8),
        ("fors_height", c.c_uint8),
        ("fors_trees", c.c_uint8),
        ("height", c.c_uint8 * MAX_LISTED_LEVELS),
        ("w", c.c_uint8 * MAX_LISTED_LEVELS),
        ("named", c.c_void_p),
        ("tier_height", c.c_uint8),
    )


class Context(c.Structure):
    _fields_ = (("bytes", c.c_char_p), ("length", c.c_size_t), ("prehash_oid", c.c_char_p))


class Verifier(c.Structure):
    _fields_ = (
        ("message", c.c_uint64 * (MAX_HASH_BYTES // 8)),
        ("index", c.c_uint64),
        ("set", c.c_void_p),
        ("public_key", c.c_void_p),
        ("encoded_status", c.c_uint8),
        ("kept", c.c_uint8 * (16 + MAX_N)),
        ("on_unit", c.c_bool),
    )


class NodeName(c.Structure):
    _fields_ = (
        ("tree", c.c_uint64),
        ("level", c.c_uint32),
        ("height", c.c_uint32),
        ("index", c.c_uint32),
        ("leaf", c.c_uint32),
    )


SourceCallback = c.CFUNCTYPE(c.c_int, c.c_void_p)
BytesCallback = c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_void_p, c.c_size_t)
LoadCallback = c.CFUNCTYPE(c.c_int, c.c_void_p, c.POINTER(c.c_uint64))
CommitCallback = c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_uint64)
FindCallback = c.CFUNCTYPE(c.c_bool, c.c_void_p, c.POINTER(NodeName), c.c_void_p)


class Source(c.Structure):
    _fields_ = (
        ("next", c.c_char_p),
        ("left", c.c_size_t),
        ("refill", SourceCallback),
        ("rewind", SourceCallback),
    )


class Sink(c.Structure):
    _fields_ = (("write", BytesCallback),)


class Random(c.Structure):
    _fields_ = (("fill", BytesCallback),)


class Store(c.Structure):
    _fields_ = (
        ("load", LoadCallback),
        ("commit", CommitCallback),
        ("batch", c.c_uint32),
        ("next", c.c_uint64),
        ("end", c.c_uint64),
    )


class NodeCache(c.Structure):
    _fields_ = (("find", FindCallback),)


class Signer(c.Structure):
    _fields_ = (
        ("set", c.POINTER(Set)),
        ("signing", c.c_void_p),
        ("random", c.POINTER(Random)),
        ("store", c.POINTER(Store)),
        ("cache", c.POINTER(NodeCache)),
        ("unchecked", c.c_bool),
    )


class Sizes(c.Structure):
    _fields_ = tuple(
        (name, c.c_size_t) for name in ("public_key", "secret_key", "signature", "seed")
    )


HashInit = c.CFUNCTYPE(None, c.c_void_p)
HashTransfer = c.CFUNCTYPE(None, c.c_void_p, c.c_void_p, c.c_size_t)


class Hash(c.Structure):
    _fields_ = (
        ("init", HashInit),
        ("absorb", HashTransfer),
        ("finish", HashTransfer),
        ("state_bytes", c.c_size_t),
    )
