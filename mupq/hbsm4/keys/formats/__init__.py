"""The formats of key and signature files. Each is a module here, and is found by that.

A module has RANK, and one or more of these functions:

    read_key(contents: Contents) -> Contents | PublicKey | None
    read_signature(contents: Contents) -> Contents | Signature | None
    explain_signature(data: bytes, key: PublicKey) -> Malformed | None

The formats are asked in the order of their ranks, the lowest first. A reader

- returns None if the bytes are not in its format;
- returns `contents.inner(data, "its name")` if it is a layer around other bytes. The other formats
  are then asked about those, so layers may be nested in any order, each once;
- returns the PublicKey or the Signature if nothing is left to take off; or
- raises Malformed if the bytes are in its format but unusable.

When no reader makes a signature of the bytes, `explain_signature` may say what is wrong with them.

    Ranks     For
    10-19     files that must be refused before anything is read from them
    20-39     text with a mark of its own, such as PEM
    40-89     text that is told by its characters, such as hex
    100-199   binary containers
    200-299   one family's own encodings

Every module is imported for every file, so a slow import belongs inside the function that needs it.
"""

import importlib
import pkgutil
from collections.abc import Callable
from functools import cache
from typing import Any

from hbsm4.keys.contents import Contents
from hbsm4.keys.problems import Malformed


@cache
def functions(name: str) -> tuple[Callable[..., Any], ...]:
    """The formats' functions of this name, in the order of their ranks."""
    found = pkgutil.iter_modules(__path__)
    modules = [importlib.import_module(f"{__name__}.{module.name}") for module in found]
    modules.sort(key=lambda module: module.RANK)
    return tuple(getattr(module, name) for module in modules if hasattr(module, name))


def read(name: str, contents: Contents) -> tuple[Contents, Any]:
    """The innermost contents, and what the readers of this name made of them, if anything."""
    saved, text = contents.data, contents.text
    if not saved or (text is not None and not text.strip() and saved.strip(b"\0")):
        raise Malformed("the file is empty")
    readers = list(functions(name))
    while True:
        answers = ((reader, answer) for reader in readers if (answer := reader(contents)))
        reader, answer = next(answers, (None, None))
        if reader is None or not isinstance(answer, Contents):
            return contents, answer
        contents = answer
        readers.remove(reader)
