"""Kills, rivals, power cuts, full disks and damage: no index is released twice, no key is lost."""

import errno
import itertools
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from hbsm4 import catalog, cli, native, paths
from hbsm4.keys import ledger, private
from hbsm4.keys.key import Key
from hbsm4.keys.nodes import Nodes
from hbsm4.keys.problems import Malformed
from hbsm4.toolchain import hostcc
from support.keys import index_of

SCHEME = catalog.parse("hss-sha256_192-h5-w2-h5-w2-h5-w2-h5-w2")
pytestmark = [
    pytest.mark.once,
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]


@pytest.fixture(autouse=True)
def key(hbsm4):
    assert hbsm4("keygen", SCHEME.name, "k").code == 0


def unused(name="k.prv"):
    return Key(private.decode(Path(name).read_bytes())).unused


def released():
    """The indices of the signature files, each of which must be whole, valid and spent."""
    public_key, message = Path("k.pub").read_bytes(), Path("m").read_bytes()
    signatures = [path.read_bytes() for path in Path().glob("*.sig")]
    for signature in signatures:
        assert native.verify(SCHEME, public_key, message, signature) == native.Status.OK
    indices = sorted(index_of(SCHEME, signature) for signature in signatures)
    assert len(set(indices)) == len(indices), "an index was used twice"
    assert not indices or indices[-1] < unused().start, "a used index counts as unused"
    with ledger.reading(public_key) as entry:
        assert all(map(entry.has, signatures)), "a signature is missing from the ledger"
    return indices


def sign(name, key="k.prv"):
    return cli.main(["sign", str(key), "m", "-o", f"{name}.sig"])


def forked(work):
    """A process that starts warm, as a new interpreter would not."""
    if pid := os.fork():
        return pid
    code = 99
    try:
        code = work()
    finally:
        os._exit(code)


def exit_code(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def test_200_signers_killed_at_random_moments():
    """Each child signs on and on, so the kill meets it at work on a machine of any speed."""
    rng = random.Random(0)
    for child in range(200):
        reading, writing = os.pipe()

        def work(child=child, writing=writing):
            for turn in itertools.count():
                started = time.monotonic()
                if sign(f"{child}-{turn}"):
                    return 1
                os.write(writing, f"{time.monotonic() - started:16.6f}".encode())

        pid = forked(work)
        os.close(writing)
        time.sleep(float(os.read(reading, 16)) * rng.random())
        os.kill(pid, signal.SIGKILL)
        assert exit_code(pid) == -signal.SIGKILL
        os.close(reading)
    assert sign("last") == 0
    indices = released()
    assert 200 < len(indices) <= indices[-1], "no kill came between reserving and releasing"


def test_16_signers_at_once():
    os.link("k.prv", "alias.prv")
    gate, opening = os.pipe()

    def work(child):
        os.read(gate, 1)
        name = ("k.prv", "alias.prv")[child % 2]
        return max(cli.main(["sign", name, "m", "-o", f"{child}-{turn}.sig"]) for turn in range(5))

    children = [forked(lambda child=child: work(child)) for child in range(16)]
    os.write(opening, bytes(16))
    assert [exit_code(pid) for pid in children] == [0] * 16
    assert released() == list(range(80))


def test_of_two_copies_that_race_only_one_signs():
    Path("k.prv").rename("first.prv")
    shutil.copy("first.prv", "k.prv")
    gate, opening = os.pipe()

    def work(child):
        os.read(gate, 1)
        return sign(child, ("k.prv", "first.prv")[child % 2])

    children = [forked(lambda child=child: work(child)) for child in range(8)]
    os.write(opening, bytes(8))
    assert [exit_code(pid) for pid in children] in ([0, 2] * 4, [2, 0] * 4)
    assert sorted(unused(name).start for name in ("k.prv", "first.prv")) == [0, 4]


@pytest.fixture(scope="module")
def failing(tmp_path_factory):
    """Runs a command on a disk that fails at a step. Gives whether it came to that, the exit code
    if there was one, and the output."""
    if sys.platform != "linux":
        pytest.skip("the failing disk needs LD_PRELOAD")
    here, preloaded = Path(__file__).parent, tmp_path_factory.mktemp("disk") / "disk.so"
    flags = "-shared", "-fPIC", "-w", "-o", preloaded, here / "disk.c", "-ldl"
    subprocess.run([*hostcc.compiler(), *flags], check=True)
    environment = os.environ | {"LD_PRELOAD": preloaded, "PYTHONPATH": os.pathsep.join(sys.path)}
    command, pipe = [sys.executable, here / "disk.py"], subprocess.PIPE
    with subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, text=True) as server:

        def run(at, failure, *words, fault=None):
            where = str(Path.cwd()), os.environ["HBSM4_STATE"]
            request = [*where, at, failure == CUT, fault, [*map(str, words)]]
            print(json.dumps(request), file=server.stdin, flush=True)
            return tuple(json.loads(server.stdout.readline()))

        yield run


