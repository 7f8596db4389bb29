"""`hbsm4 export --key`: which of the exported sets a key is of, and how sure that is."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from hbsm4.catalog import Scheme
from hbsm4.errors import UsageError
from hbsm4.export import MAX_KEYS, Key
from hbsm4.files import shown
from hbsm4.keys import files, ledger, public
from hbsm4.keys.contents import key_start
from hbsm4.keys.problems import Malformed, Unnamed

_CURE = "export that scheme, or give another key"


def _fitting(saved: bytes, schemes: Sequence[Scheme]) -> list[Key]:
    """The key as each set would take it whose length and type codes it has."""
    fitting: list[tuple[Key, str | None]] = []
    for scheme in schemes:
        with suppress(Malformed):
            key = public.read(saved, scheme)
            fitting.append((Key(scheme, key.raw), key.prehash))
    if not fitting:
        try:
            found = public.read(saved).name  # or it says what else is wrong with the file
        except Unnamed:
            found = "of a set that is not named here"
        raise Malformed(f"this key is {found}; {_CURE}")
    if any(prehash for _, prehash in fitting):
        raise Malformed("this key is for pre-hashed signatures, and only pure keys can be embedded")
    return [key for key, _ in fitting]


def _shows_its_set(saved: bytes, scheme: Scheme) -> bool:
    """Raises if a set with no type code has taken another family's key for its length."""
    try:
        alone = public.read(saved)
    except Malformed:  # it has no type code, or that of a research set, which is unique
        return bool(key_start(scheme)) and scheme.binding.listed_levels == 1
    if not key_start(scheme) and scheme not in alone.schemes:
        raise Malformed(f"this key is {alone.name}; {_CURE}")
    return alone.schemes == (scheme,) and not alone.lower_levels


def _read(path: Path, schemes: Sequence[Scheme]) -> tuple[Key, bool]:
    """The key, and whether its set is confirmed."""
    saved = files.read_small(path)
    fitting = _fitting(saved, schemes)
    for raw in dict.fromkeys(key.raw for key in fitting):
        if recorded := ledger.set_of(raw):
            for key in fitting:
                if (key.scheme.name, key.raw) == (recorded, raw):
                    return key, True
            raise Malformed(f"the ledger shows that this key is {recorded}; {_CURE}")
    if len(fitting) > 1:
        names = " and ".join(key.scheme.name for key in fitting)
        raise Malformed(f"this key fits {names}; export only the one that it belongs to")
    return fitting[0], _shows_its_set(saved, fitting[0].scheme)


def read(paths: Sequence[Path], schemes: Sequence[Scheme]) -> tuple[tuple[Key, ...], list[str]]:
    """The keys in their order, and a warning for each whose set could not be confirmed."""
    if len(paths) > MAX_KEYS:
        raise UsageError(f"the mask of revoked keys has {MAX_KEYS} bits; give at most so many keys")
    keys: list[Key] = []
    warnings = []
    for path in paths:
        with files.blaming(path):
            key, confirmed = _read(path, schemes)
        for earlier, other in zip(paths, keys, strict=False):
            if other.raw == key.raw:
                raise UsageError(
                    f"{shown(earlier)} and {shown(path)} are one key, which one bit of the mask "
                    "could then not revoke; give it once"
                )
        keys.append(key)
        if not confirmed:
            warnings.append(
                f"the set of {shown(path)} could not be confirmed: the key does not show it, and "
                f"the ledger does not know the key. Before you ship it as {key.scheme.name}, check "
                f"a signature with 'hbsm4 verify --scheme {key.scheme.name}'"
            )
    return tuple(keys), warnings
