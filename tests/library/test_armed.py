"""SPHINCS-256 against its vectors, and XMSS^MT on ChaCha12 against the Python model."""

from functools import cache

import pytest

from hbsm4 import catalog, native
from hbsm4.catalog.families.xmss import on_chacha12
from hbsm4.native import Status, StatusError
from support import model, model_chacha12
from support.keys import fresh_key, seed_for
from support.vectors import cases, primitives

SPHINCS = catalog.parse("sphincs256")
XMSSMT = "xmssmt-chacha12-h20-d2"
MESSAGE = b"signed once for many tests"


def fields(case, *names):
    return [bytes.fromhex(case[name]) for name in names]


def in_pieces(data, size):
    return lambda: (data[at : at + size] for at in range(0, len(data), size))


@cache
def signed():
    signer, public_key, secret_key = fresh_key("sphincs256")
    return public_key, signer.sign(secret_key, MESSAGE)


def test_sphincs_keys_match_the_vectors():
    assert cases("keygen-sphincs256")
    for case in cases("keygen-sphincs256"):
        secret_key, public_key = fields(case, "sk", "pk")
        assert native.Signer(SPHINCS).keygen(secret_key) == (public_key, secret_key)


def test_streamed_sphincs_signatures_match_the_vectors_in_order():
    assert cases("sign-sphincs256")
    for case in cases("sign-sphincs256"):
        secret_key, message, signature = fields(case, "sk", "msg", "sig")
        pieces = []
        native.Signer(SPHINCS).sign_stream(
            bytearray(secret_key), in_pieces(message, 7), pieces.append
        )
        assert b"".join(pieces) == signature, case["id"]


@pytest.mark.parametrize("size", [13, 50_000])
def test_every_sphincs_verdict(size):
    assert {case["valid"] for case in cases("verify-sphincs256")} == {True, False}
    for case in cases("verify-sphincs256"):
        public_key, *streams = fields(case, "pk", "msg", "sig")
        status = native.verify(SPHINCS, public_key, *(in_pieces(data, size) for data in streams))
        assert status == (Status.OK if case["valid"] else Status.INVALID), case["id"]


def test_a_changed_cut_or_extended_sphincs_signature_is_refused():
    public_key, signature = signed()
    index_bits, other_bits = range(8 * 32, 8 * 40), range(0, 8 * len(signature), 1021)
    number = int.from_bytes(signature, "little")
    wrong = [(number ^ 1 << bit).to_bytes(41000, "little") for bit in (*index_bits, *other_bits)]
    wrong += [signature[:length] for length in (*range(0, 41000, 509), 40999)]
    assert native.verify(SPHINCS, public_key, MESSAGE, signature) == Status.OK
    for bad in [*wrong, signature + b"\0"]:
        assert native.verify(SPHINCS, public_key, MESSAGE, bad) == Status.INVALID
    for key in (public_key[:-1], public_key + b"\0"):
        assert native.verify(SPHINCS, key, MESSAGE, signature) == Status.BAD_KEY


def test_a_message_that_changes_between_passes_releases_nothing():
    signer, _, secret_key = fresh_key("sphincs256")
    passes, written = iter([b"one", b"two"]), []
    with pytest.raises(StatusError) as caught:
        signer.sign_stream(secret_key, lambda: [next(passes)], written.append)
    assert (caught.value.status, written) == (Status.MESSAGE_CHANGED, [])


def test_a_sphincs_signature_that_does_not_verify_is_withheld():
    signer, _, secret_key = fresh_key("sphincs256")
    passes = iter([b"one", b"one", b"the check reads another"])
    with pytest.raises(StatusError) as caught:
        signer.sign(secret_key, lambda: [next(passes)])
    assert caught.value.status == Status.CHECK_FAILED


@pytest.mark.parametrize("good_writes", [0, 5, 70, 200])
def test_a_failed_sink_ends_sphincs_signing(good_writes):
    signer, _, secret_key = fresh_key("sphincs256")
    written = []

    def write(piece):
        written.append(piece)
        if len(written) > good_writes:
            raise OSError("the line is down")

    with pytest.raises(OSError, match="line is down"):
        signer.sign_stream(secret_key, MESSAGE, write)
    assert signed()[1].startswith(b"".join(written))


def test_the_models_primitives():
    words_of, bytes_of = model_chacha12.words_of, model_chacha12.bytes_of
    for before, after in primitives("chacha12-permutation"):
        assert bytes_of(model_chacha12.chacha12(words_of([before]))) == [after]
    for data, stream in primitives("chacha12-stream"):
        (block,) = bytes_of(model_chacha12.prf(data[:32], words_of([bytes(8) + data[32:]])))
        assert block[: len(stream)] == stream[:32]
    for data, expected in primitives("sphincs256-h"):
        blocks = words_of([data[:32]]), words_of([data[32:]])
        assert bytes_of(model_chacha12.digest(blocks)) == [expected]
    for data, expected in primitives("blake-256"):
        assert model_chacha12.blake256(data) == expected


def test_lower_trees_sign_as_the_model_does_across_a_change_of_tree():
    scheme = on_chacha12(14)
    signer, plain = (
        native.Signer(scheme, store=native.IN_KEY, check=False),
        model.key(scheme, seed_for(scheme)),
    )
    public_key, secret_key = signer.keygen(seed_for(scheme))
    assert public_key == plain.public_key()
    for index in range(128 + 3):
        signature = signer.sign(secret_key, b"%d" % index)
        if index % 11 == 0 or index >= 127:
            assert signature == plain.sign(index, b"%d" % index), index


def test_bds_gives_valid_paths_through_a_whole_tree_and_into_the_next():
    """Each signature is verified before its release."""
    signer, _, secret_key = fresh_key(XMSSMT)
    indices = [int.from_bytes(signer.sign(secret_key, b"")[:3]) for _ in range(1024 + 70)]
    assert indices == list(range(1024 + 70))


@pytest.mark.parametrize(
    ("height", "first"), [(6, 61), (7, 128 + 87), (8, 3 * 256 + 205), (9, 2**18 - 45)]
)
def test_bds_goes_on_from_a_state_rebuilt_anywhere(height, first):
    """Each run crosses into another tree, or reaches the key's last index."""
    scheme = on_chacha12(2 * height)
    signer = native.Signer(scheme, store=native.IN_KEY)
    _, secret_key = signer.keygen(seed_for(scheme))
    secret_key[signer.core_bytes :] = bytes(len(secret_key) - signer.core_bytes)
    end = min(first + 90, scheme.signatures)
    signer.narrow(secret_key, first, end)
    width = -(-2 * height // 8)
    for index in range(first, end):
        assert int.from_bytes(signer.sign(secret_key, b"")[:width]) == index
    assert signer.unused(secret_key) == (end, end)


def test_the_index_is_stored_before_an_xmssmt_signature_leaves():
    events = []

    class Store:
        def load(self):
            return 0

        def commit(self, first_unused):
            events.append(first_unused)

    signer, _, secret_key = fresh_key(XMSSMT, store=Store())
    signer.sign_stream(secret_key, b"", events.append)
    assert events[0] == 1
    assert len(b"".join(events[1:])) == signer.scheme.signature_bytes


def test_a_sparse_xmssmt_key_signs_as_often_as_it_promises():
    scheme = catalog.parse(XMSSMT)
    samples = native.samples(scheme, [MESSAGE] * 70)
    for signature in samples.signatures:
        assert native.verify(scheme, samples.public_key, MESSAGE, signature) == Status.OK
