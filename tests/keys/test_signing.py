"""`hbsm4 keygen`, `sign` and `split` in ordinary use."""

import base64
import io
import os
import shutil
import stat
from pathlib import Path

import pyhsslms
import pytest
import slhdsa
from cryptography.hazmat.primitives import serialization

from hbsm4 import catalog, native
from hbsm4.cli._terminal import Terminal
from hbsm4.keys import cache, ledger, prehash, private
from hbsm4.keys.key import Key, Reporter
from hbsm4.keys.nodes import Nodes
from hbsm4.native.callbacks import Node
from support import p256, saved
from support.keys import index_of, seed_for

pytestmark = pytest.mark.once

SMALL, TALL = "lms-sha256-h5-w2", "lms-sha256_192-h10-w2"
FIXTURES = Path(__file__).with_name("format1")


def key_in(path):
    return Key(private.decode(Path(path).read_bytes()))


def sign(hbsm4, path="k.prv", public="k.pub"):
    """The index of a new signature, which must verify."""
    scheme = key_in(path).scheme
    Path("m.sig").unlink(missing_ok=True)
    assert hbsm4("sign", path, "m").code == 0
    assert hbsm4("verify", public, "m", "--scheme", scheme.name).code == 0
    return index_of(scheme, Path("m.sig").read_bytes())


@pytest.mark.parametrize(
    ("name", "der_prefix"),
    [
        (SMALL, "304e300d060b2a864886f70d0109100311033d00"),
        ("hss-shake256_192-h5-w1-h5-w2", "3046300d060b2a864886f70d0109100311033500"),
        ("xmssmt-sha256-h20-d4", "3053300a06082b06010505070623034500"),
        ("slh-dsa-sha2-128f", "3030300b0609608648016503040315032100"),
        ("ecdsa-p256", "3059301306072a8648ce3d020106082a8648ce3d030107034200"),
    ],
)
def test_from_keygen_to_verify(name, der_prefix, hbsm4):
    assert hbsm4("keygen", name, "k", "--pem").code == 0
    assert stat.S_IMODE(Path("k.prv").stat().st_mode) == 0o600
    body = "".join(Path("k.pem").read_text().splitlines()[1:-1])
    assert base64.b64decode(body) == bytes.fromhex(der_prefix) + Path("k.pub").read_bytes()
    assert hbsm4("sign", "k.prv", "m", "-o", "other")[::2] == (0, "")
    assert hbsm4("verify", "k.pem", "m", "other").out.startswith(f"valid: {name}")
    assert not list(Path().glob(".*"))


def test_other_tools_accept_the_files(hbsm4):
    hbsm4("keygen", "hss-sha256-h5-w2-h5-w2", "k")
    hbsm4("sign", "k.prv", "m")
    assert pyhsslms.HssLmsPublicKey("k").verifyFile("m")
    hbsm4("keygen", "ecdsa-p256", "e", "--pem")
    hbsm4("sign", "e.prv", "m", "--force")
    theirs = serialization.load_pem_public_key(Path("e.pem").read_bytes())
    theirs.verify(p256.der(Path("m.sig").read_bytes()), Path("m").read_bytes(), p256.SHA256)


def test_context_and_prehash(hbsm4, refused):
    hbsm4("keygen", "slh-dsa-sha2-128f", "k", "--pem")
    flags = "--context", "00ff", "--prehash", "sha3-256"
    assert hbsm4("sign", "k.prv", "m", *flags).code == 0
    raw = "verify", "k.pub", "m", "--scheme", "slh-dsa-sha2-128f"
    assert [hbsm4(*raw, *flags[:n]).code for n in (4, 2, 0)] == [0, 1, 1]
    assert "for pure signatures" in refused("verify", "k.pem", "m", *flags)


@pytest.mark.parametrize(
    ("name", "weak", "strong"),
    [
        ("slh-dsa-sha2-192f", "sha256 sha3-256 shake128", "sha384"),
        ("slh-dsa-sha2-256f", "sha256 sha384 sha3-256 sha3-384 shake128", "shake256"),
    ],
)
def test_a_weak_prehash_is_refused(name, weak, strong, hbsm4, refused):
    hbsm4("keygen", name, "k")
    for each in weak.split():
        assert f"{each} is weaker than {name}" in refused("sign", "k.prv", "m", "--prehash", each)
    assert not Path("m.sig").exists()
    assert hbsm4("sign", "k.prv", "m", "--prehash", strong).code == 0

    parameters = getattr(slhdsa, name.removeprefix("slh-dsa-").replace("-", "_"))
    theirs = slhdsa.SecretKey.from_digest(bytes(key_in("k.prv").secret_key()), parameters)
    made = theirs.sign_hash(
        Path("m").read_bytes(),
        prehash=lambda m: prehash.oid("sha256") + prehash.digest("sha256", [m]),
    )
    Path("m.sig").write_bytes(made)
    code, _, err = hbsm4("verify", "k.pub", "m", "--scheme", name, "--prehash", "sha256")
    assert code == 0 and "warning: the pre-hash sha256 is weaker" in err