CUT, FULL = "a power cut", "a full disk"
RECOVERY_STEPS = 60 if os.environ.get("HBSM4_ALL_CUTS") else 8
"""The first steps of a command roll the ledger back, if it must be."""


def cut_everywhere(failing, recovery_steps=0, fault=None):
    """Gives the number of steps in a signature."""
    for first in itertools.count():
        words = "sign", "k.prv", "m", "-o"
        fired, code, said = failing(first, CUT, *words, f"{first}.sig", fault=fault)
        if not fired:
            assert code == 0, said
            return first
        if list(paths.ledger_dir().glob("*-journal")) or recovery_steps > 8:
            for second in range(recovery_steps):
                assert failing(second, CUT, *words, f"{first}-{second}.sig")[1] in (None, 0)
        assert sign(f"{first}-after") == 0


def test_a_power_cut_at_every_write_and_again_during_recovery(failing):
    steps = cut_everywhere(failing, RECOVERY_STEPS)
    assert len(released()) > steps > 30


@pytest.mark.parametrize(
    "fault", ["the key is not synced", "the key is not saved", "the commit is not synced"]
)
def test_the_power_cuts_catch_a_careless_signer(fault, failing):
    assert failing(1000, CUT, "sign", "k.prv", "m", fault=fault)[:2] == (False, 0)
    with pytest.raises((AssertionError, Malformed)):
        released()


@pytest.mark.parametrize("failure", [CUT, FULL])
def test_a_split_that_fails_anywhere_leaves_no_index_in_both_files(failure, failing):
    outcomes = set()
    for at in itertools.count():
        new, before = Path(f"{at}.prv"), unused()
        fired, _, said = failing(at, failure, "split", "k.prv", new, "-n", 10)
        lost = len(before) - len(unused()) - (10 if new.exists() else 0)
        outcomes.add((new.exists(), lost))
        assert failure == CUT or not lost or "for good" in said
        ranges = sorted((unused(path) for path in Path().glob("*.prv")), key=lambda r: r.start)
        assert all(low.stop <= high.start for low, high in itertools.pairwise(ranges))
        assert sign(at) == 0 and (not new.exists() or sign(f"new-{at}", new) == 0)
        if not fired:
            break
    assert outcomes == {(False, 0), (False, 10), (True, 0)}


def test_a_power_cut_during_keygen_leaves_no_key_or_one_that_signs(failing):
    outcomes = set()
    for at in itertools.count():
        fired, _, _ = failing(at, CUT, "keygen", "lms-sha256-h5-w1", at)
        outcomes.add(exists := Path(f"{at}.prv").exists())
        assert not exists or sign(at, f"{at}.prv") == 0
        if not fired:
            break
    assert outcomes == {False, True}


def test_a_power_cut_during_adoption_leaves_one_file_that_signs(failing):
    holder, takeovers = "k.prv", 0
    for at in itertools.count():
        copy = shutil.copy(holder, f"{at}.prv")
        fired, _, _ = failing(at, CUT, "adopt", copy, "--next", unused(copy).start)
        codes = {name: sign(f"{at}-{name}", name) for name in (holder, copy)}
        assert sorted(codes.values()) == [0, 2]
        holder = min(codes, key=codes.get)
        takeovers += holder == copy
        if not fired:
            break
    assert 0 < takeovers < at


def test_a_power_cut_while_encrypting_and_then_while_signing(failing, monkeypatch):
    """Once the key has opened with its passphrase, the file has nothing left in the clear."""
    Path("secret").write_text("swordfish")
    flags = "--passphrase-file", "secret"
    monkeypatch.setenv("HBSM4_PASSPHRASE", "swordfish")
    outcomes = set()
    for at in itertools.count(step=2):
        assert cli.main(["keygen", "lms-sha256-h5-w1", str(at)]) == 0
        path = Path(f"{at}.prv")
        seed = Key(private.decode(path.read_bytes())).nodes().seed[:32]
        fired, _, _ = failing(at, CUT, "passphrase", path, *flags)
        outcomes.add(is_sealed := private.decode(path.read_bytes()).is_sealed)
        failing(at, CUT, "sign", path, "m", "-o", f"{at}-cut.sig", *flags)
        assert sign(at, path) == 0 and (seed in path.read_bytes()) != is_sealed
        indices = [sig.read_bytes()[4:8] for sig in Path().glob(f"{at}[.-]*sig")]
        assert len(set(indices)) == len(indices)
        if not fired:
            break
    assert outcomes == {False, True}


