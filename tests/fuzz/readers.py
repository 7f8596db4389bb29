"""An atheris target for the file readers: any file is read, or refused with one printable line."""

import sys

import atheris

with atheris.instrument_imports(include=["hbsm4.keys", "hbsm4.cli.info", "pyasn1"]):
    import pyasn1.codec.der.decoder  # noqa: F401

    from hbsm4.cli.info import describe
    from hbsm4.keys import formats, public, signature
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


def one_input(saved):
    for read in (read_key, read_signature, lambda saved: describe(saved, None)):
        try:
            read(saved)
        except Malformed as problem:
            assert str(problem).isprintable()


if __name__ == "__main__":
    atheris.Setup(sys.argv, one_input)
    atheris.Fuzz()
