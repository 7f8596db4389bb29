"""NAME.prv.cache: what a signer can compute again, but slowly. docs/reference/signing.md gives its
format.

A wrong node would make an upper one-time key sign a second, different root. So the file carries a
MAC under the key's seed, and counts as absent unless that is right.
"""

import hashlib
import hmac
import struct
from dataclasses import dataclass, field
from pathlib import Path

from hbsm4 import outputs
from hbsm4.files import PRIVATE_MODE, is_special
from hbsm4.keys.nodes import Nodes, Rows
from hbsm4.native import library

MAGIC = b"hbsm4nod"
VERSION = 2
"""Raise it if the height of the rows changes."""
_HEADER = struct.Struct(">8sH32sQI")  # magic, version, library, next index, the state's length
_ROW = struct.Struct(">BQI")  # level, tree, length
_MAC_BYTES = 32
_MAX_BYTES = 16 << 20


@dataclass(frozen=True)
class Cache:
    rows: Rows = field(default_factory=dict)
    state: bytes = b""
    """The rest of the library's secret key after its core, or nothing."""
    next: int = 0
    """The index after the one that the state was last used for, or 0 if it was never used."""


def path_for(key: Path) -> Path:
    """Beside the file that symbolic links lead to."""
    return Path(f"{key.resolve()}.cache")


def _library() -> bytes:
    """The state's layout may differ in any other build, and its name is a digest of its sources."""
    return hashlib.sha256(Path(library.load()._name).name.encode()).digest()


def _mac(nodes: Nodes, body: bytes) -> bytes:
    key = hmac.digest(nodes.seed, MAGIC + nodes.scheme.name.encode(), "sha256")
    return hmac.digest(key, body, "sha256")


def load(path: Path, nodes: Nodes) -> Cache:
    """Empty if there is none, or it is damaged, or of another key or a later version."""
    try:
        if is_special(path):
            return Cache()
        with path.open("rb") as file:
            saved = file.read(_MAX_BYTES)
    except OSError:
        return Cache()
    body, mac = saved[:-_MAC_BYTES], saved[-_MAC_BYTES:]
    if not hmac.compare_digest(mac, _mac(nodes, body)):
        return Cache()
    _, version, built_by, index, state_bytes = _HEADER.unpack_from(body)
    if version > VERSION:
        return Cache()
    if version == 1 and index:  # it has the index last used, where 0 may also mean none
        index += 1
    at = _HEADER.size + state_bytes
    cache = Cache({}, body[_HEADER.size : at] if built_by == _library() else b"", index)
    while at < len(body):
        level, tree, length = _ROW.unpack_from(body, at)
        at += _ROW.size + length
        cache.rows[level, tree] = body[at - length : at]
    return cache


def _is_cache(found: bytes) -> bool:
    """It is not synced, so a power cut may leave it short, or with zeros."""
    return MAGIC.startswith(found[: len(MAGIC)]) or not any(found)


def save(path: Path, nodes: Nodes, state: bytes = b"", next_index: int = 0) -> None:
    rows = (_ROW.pack(*tree, len(row)) + row for tree, row in nodes.rows.items())
    body = b"".join(
        [_HEADER.pack(MAGIC, VERSION, _library(), next_index, len(state)), state, *rows]
    )
    foreign = "is not a node cache; move it away"
    with outputs.Draft(path, _is_cache, mode=PRIVATE_MODE, foreign=foreign, durable=False) as draft:
        draft.fill(body + _mac(nodes, body))
        draft.publish()