def test_a_full_disk_at_every_write(failing):
    free_of_cost = 0
    for at in itertools.count():
        before, out = unused().start, Path(f"{at}.sig")
        fired, code, said = failing(at, FULL, "sign", "k.prv", "m", "-o", out)
        if out.exists():  # only the syncing of its name, or the cache, was left
            break
        assert (fired, code, said.count("\n")) == (True, 2, 1), said
        assert "No space left" in said or "ledger" in said
        free_of_cost += unused().start == before
        assert sign(f"{at}-after") == 0
    assert free_of_cost > 3, "a ledger that was full from the start cost an index"
    assert len(released()) > at > 30 and not list(Path().glob(".*"))


def test_a_limit_that_the_kernel_imposes():
    def work():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
        return sign("limited") + cli.main(["keygen", SCHEME.name, "new"])

    before = sorted(Path().iterdir())
    assert exit_code(forked(work)) == 2 + 2
    assert sorted(Path().iterdir()) == before and unused().start == 0


def test_keygen_that_fails_anywhere_leaves_nothing(failing):
    before = sorted(Path().iterdir())
    for at in itertools.count():
        if failing(at, FULL, "keygen", "lms-sha256-h5-w1", "new")[1] == 0:
            break
        assert sorted(Path().iterdir()) == before
    assert at > 20 and sign("new", "new.prv") == 0


def test_an_interrupted_keygen_leaves_nothing(refused, monkeypatch):
    before = sorted(Path().iterdir())
    monkeypatch.setattr(Nodes, "calls", lambda *_: signal.raise_signal(signal.SIGINT))
    refused("keygen", "lms-sha256-h10-w1", "new", code=130)
    assert sorted(Path().iterdir()) == before


def test_an_interrupt_inside_the_library_releases_nothing(refused, monkeypatch):
    Path("k.prv.cache").unlink()
    monkeypatch.setattr(Nodes, "find", lambda *_: signal.raise_signal(signal.SIGINT))
    refused("sign", "k.prv", "m", code=130)
    assert not released() and signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_file_system_without_hard_links(hbsm4, refused, monkeypatch):
    def link(*_):
        raise OSError(errno.EPERM, "not on FAT")

    monkeypatch.setattr(os, "link", link)
    assert hbsm4("split", "k.prv", "stick.prv", "-n", 5).code == 0
    assert len(unused("stick.prv")) == 5


def test_a_read_only_key_signs_nothing_even_for_root(hbsm4, refused):
    Path("k.prv").chmod(0o400)
    assert "read-only" in refused("sign", "k.prv", "m")
    assert "read-only" in refused("split", "k.prv", "new")
    assert not released() and unused().start == 0
    hbsm4("keygen", "ecdsa-p256", "stateless")
    Path("stateless.prv").chmod(0o400)
    assert hbsm4("sign", "stateless.prv", "m").code == 0


def test_every_bit_flip_and_truncation():
    assert sign(0) == sign(1) == 0
    whole = Path("k.prv").read_bytes()
    record, damaged = private.decode(whole), bytearray(whole)
    assert unused().start == 2
    for bit in range(8 * len(whole)):
        damaged[bit // 8] ^= 1 << bit % 8
        assert private.decode(bytes(damaged)) == record
        damaged[bit // 8] ^= 1 << bit % 8
    for length in range(private.COPY_BYTES):
        with pytest.raises(Malformed):
            private.decode(whole[:length])
        assert private.decode(whole[: private.COPY_BYTES + length]) == record


def test_one_damaged_copy_is_mended_and_two_are_refused(hbsm4, refused):
    path = Path("k.prv")
    for index, damage in enumerate(
        [lambda b: b[:5000], lambda b: b"H" + b[1:], lambda b: b[:-32] + bytes(32)]
    ):
        path.write_bytes(damage(path.read_bytes()))
        assert "is damaged" in hbsm4("sign", "k.prv", "m", "-o", f"{index}.sig").err
        assert path.read_bytes()[:4096] == path.read_bytes()[4096:]
    assert released() == [0, 1, 2]
    path.write_bytes(path.read_bytes().replace(b"hss-", b"lms-"))
    assert "Do not restore" in refused("sign", "k.prv", "m")


def test_a_later_format_is_refused(refused, monkeypatch):
    record = private.decode(Path("k.prv").read_bytes())
    with monkeypatch.context() as patch:
        patch.setattr(private, "PLAIN", 3)
        Path("k.prv").write_bytes(record.encode() * 2)
    assert "upgrade" in refused("sign", "k.prv", "m")
