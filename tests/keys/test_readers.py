"""Keys and signatures as they are really saved read as the clean ones do."""

import random
import subprocess
from itertools import product

import pyhsslms
import pytest
from cryptography.hazmat.primitives import serialization
from hypothesis import given, settings
from hypothesis import strategies as st

from hbsm4 import catalog
from hbsm4.catalog.names import standard_schemes
from hbsm4.cli.info import describe
from hbsm4.keys import formats, public, signature
from hbsm4.keys.contents import Contents
from hbsm4.keys.formats import der
from hbsm4.keys.problems import Malformed, Private
from support import p256, saved
from support.saved import TEXT_FORMS, integer, key_info, oid, sequence, tlv

pytestmark = pytest.mark.once

HSS, NIST = "1.2.840.113549.1.9.16.3.17", "2.16.840.1.101.3.4"
LMS, XMSS, MT = "lms-sha256-h5-w8", "xmss-sha256-h10", "xmssmt-sha256-h20-d2"
TYPED = [LMS, "hss-sha256_192-h5-w4-h10-w2", XMSS, "xmss-sha256_192-h10", "ecdsa-p256"]
ENCODINGS = saved.ENCODINGS | {
    "UTF-16 BE with no mark": lambda text: text.encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
}
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=100)


def inside(text):
    return formats.read("read_signature", Contents(text))[0].data


def names(found):
    return [scheme.name for scheme in found.schemes]


@pytest.mark.parametrize("form", TEXT_FORMS)
def test_every_text_form_in_every_encoding(form, sample):
    key, signed = sample(LMS)
    clean = public.read(key)
    for name, encode in ENCODINGS.items():
        for data in (key, key_info(HSS, key)):
            assert public.read(encode(TEXT_FORMS[form](data))).raw == key, name
        assert signature.read(encode(TEXT_FORMS[form](signed)), clean).raw == signed, name


@pytest.mark.parametrize("options", ["-An -v -tx1", "-tx1", "-Ax -tx1z", "-x"])
def test_dumps_by_od(options):
    for data in (
        bytes(range(61)),
        b"ab" * 9 + bytes(90) + b"cafe f00d",
        bytes(50) + bytes(range(46)),
    ):
        dump = subprocess.run(["od", *options.split()], input=data, capture_output=True, check=True)
        assert inside(dump.stdout) == data


@SEEDED
@given(st.randoms(use_true_random=True), st.sampled_from(list(product(TEXT_FORMS, ENCODINGS))))
def test_any_bytes_come_back(rng, way):
    """Bytes that look like hex, braces or comments test a dump's text column."""
    tricky = bytes(rng.choices(b"0123456789abcdef {},#/*|\0", k=rng.randrange(60)))
    data = rng.randbytes(32) + tricky
    assert inside(ENCODINGS[way[1]](TEXT_FORMS[way[0]](data))) == data


def test_raw_keys_are_never_taken_for_text_or_der():
    rng, scheme = random.Random(0), catalog.parse("slh-dsa-sha2-128s")
    starts = [b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf", b"\x30\x1e", b"\x04\x1e", b"a\0", b"\0a"]
    for start in [*starts, b"ab#", b"a#", b"xyz #"] * 100:
        raw = (start + rng.randbytes(32))[:32]
        assert public.read(raw, scheme).raw == raw
        assert public.read(key_info(f"{NIST}.3.20", raw)).raw == raw


@SEEDED
@given(st.data())
def test_damaged_files_get_a_line_and_nothing_worse(sample, data):
    key, signed = sample(data.draw(st.sampled_from(TYPED)))
    info = key_info(HSS, key)
    clean = data.draw(st.sampled_from([key, signed[:3000], info, saved.certificate(info)]))
    form = data.draw(st.none() | st.sampled_from(list(TEXT_FORMS)))
    damaged = bytearray(TEXT_FORMS[form](clean).encode() if form else clean)
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(damaged)))
        damaged[at : at + data.draw(st.sampled_from([0, 1, 4, 9999]))] = data.draw(
            st.binary(max_size=4)
        )
    for read in (lambda d: describe(d, None), lambda d: signature.read(d, public.read(key))):
        try:
            read(bytes(damaged))
        except Malformed as problem:
            assert str(problem).isprintable()


