"""What a public key file holds, and which parameter set it is of."""

from dataclasses import replace

from hbsm4.catalog import Scheme
from hbsm4.keys import formats
from hbsm4.keys.contents import Contents, PublicKey
from hbsm4.keys.problems import Malformed, Several


def read(saved: bytes, named: Scheme | None = None) -> PublicKey:
    """named is the set that the user says it is."""
    return _read(Contents(saved, named))


def read_all(saved: bytes, named: Scheme | None = None) -> list[PublicKey]:
    """Also of a key store with several. A key that is not of the named set is left out of those."""
    try:
        return [read(saved, named)]
    except Several as store:
        keys, problems = [], []
        for contents in store.contents:
            try:
                keys.append(_read(contents))
            except Malformed as problem:
                problems.append(problem)
        if not keys:
            raise problems[0] from None
        return keys


def _read(saved: Contents) -> PublicKey:
    contents, found = formats.read("read_key", saved)
    key: PublicKey = found  # the raw format, which comes last, gives a key or raises
    if named := saved.named:
        if not key.fits(named):
            raise Malformed(f"this key is {key.name}, not {named.name}; correct or drop --scheme")
        key = replace(key, schemes=(named,), lower_levels=0)
    key = replace(key, prehash=contents.prehash, has_oid=contents.has_oid)
    return replace(key, form=contents.form(key.form), partitions=contents.partitions)
