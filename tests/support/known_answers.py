"""The inputs of known_answers.toml, and the host build's answers to them.

`python -m support.known_answers SCHEME...` prints the lines of that file for those schemes.
"""

import hashlib
import sys
import tomllib
from pathlib import Path

from support.keys import fresh_key
from support.probe import MESSAGE

BY_WITNESS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
DIGESTS = {name: pair for table in BY_WITNESS.values() for name, pair in table.items()}


def index_for(scheme):
    """Its bits alternate, so that every level signs with an inner leaf of a later tree."""
    return scheme.signatures * 2 // 3


def on_the_host(name, **options):
    """The public key and the signature."""
    signer, public_key, secret_key = fresh_key(name, **options)
    if signer.scheme.stateful:
        signer.narrow(secret_key, index_for(signer.scheme), signer.scheme.signatures)
    return public_key, signer.sign(secret_key, MESSAGE)


def digests(public_key, signature):
    return [hashlib.sha256(data).hexdigest() for data in (public_key, signature)]


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print('{} = [\n    "{}",\n    "{}",\n]'.format(name, *digests(*on_the_host(name))))