def test_lms_with_and_without_the_hss_prefix(sample):
    for name in (LMS, "lms-shake256_192-h5-w4"):
        key, signed = sample(name)
        forms = [key, key[4:], key_info(HSS, key[4:]), key_info(HSS, tlv(4, key))]
        forms += [key_info(HSS, key, tlv(5)), saved.certificate(key_info(HSS, key))]
        for key_form, signature_form in product(forms, (signed, signed[4:])):
            found = public.read(key_form)
            assert (found.raw, names(found)) == (key, [name])
            assert signature.read(signature_form, found).raw == signed


def test_xmss_and_xmssmt_are_told_apart(sample):
    for name, arc, draft, numbers in ((XMSS, 34, 13, [10]), (MT, 35, 14, [20, 2])):
        key, signed = sample(name)
        assert names(public.read(key)) == [XMSS, MT]
        assert names(signature.read(signed, public.read(key))) == [name]
        parameters = sequence(*map(integer, [0, *numbers]), sequence(oid(f"{NIST}.2.1")))
        inner = sequence(integer(0), tlv(4, key[36:]), tlv(4, key[4:36]))
        for form in (
            key_info(f"1.3.6.1.5.5.7.6.{arc}", key),
            key_info(f"0.4.0.127.0.15.1.1.{draft}.0", tlv(4, key)),
            key_info(f"1.3.6.1.4.1.22554.2.{arc - 32}", inner, parameters),
        ):
            assert (public.read(form).raw, names(public.read(form))) == (key, [name])


@pytest.mark.parametrize(
    ("arc", "name", "prehash"),
    [
        (20, "slh-dsa-sha2-128s", None),
        (27, "slh-dsa-shake-128f", None),
        (35, "slh-dsa-sha2-128s", "sha256"),
        (38, "slh-dsa-sha2-192f", "sha512"),
        (42, "slh-dsa-shake-128f", "shake128"),
        (45, "slh-dsa-shake-256s", "shake256"),
    ],
)
def test_slh_dsa_by_its_oid(arc, name, prehash):
    key = b"\4" * catalog.parse(name).public_key_bytes
    for inner in (key, tlv(4, key)):
        found = public.read(key_info(f"{NIST}.3.{arc}", inner))
        assert (found.raw, names(found), found.prehash) == (key, [name], prehash)


def test_ecdsa_as_the_cryptography_package_saves_it():
    encoding, public_form = serialization.Encoding, serialization.PublicFormat
    for scalar in range(1, 9):
        theirs, raw = p256.private_key(scalar).public_key(), p256.public_key(scalar)
        info = theirs.public_bytes(encoding.DER, public_form.SubjectPublicKeyInfo)
        compressed = theirs.public_bytes(encoding.X962, public_form.CompressedPoint)
        assert der.write_key(der.EC, raw) == info
        assert {public.read(form).raw for form in (raw, raw[1:], info, compressed)} == {raw}
    for signed in (p256.sign(1, b""), p256.pair(1, 2**255), p256.pair(2**200, 127)):
        assert signature.read(p256.der(signed), public.read(raw)).raw == signed


@pytest.mark.parametrize(
    "encoded",
    ["300702020001020102", "308106020101020102", "30060201ff020102", "300602010102010200"],
    ids=["padded integer", "long length", "negative", "trailing byte"],
)
def test_only_strict_der_is_an_ecdsa_signature(encoded):
    with pytest.raises(Malformed):
        signature.read(bytes.fromhex(encoded), public.read(p256.public_key(1)))


def test_every_standard_set_goes_out_and_comes_back():
    for scheme in standard_schemes():
        if scheme.family == "lms":
            codes = (
                scheme.type_code + scheme.heights[0] // 5 - 1,
                scheme.ots_type_code + scheme.widths[0].bit_length() - 1,
            )
            start = b"".join(number.to_bytes(4) for number in (1, *codes))
        else:
            start = scheme.type_code.to_bytes(4) if scheme.stateful else p256.public_key(1)
        raw = start.ljust(132, b"\xaa")[: scheme.public_key_bytes]
        assert public.read(der.write_key(der.oid_of(scheme), raw)).schemes == (scheme,)
        assert not scheme.stateful or scheme in public.read(raw).schemes