@pytest.mark.parametrize(
    ("name", "arc", "hash_name"),
    [("slh-dsa-sha2-128f", 36, "sha256"), ("slh-dsa-shake-192f", 44, "shake256")],
)
def test_a_key_for_prehashed_signatures(name, arc, hash_name, hbsm4, refused):
    assert f"--prehash {hash_name}" in hbsm4("keygen", name, "k", "--prehash").out
    body = "".join(Path("k.pem").read_text().splitlines()[1:-1])
    oid = f"2.16.840.1.101.3.4.3.{arc}"
    assert base64.b64decode(body) == saved.key_info(oid, Path("k.pub").read_bytes())
    assert f"made for the pre-hash {hash_name}" in refused(
        "sign", "k.prv", "m", "--prehash", "sha3-512"
    )
    assert f"pre-hash {hash_name}" in hbsm4("sign", "k.prv", "m").out
    assert hbsm4("verify", "k.pem", "m").code == 0
    raw = "verify", "k.pub", "m", "--scheme", name
    assert [hbsm4(*raw).code, hbsm4(*raw, "--prehash", hash_name).code] == [1, 0]
    assert hash_name in hbsm4("info", "k.prv").out
    assert "for SLH-DSA" in refused("keygen", SMALL, "other", "--prehash")


def test_a_key_gives_each_index_once_then_stops(hbsm4, refused):
    hbsm4("keygen", SMALL, "k")
    for index in range(32):
        assert f"signatures left: {32 - index}\n" in hbsm4("info", "k.prv").out
        Path("m").write_text(f"version {index}")
        outcome = hbsm4("sign", "k.prv", "m")
        assert ("warning" in outcome.err) == (31 - index <= 8)
        assert hbsm4("verify", "k.pub", "m").out.endswith(f"index {index}\n")
    spent, last = Path("k.prv").read_bytes(), Path("m.sig").read_bytes()
    assert "already valid" in hbsm4("sign", "k.prv", "m").out
    Path("m").write_text("one too many")
    assert "no signatures left" in refused("sign", "k.prv", "m")
    assert (Path("k.prv").read_bytes(), Path("m.sig").read_bytes()) == (spent, last)
    assert "signatures left: 0\n" in hbsm4("info", "k.prv").out


def test_research_sets_need_the_flag(hbsm4, refused):
    name = "xmssmt-gimli-h4-d2"
    assert "--research" in refused("keygen", name, "k")
    assert "--pem" in refused("keygen", name, "k", "--research", "--pem")
    assert "research" in hbsm4("keygen", name, "k", "--research").out
    assert sign(hbsm4) == 0


@pytest.mark.parametrize("taken", ["k.prv", "k.pub", "k.pem"])
def test_keygen_overwrites_nothing(taken, hbsm4, refused, monkeypatch):
    Path(taken).symlink_to("nowhere")
    assert taken in refused("keygen", SMALL, "k", "--pem")
    Path(taken).unlink()
    monkeypatch.setattr(Nodes, "compute", lambda *_: Path(taken).write_text("came meanwhile"))
    assert taken in refused("keygen", SMALL, "k", "--pem")
    assert Path(taken).read_text() == "came meanwhile" and {*Path().iterdir()} == {
        Path(taken),
        Path("m"),
    }


@pytest.mark.parametrize(
    "words",
    [
        "k.prv missing",
        "k.prv .",
        "k.prv m -o k.prv",
        "k.prv m -o alias",
        "k.prv m -o k.pub",
        "k.prv m -o k.pem",
        "k.prv m -o alias --force",
        "k.prv m -o k.prv.cache --force",
        "k.prv m -o m --force",
        "k.prv m -o into-ledger --force",
        "k.prv m -o /dev/stdout --force",
        "k.prv - -o m --force",
        "k.prv /dev/null -o m.sig",
        "k.prv m -o loop",
        "k.prv m -o m",
        "k.prv m -o pipe",
        "k.prv m -o nowhere/m.sig",
        "k.prv m --context 00",
        "k.prv -",
        "k.pub m",
        "pipe m",
        "m k.prv",
    ],
)
def test_a_bad_call_spends_and_changes_nothing(words, hbsm4, refused, monkeypatch):
    hbsm4("keygen", SMALL, "k", "--pem")
    os.link("k.prv", "alias")
    Path("into-ledger").symlink_to(ledger.path_for(Path("k.pub").read_bytes()))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    os.mkfifo("pipe")
    Path("loop").symlink_to("loop")
    with Path("m").open() as standard_input:
        monkeypatch.setattr("sys.stdin", standard_input)
        refused("sign", *words.split())
    assert {path: path.read_bytes() for path in Path().iterdir() if path.is_file()} == before


