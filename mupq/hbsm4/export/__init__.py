"""Writes a small self-contained C library for a few parameter sets."""

from hbsm4.export.request import MAX_KEYS, Key, Request, can_be_hardened
from hbsm4.export.tree import files, write

__all__ = ["MAX_KEYS", "Key", "Request", "can_be_hardened", "files", "write"]
