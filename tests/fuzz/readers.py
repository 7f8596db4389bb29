"""An atheris target for the file readers: any file is read, or refused with one printable line."""

import sys

import atheris

with atheris.instrument_imports(include=["hbsm4.keys", "hbsm4.cli.info", "asn1crypto"]):
    import asn1crypto.cms  # noqa: F401

    from hbsm4.cli.info import describe
    from hbsm4.keys import containers, foreign, formats, public, signature, verifying
    from hbsm4.keys.formats import der
    from hbsm4.keys.problems import Malformed

    formats.functions("read_key")  # imports them all

from support import p256

KEYS = [
    public.read(bytes.fromhex("000000010000000500000004").ljust(60, b"k")),
    public.read(bytes.fromhex("000000020000000a00000008").ljust(52, b"k")),
    public.read(bytes.fromhex("00000001").ljust(68, b"k")),
    public.read(der.write_key(der.EC, p256.public_key(1))),
]


def read_key(saved):
    key = public.read(saved)
    assert len(key.raw) == key.schemes[0].public_key_bytes


def read_signature(saved):
    found = signature.read(saved, KEYS[len(saved) % len(KEYS)])
    assert [len(found.raw)] == [scheme.signature_bytes for scheme in found.schemes]


def read_container(saved):
    if container := containers.read(saved):
        file = b"" if container.content is None else None
        assert not any(claim.holds() for claim in verifying.claims_of([container], KEYS, file))


def read_private_key(saved):
    found = foreign.read(saved, bytes)
    assert len(found.seed) == found.scheme.seed_bytes


READERS = (read_key, read_signature, read_container, read_private_key)


def one_input(saved):
    for read in (*READERS, lambda saved: describe(saved, None)):
        try:
            read(saved)
        except Malformed as problem:
            assert str(problem).isprintable()


if __name__ == "__main__":
    atheris.Setup(sys.argv, one_input)
    atheris.Fuzz()