def test_slips_are_told_their_cure(hbsm4, refused, monkeypatch):
    assert "there is no folder keys; create it" in refused("keygen", SMALL, "keys/k")
    hbsm4("keygen", SMALL, "k")
    assert "did you mean k.prv?" in refused("sign", "k", "m")
    assert "name the signature" in refused("verify", "k.pub", "m")
    assert "may be deleted" in hbsm4("info", "k.prv.cache").out
    assert "16 signatures, indices 16 to 31" in hbsm4("split", "k.prv", "spare", "-n", "2^4").out
    monkeypatch.setattr("sys.stdin", None)
    assert "standard input is closed" in refused("sign", "k.prv", "-", "-o", "m.sig")


def test_signing_from_a_pipe(hbsm4, monkeypatch):
    hbsm4("keygen", SMALL, "k")
    reading, writing = os.pipe()
    os.write(writing, Path("m").read_bytes())
    os.close(writing)
    with os.fdopen(reading) as pipe:
        monkeypatch.setattr("sys.stdin", pipe)
        assert hbsm4("sign", "k.prv", "-", "-o", "m.sig").code == 0
    assert hbsm4("verify", "k.pub", "m").code == 0


@pytest.mark.parametrize("name", ["-", "/dev/fd/{}"])
def test_a_failed_pipe_is_not_signed(name, hbsm4, refused, monkeypatch):
    hbsm4("keygen", SMALL, "k")
    reading, writing = os.pipe()
    os.close(writing)
    with os.fdopen(reading) as pipe:
        monkeypatch.setattr("sys.stdin", pipe)
        assert "empty" in refused("sign", "k.prv", name.format(reading), "-o", "m.sig")
    Path("m").write_bytes(b"")
    assert sign(hbsm4) == 0


@pytest.mark.parametrize("name", [SMALL, "ecdsa-p256"])
def test_sign_replaces_only_its_own_signatures(name, hbsm4, refused):
    hbsm4("keygen", name, "k")
    hbsm4("keygen", name, "other")
    out = Path("m.sig")
    out.touch()  # as mktemp leaves it
    assert hbsm4("sign", "k.prv", "m").code == 0
    first, key = out.read_bytes(), Path("k.prv").read_bytes()
    for flags in ([], ["--force"]):
        assert "already valid" in hbsm4("sign", "k.prv", "m", *flags).out
    assert "--force" in refused("sign", "other.prv", "m")
    assert (out.read_bytes(), Path("k.prv").read_bytes()) == (first, key)

    Path("m").write_text("the next version")
    assert hbsm4("sign", "k.prv", "m").code == hbsm4("verify", "k.pub", "m").code == 0
    for foreign in (b"notes", first + b"\n", first[:-1] + bytes([first[-1] ^ 1])):
        out.write_bytes(foreign)
        assert "--force" in refused("sign", "k.prv", "m") and out.read_bytes() == foreign
    assert hbsm4("sign", "other.prv", "m", "--force").code == 0
    assert hbsm4("verify", "other.pub", "m").code == 0


def test_a_file_that_appears_during_signing_is_kept(hbsm4, refused, monkeypatch):
    hbsm4("keygen", SMALL, "k")
    monkeypatch.setattr(ledger.Entry, "record", lambda *_: Path("m.sig").write_text("mine"))
    assert "--force" in refused("sign", "k.prv", "m") and Path("m.sig").read_text() == "mine"


def test_a_key_advances_under_all_its_names(hbsm4):
    hbsm4("keygen", SMALL, "k")
    Path("elsewhere").mkdir()
    os.link("k.prv", "elsewhere/hard.prv")
    Path("soft.prv").symlink_to("elsewhere/hard.prv")
    names = ["k.prv", "soft.prv", "elsewhere/hard.prv"] * 2
    assert [sign(hbsm4, name) for name in names] == list(range(6))
    assert Path("soft.prv").is_symlink()


def test_split(hbsm4, refused):
    hbsm4("keygen", "hss-sha256-h5-w2-h5-w2", "k")
    assert sign(hbsm4) == 0
    link = Path("m.sig").read_bytes()[:4000]
    assert hbsm4("split", "k.prv", "spare.prv", "--count", 1020).code == 0
    assert (key_in("k.prv").unused, key_in("spare.prv").unused) == (range(1, 4), range(4, 1024))
    assert stat.S_IMODE(Path("spare.prv").stat().st_mode) == 0o600
    assert sign(hbsm4, "spare.prv") == 4
    assert Path("m.sig").read_bytes().startswith(link), "the upper key signed something new"
    for words in ("spare.prv", "k.prv", "new -n 0", "new -n 4", "nowhere/new", "long" * 65):
        refused("split", "k.prv", *words.split())
    assert [sign(hbsm4) for _ in range(3)] == [1, 2, 3]
    refused("sign", "k.prv", "m", "-o", "more.sig")
    hbsm4("keygen", "ecdsa-p256", "e")
    assert "no state" in refused("split", "e.prv", "new")


