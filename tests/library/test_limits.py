"""A set that needs more than hbs/limits.h gives is refused, and one that just fits is not."""

import ctypes as c
import hashlib
from functools import cache

import pytest

from hbsm4 import catalog, native
from hbsm4.catalog.header import symbols
from hbsm4.native import Status, library, types
from hbsm4.native.callbacks import Node
from hbsm4.native.types import Hash, HashInit, HashTransfer
from hbsm4.toolchain import hostcc
from support.host_hashes import Fused
from support.keys import fresh_key, seed_for

pytestmark = pytest.mark.once

TIGHT = {"N": 32, "HEIGHT": 6, "SEED_BYTES": 72, "HASH_BYTES": 208}
BUILDS = {
    "named only": {"HBS_NAMED_SETS_ONLY": 1},
    "tight": {f"HBS_MAX_{name}": value for name, value in TIGHT.items()}
    | {"HBS_MAX_PREFIX_BYTES": 104, "HBS_MAX_PREPARED_BYTES": 23},  # 23 is room for two words
    "one set": {"HBS_MAX_N": 32, "HBS_MAX_HEIGHT": 5, "HBS_MAX_HASH_BYTES": 111, "HBS_ONLY_W": 2},
    "small state": {"HBS_MAX_N": 32, "HBS_MAX_HASH_BYTES": 8},
}
FOLDERS = {"tight": ("core", "lms", "xmss", "slhdsa")}
MESSAGE = b"a message"
OK, REFUSED = Status.OK.value, Status.BAD_ARGUMENT.value


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The hashes depend on no maximum, and come from the usual host build."""
    folder = tmp_path_factory.mktemp("limits")

    @cache
    def build(name):
        sources = [
            file
            for file in library.sources()
            if file.relative_to(library.COMMON).parts[0] in FOLDERS.get(name, ("core", "lms"))
        ]
        flags = [f"-D{limit}={value}" for limit, value in BUILDS[name].items()]
        arguments = [*flags, *library.INCLUDES, *sources, library.load()._name]
        hostcc.build_library(folder / f"{name}.so", list(map(str, arguments)))
        return c.CDLL(str(folder / f"{name}.so"))

    return build


def statuses(code, name, prepared_bytes=None, state_bytes=None, named=False):
    """Of verification, key generation from a seed, and signing."""

    def address(symbol):
        return c.addressof(c.c_char.in_dll(code, symbol))

    def copy_of(kind, symbol):
        return kind.from_buffer_copy(kind.in_dll(code, symbol))

    scheme = catalog.parse(name)
    pointers = {member: address(symbol) for member, symbol in symbols(scheme).items()}
    if prepared_bytes is not None:
        fused = copy_of(Fused, "hbs_fused_lms_sha256")
        fused.prepared_bytes, pointers["fused"] = prepared_bytes, c.addressof(fused)
    if state_bytes is not None:
        hash_ = copy_of(Hash, f"hbs_{scheme.binding.hash}")
        hash_.state_bytes, pointers["hash"] = state_bytes, c.addressof(hash_)
    set_ = c.pointer(types.Set(**pointers, **scheme.set_members))
    set_.contents.named = c.addressof(set_.contents) if named else None
    in_key = c.pointer(types.Store.in_dll(code, "hbs_store_in_key_marker"))
    signer = c.byref(types.Signer(set_, address(f"hbs_{scheme.binding.signing}"), store=in_key))

    made = native.samples(scheme, [MESSAGE])
    given = [(data, c.c_size_t(len(data))) for data in (made.public_key, MESSAGE, *made.signatures)]
    public_key, secret_key, signature = (
        c.create_string_buffer(size)
        for size in (scheme.public_key_bytes, scheme.secret_key_bytes, scheme.signature_bytes)
    )
    message = c.byref(types.Source(MESSAGE, len(MESSAGE)))
    return (
        code.hbs_verify(c.byref(set_), c.c_size_t(1), *(part for pair in given for part in pair)),
        code.hbs_keygen_from_seed(signer, public_key, secret_key, seed_for(scheme)),
        code.hbs_sign(signer, secret_key, None, message, signature),
    )


@pytest.mark.parametrize(
    ("build", "name", "needs", "status"),
    [
        ("tight", "lms-sha256-h5-w2", {"prepared_bytes": 16}, OK),
        ("tight", "lms-sha256-h5-w2", {"prepared_bytes": 17}, REFUSED),
        ("tight", "hss-sha256-h5-w2-h5-w1", {"prepared_bytes": 17}, REFUSED),
        ("tight", "xmss-sha256-h2", {"prepared_bytes": 17}, REFUSED),
        ("tight", "xmss-sha256-h2-simple", {"prepared_bytes": 17}, REFUSED),
        ("tight", "slh-dsa-sha2-128f", {"prepared_bytes": 17}, REFUSED),
        # The prefix: one state of the hash for XMSS, and of each SHA-2 for SLH-DSA.
        ("tight", "xmss-sha256-h2", {}, OK),
        ("tight", "xmss-sha256-h2-simple", {}, OK),
        ("tight", "slh-dsa-sha2-128f", {}, OK),
        ("tight", "xmss-shake256-h2", {}, REFUSED),
        ("tight", "xmss-shake256-h2-simple", {}, REFUSED),
        ("tight", "slh-dsa-sha2-192f", {}, REFUSED),
        ("tight", "lms-shake256-h5-w1", {}, OK),
        ("tight", "xmss-sha512-h2", {"state_bytes": 104}, REFUSED),  # n
        ("named only", "lms-sha256-h5-w2", {"named": True}, OK),
        ("named only", "lms-sha256-h5-w2", {"named": True, "state_bytes": 209}, REFUSED),
        ("named only", "lms-sha256-h5-w2", {}, REFUSED),
        ("one set", "lms-sha256-h5-w2", {}, OK),
        ("one set", "lms-sha256-h5-w2", {"state_bytes": 105}, REFUSED),  # 111 is 13 words
        ("one set", "lms-sha256-h5-w4", {}, REFUSED),
        ("one set", "lms-sha256-h10-w2", {}, REFUSED),
        ("one set", "lms-sha256_192-h5-w2", {}, REFUSED),
        ("one set", "hss-sha256-h5-w2-h5-w2", {}, REFUSED),
    ],
    ids=str,
)
def test_every_call(built, build, name, needs, status):
    assert statuses(built(build), name, **needs) == (status,) * 3


def test_the_height_limits_only_a_signer(built):
    assert statuses(built("tight"), "xmss-sha256-h7") == (OK, REFUSED, REFUSED)


def test_the_seed_limits_only_drawing_one(built):
    code = built("tight")
    for name, status in (("lms-sha256-h5-w2", OK), ("xmss-sha256-h2", REFUSED)):
        scheme = catalog.parse(name)
        signer = fresh_key(name, random=bytes)[0].struct
        signer.signing = c.addressof(c.c_char.in_dll(code, f"hbs_{scheme.binding.signing}"))
        sizes = (scheme.public_key_bytes, scheme.secret_key_bytes)
        assert code.hbs_keygen(c.byref(signer), *map(c.create_string_buffer, sizes)) == status


def sha256_behind_a_handle():
    """An hbs_hash whose state is one word, the number of a hashlib object."""
    running = []

    def word(state):
        return c.c_uint64.from_address(state)

    @HashInit
    def init(state):
        word(state).value = len(running)
        running.append(hashlib.sha256())

    @HashTransfer
    def absorb(state, data, length):
        running[word(state).value].update(c.string_at(data, length))

    @HashTransfer
    def finish(state, out, length):
        c.memmove(out, running[word(state).value].digest(), length)

    return Hash(init, absorb, finish, 8)


def test_a_lower_trees_seed_may_be_longer_than_the_hashs_state(built):
    code, scheme = built("small state"), catalog.parse("hss-sha256-h5-w2-h5-w2")
    hash_, seed, name = sha256_behind_a_handle(), seed_for(scheme), Node(3, 1, 0, 7)
    family = c.addressof(c.c_char.in_dll(code, "hbs_hss"))
    set_ = c.pointer(types.Set(family, hash=c.addressof(hash_), **scheme.set_members))
    signer = types.Signer(set_, c.addressof(c.c_char.in_dll(code, "hbs_lms_signing")))
    node = c.create_string_buffer(scheme.n)
    assert (
        code.hbs_node_from_seed(c.byref(signer), seed, c.byref(types.NodeName(*name)), node) == OK
    )
    assert node.raw == native.Signer(scheme).node(seed, name)
