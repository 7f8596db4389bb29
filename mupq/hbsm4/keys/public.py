"""What a public key file holds, and which parameter set it is of."""

from dataclasses import replace

from hbsm4.catalog import Scheme
from hbsm4.keys import formats
from hbsm4.keys.contents import Contents, PublicKey
from hbsm4.keys.problems import Malformed


def read(saved: bytes, named: Scheme | None = None) -> PublicKey:
    """named is the set that the user says it is."""
    contents, found = formats.read("read_key", Contents(saved, named))
    key: PublicKey = found  # the raw format, which comes last, gives a key or raises
    if named is not None:
        if not key.fits(named):
            raise Malformed(f"this key is {key.name}, not {named.name}; correct or drop --scheme")
        key = replace(key, schemes=(named,), lower_levels=0)
    form = contents.form(key.form)
    return replace(key, prehash=contents.prehash, form=form, has_oid=contents.has_oid)