def test_indices_beyond_32_and_63_bits(hbsm4):
    hbsm4("keygen", "hss-sha256_192" + "-h10-w1" * 6 + "-h5-w1", "k")
    hbsm4("split", "k.prv", "top", "-n", 1)
    assert sign(hbsm4, "top.prv") == 2**64 - 2
    assert key_in("top.prv").left == 0


@pytest.mark.parametrize("name", [TALL, "xmssmt-sha256_192-h14-d2"])
def test_nodes_from_all_cores_are_the_librarys_own(name):
    scheme = catalog.parse(name)
    nodes = Nodes(scheme, seed_for(scheme))
    nodes.compute(0, Reporter().progress, jobs=3)
    root = Node(0, len(scheme.heights) - 1, scheme.heights[-1], 0)
    assert nodes.find(root) == native.Signer(scheme).node(nodes.seed, root)


def test_the_cache_spares_the_tree_and_is_safe_to_lose(hbsm4, monkeypatch):
    hbsm4("keygen", TALL, "k")
    hbsm4("keygen", TALL, "stranger")
    computed, node = [], native.Signer.node
    monkeypatch.setattr(native.Signer, "node", lambda *a: computed.append(a) or node(*a))
    path = Path("k.prv.cache")
    fresh = path.read_bytes()
    hbsm4("split", "k.prv", "spare")
    assert [sign(hbsm4), sign(hbsm4, "spare.prv"), sign(hbsm4)] == [0, 512, 1]
    path.write_bytes(fresh)
    assert sign(hbsm4) == 2 and not computed

    flipped = [fresh[:at] + bytes([fresh[at] ^ 1]) + fresh[at + 1 :] for at in (12, 900, -40)]
    wrong = [b"", fresh[:-1], Path("stranger.prv.cache").read_bytes(), *flipped]
    for index, content in enumerate(wrong, 3):
        path.write_bytes(content)
        computed.clear()
        assert sign(hbsm4) == index and len(computed) == 32
    path.unlink()
    path.write_text("the user's own")
    assert "cache was not saved" in hbsm4("sign", "k.prv", "m", "-o", "last").err
    assert hbsm4("verify", "k.pub", "m", "last").code == 0 and path.read_text() == "the user's own"


def test_another_build_of_the_library_takes_only_the_rows(hbsm4, monkeypatch):
    hbsm4("keygen", TALL, "k")
    ours = cache.load(Path("k.prv.cache"), key_in("k.prv").nodes())
    monkeypatch.setattr(cache, "_library", lambda: bytes(32))
    other = cache.load(Path("k.prv.cache"), key_in("k.prv").nodes())
    assert ours.state and ours.rows and (other.state, other.rows) == (b"", ours.rows)


def test_the_cache_never_replaces_a_key(hbsm4):
    hbsm4("keygen", SMALL, "k")
    hbsm4("keygen", SMALL, "other")
    Path("other.prv").replace(cache.path_for(Path("k.prv")))
    assert sign(hbsm4) == 0 and key_in("k.prv.cache").left == 32


@pytest.mark.parametrize("terminal", [False, True])
def test_progress_has_an_estimate(terminal, monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr("sys.stderr", screen)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("hbsm4.cli._terminal.FIRST_LINE_SECONDS", 0)
    with Terminal().progress(4 << 22) as advance:
        advance(1 << 22)
    assert "25%" in screen.getvalue() and ("-:--:--" if terminal else "to go") in screen.getvalue()


@pytest.mark.parametrize("name", ["hss", "xmssmt", "slh-dsa", "ecdsa"])
def test_keys_of_format_1_still_sign(name, hbsm4):
    shutil.copy(FIXTURES / f"{name}.prv", "k.prv")
    Path("k.prv").chmod(0o600)
    key = key_in("k.prv")
    if key.scheme.stateful:
        assert hbsm4("adopt", "k.prv", "--after", FIXTURES / f"{name}.sig").code == 0
    assert hbsm4("sign", "k.prv", "m").code == 0
    out = hbsm4("verify", FIXTURES / f"{name}.pem", "m").out
    assert out == f"valid: {key.scheme.name}{', index 33' if key.scheme.stateful else ''}\n"
    if key.scheme.stateful:  # the upper levels must sign what they signed then
        before = (FIXTURES / f"{name}.sig").read_bytes()
        upper = slice(0, 4000) if name == "hss" else slice(-2000, None)
        assert Path("m.sig").read_bytes()[upper] == before[upper]
