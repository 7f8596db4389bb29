"""The URIs of RFC 7512, which name a key on a token."""

import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from hbsm4.errors import UsageError

SCHEME = "pkcs11:"
TOKEN_FIELDS = {
    "token": "label",
    "manufacturer": "manufacturerID",
    "model": "model",
    "serial": "serialNumber",
}
"""Each with its member of CK_TOKEN_INFO."""
_PATH = (*TOKEN_FIELDS, "slot-id", "object", "id", "type")
_QUERY = ("module-path", "module-name", "pin-source")


def _attributes(text: str, separator: str, known: tuple[str, ...]) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    for part in filter(None, text.split(separator)):
        name, equals, value = part.partition("=")
        if name not in known or name in found or not equals:  # it may be a PIN, so it is not shown
            raise UsageError(
                "the URI has an attribute that is unknown, repeated or misplaced; write it as "
                "'pkcs11:token=LABEL;object=LABEL?module-path=FILE&pin-source=FILE'"
            )
        found[name] = unquote_to_bytes(os.fsencode(value))
    return found


@dataclass(frozen=True)
class Uri:
    name: str
    """Without the query, for messages."""
    path: dict[str, bytes]
    module: str
    pin_file: Path | None

    def __str__(self) -> str:
        return self.name


def parse(text: str) -> Uri:
    path, _, query = text[len(SCHEME) :].partition("?")
    attributes = _attributes(path, ";", _PATH)
    settings = {name: os.fsdecode(value) for name, value in _attributes(query, "&", _QUERY).items()}
    module = settings.get("module-path") or os.environ.get("HBSM4_PKCS11_MODULE")
    if not module:
        raise UsageError(
            "the URI names no module's file; add ?module-path=FILE, or set HBSM4_PKCS11_MODULE"
        )
    source = settings.get("pin-source")
    if source and source.startswith("file:"):
        source = urlsplit(source).path
    name = SCHEME + path
    return Uri(
        name if name.isprintable() else repr(name),
        attributes,
        module,
        Path(source) if source else None,
    )


def key_named(word: str) -> Path | Uri:
    """For an argument that is a key's file or its URI."""
    return parse(word) if word.lower().startswith(SCHEME) else Path(word)
