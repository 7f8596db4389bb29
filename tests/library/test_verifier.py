"""What a verifier must refuse, and the ways in which it may be fed."""

import ctypes
import random
from functools import cache
from itertools import permutations

import pytest

from hbsm4 import catalog, native
from hbsm4.native import Status, library
from support.keys import fresh_key

pytestmark = pytest.mark.once

MESSAGE = b"a message of more than one word"
ONE_OF_EACH = [
    "lms-sha256-h5-w2",
    "hss-shake256_192-h5-w2-h5-w1-h5-w2",
    "xmss-sha256-h10",
    "xmssmt-shake128-h20-d2",
    "slh-dsa-sha2-128f",
    "slh-dsa-shake-128f",
]


@cache
def signed(name):
    scheme = catalog.parse(name)
    made = native.samples(scheme, [MESSAGE])
    assert native.verify(scheme, made.public_key, MESSAGE, made.signatures[0]) == Status.OK
    return scheme, made.public_key, made.signatures[0]


def in_pieces(data, sizes):
    def pieces():
        at = 0
        while at < len(data):
            size = sizes()
            yield data[at : at + size]
            at += size

    return pieces


@pytest.mark.parametrize("name", ONE_OF_EACH)
@pytest.mark.parametrize("largest", [1, 7, 33, 5000])
def test_pieces_of_any_size(name, largest):
    scheme, key, signature = signed(name)
    chance = random.Random(largest)

    def cut(data):
        return in_pieces(data, lambda: chance.randint(0, largest))

    assert native.verify(scheme, key, cut(MESSAGE), cut(signature)) == Status.OK
    assert native.verify(scheme, key, cut(MESSAGE + b"!"), cut(signature)) == Status.INVALID
    assert native.verify(scheme, key, cut(MESSAGE), cut(signature + b"!")) == Status.INVALID


@pytest.mark.parametrize("name", ["lms-sha256-h10-w1", "xmss-sha256-h9-simple"])
def test_messages_of_every_length_whole_and_in_pieces(name):
    signer, key, secret_key = fresh_key(name, check=False)
    chance = random.Random(1)
    for length in [*range(301), 2**20]:
        message = chance.randbytes(length)
        pieces = in_pieces(message, lambda length=length: chance.randint(1, 9 + length // 20))
        signature = signer.sign(secret_key[:], pieces)
        assert signature == signer.sign(secret_key, message)
        assert native.verify(signer.scheme, key, pieces, signature) == Status.OK


@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_appended_bytes_are_refused(name):
    scheme, key, signature = signed(name)
    for extra in (1, 32, 1000):
        assert native.verify(scheme, key, MESSAGE, signature + bytes(extra)) == Status.INVALID
        assert native.verify(scheme, key + bytes(extra), MESSAGE, signature) == Status.BAD_KEY


@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_a_changed_bit_anywhere_is_refused(name):
    scheme, key, signature = signed(name)
    whole, chance = key + signature, random.Random(2)
    for at in [*range(len(key) + 48), *chance.sample(range(len(whole)), 100), len(whole) - 1]:
        changed = bytearray(whole)
        changed[at] ^= 1 << chance.randrange(8)
        parts = bytes(changed[: len(key)]), MESSAGE, bytes(changed[len(key) :])
        assert native.verify(scheme, *parts) != Status.OK, at


def test_no_set_accepts_another_sets_key_and_signature():
    lookalikes = ["lms-sha256-h5-w4", "lms-shake256-h5-w2", "lms-gimli-h5-w2", "lms-sha256-h10-w2"]
    lookalikes += ["xmssmt-sha256-h20-d2", "xmss-shake256-h10", "xmss-sha256-h10-simple"]
    lookalikes += ["xmss-sha256-h10-simplepre", "hss-shake256_192-h5-w2-h5-w2-h5-w1"]
    for ours, theirs in permutations(map(signed, ONE_OF_EACH + lookalikes), 2):
        assert native.verify(ours[0], theirs[1], MESSAGE, theirs[2]) != Status.OK


def test_every_other_type_code_is_refused():
    scheme, key, signature = signed("hss-sha256-h5-w2-h5-w2")
    level = (len(signature) - 4 - 56) // 2
    fields = [0, 4, 8] + [len(key) + at for at in (0, 4 + level, 8 + level)]
    for start in (len(key) + 4, len(key) + 4 + level + 56):
        fields += [start + 4, start + level - 5 * 32 - 4]
    xmss = signed("xmss-sha256-h10")
    for (set_, pk, sig), offsets in (((scheme, key, signature), fields), (xmss, [0])):
        for at in offsets:
            whole = pk + sig
            assert 0 < int.from_bytes(whole[at : at + 4]) <= 5, "not a type code"
            for code in [*range(0x39), 0xFFFFFFFF]:
                changed = whole[:at] + code.to_bytes(4) + whole[at + 4 :]
                status = native.verify(set_, changed[: len(pk)], MESSAGE, changed[len(pk) :])
                assert (status == Status.OK) == (changed == whole)


def test_a_list_of_allowed_sets_admits_those_and_no_others():
    """XMSS and XMSS^MT give the OID 1 to different sets."""
    allowed = ["xmss-sha256-h10", "lms-sha256-h5-w2", "xmssmt-sha256-h20-d2"]
    sets = [ctypes.addressof(library.c_set(catalog.parse(name))) for name in allowed]

    def verdict(name):
        _, key, signature = signed(name)
        parts = (key, len(key), MESSAGE, len(MESSAGE), signature, len(signature))
        return library.load().hbs_verify((ctypes.c_void_p * 3)(*sets), 3, *parts)

    assert [verdict(name) for name in allowed] == [Status.OK] * 3
    assert verdict("lms-sha256-h5-w4") == Status.BAD_KEY


def test_only_slhdsa_takes_a_context_and_of_255_bytes_at_most():
    for name, context in (("lms-sha256-h5-w2", b"x"), ("slh-dsa-sha2-128f", bytes(256))):
        scheme, key, signature = signed(name)
        assert native.verify(scheme, key, MESSAGE, signature, context) == Status.BAD_ARGUMENT


@pytest.mark.parametrize(
    "misreading",
    [
        *("bool(v)", "not v", "v and 1", "all([v])", "list(filter(None, [v]))"),
        *("v == True", "v != False", "True == v", "v in (True,)"),
        *("v == 1", "v == False", "v == 1.0", "False != v", "1 == v"),
    ],
)
def test_a_verdict_is_neither_a_truth_value_nor_a_number(misreading):
    scheme, key, signature = signed("lms-sha256-h5-w2")
    for message in (MESSAGE, b"forged"):
        with pytest.raises(TypeError, match=r"compare it with Status\.OK"):
            eval(misreading, {"v": native.verify(scheme, key, message, signature)})


def test_only_a_valid_signature_is_0():
    assert [status for status in Status if status == 0] == [Status.OK]


def test_a_forgery_never_exits_with_success():
    """sys.exit takes None or an int as the code, and gives 1 for anything else."""
    assert not any(isinstance(status, int) for status in Status)
    assert [status for status in Status if int(status) % 256 == 0] == [Status.OK]
