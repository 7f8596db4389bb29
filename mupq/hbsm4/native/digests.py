"""A hash alone on the host, and whether it gives its known answers there."""

import ctypes as c

from hbsm4.catalog import answers, hash_folders
from hbsm4.catalog.hashes import DESCRIPTION, Hash
from hbsm4.errors import Error, UsageError
from hbsm4.files import shown
from hbsm4.native import types

_LONG_DIGEST_BYTES = 64


class WrongHash(Error):
    """It does not compute what its known answers say."""


def digest(library: c.CDLL, function: str, length: int, *pieces: bytes) -> bytes:
    """Of hbs_<function>. The bytes that it leaves unwritten are zero."""
    hash_ = types.Hash.in_dll(library, f"hbs_{function}")
    state = (c.c_uint64 * (hash_.state_bytes // 8 + 1))()
    out = c.create_string_buffer(length + answers.MAX_DIGEST_BYTES)
    hash_.init(state)
    for piece in pieces:
        hash_.absorb(state, piece, len(piece))
    hash_.finish(state, out, length)
    return out.raw[:length]


def require_answers(library: c.CDLL, hash_: Hash) -> int:
    """Returns how many it has checked."""
    assert hash_.folder
    checked = 0
    for function in hash_folders.functions(hash_):
        _require_as_described(library, hash_, function)
        for place, message, answer in answers.read(hash_.answers(function)):
            cut = len(message) // 3
            for pieces in ([message], [message[:cut], message[cut:]]):
                if (found := digest(library, function, len(answer), *pieces)) != answer:
                    how = "for the message in two pieces" if len(pieces) > 1 else "instead"
                    raise WrongHash(
                        f"{place}: on the host, hbs_{function} gives {found.hex()} {how}"
                    )
            checked += 1
    return checked


def _require_as_described(library: c.CDLL, hash_: Hash, function: str) -> None:
    assert hash_.folder
    if not hasattr(library, f"hbs_{function}"):
        raise UsageError(
            f"no C file of {shown(hash_.folder)} defines hbs_{function}; give its hbs_hash that "
            "name"
        )
    from hbsm4.catalog.choices import Choices  # slow to import

    said = Choices.read(hash_.folder / DESCRIPTION)
    size = types.Hash.in_dll(library, f"hbs_{function}").state_bytes
    if size % 8:
        raise UsageError(
            f"the state_bytes of hbs_{function} is {size}; round it up to a multiple of 8"
        )
    if size != hash_.state_bytes:
        raise said.mistake("state_bytes", f"hbs_{function} has a state of {size} bytes; write that")
    if hash_.digest_bytes is None:
        ends = {digest(library, function, _LONG_DIGEST_BYTES, bytes([n]))[-16:] for n in range(2)}
        if len(ends) == 1:
            raise said.mistake(None, f"hbs_{function} gives no long output; add digest_bytes = 32")
