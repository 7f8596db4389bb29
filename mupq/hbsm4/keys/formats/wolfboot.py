"""wolfBoot's keystore.der: slots of four little-endian words and a key, which zeros may follow."""

import struct
from typing import NamedTuple

from hbsm4.keys.contents import Contents
from hbsm4.keys.problems import Malformed, Several

RANK = 110

KEY_BYTES = (60, 68)  # HSS's key and XMSS's, with n = 32
_HEADER = struct.Struct("<4I")
_MAX_SLOTS, _LAST_KEY_TYPE, _KEY_SIZES = 256, 0x1F, range(32, 4096)
_OUR_SIZES = (52, *KEY_BYTES, 132)
_ECC256, _P256_BYTES = 2, 64


class _Slot(NamedTuple):
    number: int
    key_type: int
    partitions: int
    key: bytes


def _slots(data: bytes) -> list[_Slot]:
    """Empty if it is no key store."""
    slots: list[_Slot] = []
    while len(data) >= _HEADER.size and len(slots) < _MAX_SLOTS:
        number, key_type, partitions, size = _HEADER.unpack_from(data)
        key, data = data[_HEADER.size : _HEADER.size + size], data[_HEADER.size + size :]
        if size not in _KEY_SIZES or len(key) < size or key_type > _LAST_KEY_TYPE:
            return []
        slots.append(_Slot(number, key_type, partitions, key))
        data = data.lstrip(b"\0")  # the next slot's number is not 0
    return [] if data else slots


def read_key(contents: Contents) -> Contents | None:
    slots = _slots(contents.data)
    usable = [
        contents.inner(slot.key, "wolfBoot key store", partitions=slot.partitions)
        for slot in slots
        # The numbers of LMS and XMSS among the key types have changed between releases.
        if (len(slot.key) in _OUR_SIZES and slot.key.startswith(bytes(3)))
        or (slot.key_type, len(slot.key)) == (_ECC256, _P256_BYTES)
    ]
    if slots and not usable:
        raise Malformed("this wolfBoot key store has no key of LMS, XMSS or P-256")
    if len(usable) > 1:
        raise Several(usable)
    return usable[0] if usable else None
