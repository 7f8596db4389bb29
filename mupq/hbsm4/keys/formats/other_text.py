"""A file of text that no format has read is refused as such, and not for its length."""

from hbsm4.keys.contents import Contents
from hbsm4.keys.problems import Unrecognised

RANK = 90  # after every format of text


def read_key(contents: Contents) -> None:
    if contents.is_text and not contents.layers and not contents.has_key_size:
        raise Unrecognised("it is text, but not PEM, hex, base64 or a C array")


def read_signature(contents: Contents) -> None:
    if contents.is_text and not contents.layers:
        raise Unrecognised("it is text, but not a signature in hex, base64 or a C array")