@pytest.mark.parametrize("name", TYPED)
def test_no_prefix_or_extension_reads_as_the_whole(name, sample):
    key, signed = sample(name)
    whole = public.read(key)
    info = der.write_key(der.oid_of(catalog.parse(name)), key)
    for data in (key, info):
        for wrong in [data[:cut] for cut in range(len(data))] + [data + b"\n", data + bytes(32)]:
            with pytest.raises(Malformed):
                public.read(wrong)
    cuts = {*range(60), *range(0, len(signed), 97), *range(len(signed) - 8, len(signed))}
    for wrong in [signed[:cut] for cut in cuts] + [signed + bytes(n) for n in (1, 4, 32, 1000)]:
        with pytest.raises(Malformed):
            signature.read(wrong, whole)


def test_private_keys_are_named_as_such(sample):
    theirs, rng = p256.private_key(5), random.Random(0)
    forms = serialization.PrivateFormat.PKCS8, serialization.PrivateFormat.TraditionalOpenSSL
    encodings = serialization.Encoding.PEM, serialization.Encoding.DER
    keys = [
        theirs.private_bytes(encoding, form, serialization.NoEncryption())
        for encoding, form in product(encodings, forms)
    ]
    keys.append(
        theirs.private_bytes(encodings[1], forms[0], serialization.BestAvailableEncryption(b"x"))
    )
    hash_sigs = bytes(8) + b"\x84\x64" + b"\xff" * 6 + rng.randbytes(48)
    xmss = sample(XMSS)[0]
    keys += [hash_sigs, hash_sigs + sample(LMS)[0], xmss + xmss[:4] + bytes(68) + xmss[4:]]
    keys.append(pyhsslms.HssPrivateKey(levels=1, lmots_type=b"\0\0\0\1").serialize())
    for key in keys:
        with pytest.raises(Private):
            public.read(key)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda key: "\ufeff \r\n", "empty"),
        (lambda key: "00\n" * 60_000, "longer than any"),
        (lambda key: "0000 00 01\n0002 00 01\n*\nffffffffffff0 00 01\n0004\n", "damaged hex"),
        (lambda key: key.hex()[:-1], "odd number of hex digits"),
        (lambda key: saved.wrapped(key.hex(), 40).replace("0", "O", 1), "line 1 is damaged hex"),
        (lambda key: "key\0\n" + saved.pem(key), "control characters"),
        (lambda key: saved.pem(key)[:-20], "lacks a BEGIN or END"),
        (lambda key: saved.pem(key) + saved.pem(key[::-1]), "2 PEM blocks"),
        (lambda key: saved.c_array(key) + saved.c_array(key[::-1]), "2 arrays"),
        (lambda key: saved.c_array(key).replace("0x00", "0x100"), "not bytes"),
        (lambda key: saved.pem(key_info("1.3.101.112", key[:32])), "Ed25519"),
        (lambda key: saved.pem(key_info(der.EC, key, oid("1.3.132.0.34"))), "not P-256"),
    ],
)
def test_doubt_is_refused_with_its_cause(damage, cause, sample):
    with pytest.raises(Malformed, match=cause):
        public.read(damage(sample(LMS)[0]).encode())


def test_a_chain_gives_its_first_key_and_says_so(sample):
    keys = [sample(name)[0] for name in (LMS, TYPED[1])]
    chain = "".join(saved.pem(saved.certificate(key_info(HSS, key)), "CERTIFICATE") for key in keys)
    found = public.read(chain.encode())
    assert found.raw == keys[0] and "first of a chain of 2" in found.form


def test_an_array_without_braces_or_leading_zeros(sample):
    key = sample(LMS)[0]
    assert public.read(", ".join(map(hex, key)).encode()).raw == key


def test_a_wolfboot_key_store(sample):
    key = sample(LMS)[0]
    header = b"".join(word.to_bytes(4, "little") for word in (0, 9, 2**32 - 1, len(key)))
    assert public.read(header + key).raw == key


def test_the_largest_signature_fits_in_the_longest_form():
    size = max(scheme.signature_bytes for scheme in standard_schemes())
    data = random.Random(0).randbytes(size)
    assert inside(ENCODINGS["UTF-16"](saved.c_array(data))) == data
