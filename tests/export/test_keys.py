"""An export holds every key that it is given, each under its own set, and tells which signed."""

import subprocess
from pathlib import Path

import pytest

from hbsm4 import catalog, export, native
from hbsm4.cli import main
from hbsm4.toolchain import hostcc

pytestmark = pytest.mark.once

MESSAGE = b"an application that takes several pieces"
OK, INVALID, BAD_ARGUMENT, IO_FAILED = 0, 1, 2, 5
LMS, HSS, FAST = "lms-sha256-h5-w4", "hss-sha256-h5-w4-h5-w2", "slh-dsa-sha2-128f"
SETS = [LMS, HSS, LMS, "xmssmt-sha256-h4-d2", FAST, HSS, "ecdsa-p256", FAST]
NONE = len(SETS)
WAYS = ("whole", "memory", "rewinding")


def sample(name, number=0):
    return native.samples(catalog.parse(name), [MESSAGE], b"key %d" % number)


def run_export(folder, names, keys, *flags):
    words = [word for key in keys for word in ("--key", str(folder / key))]
    words += ["--verify-only", "--research", *flags]
    return main(["export", *names, *words, "--out", str(folder / "hbs")])


def program(folder, names):
    """Exports a key of each set. Returns the signatures, and a function that gives the verdicts."""
    samples = [sample(name, number) for number, name in enumerate(names)]
    for number, made in enumerate(samples):
        (folder / f"{number}.pub").write_bytes(made.public_key)
    keys = [f"{number}.pub" for number in range(len(names))]
    assert run_export(folder, dict.fromkeys(names), keys, "-o", "size") == 0
    sources = [Path(__file__).with_name("verdicts.c"), *folder.glob("hbs/src/*.c")]
    flags = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-Ihbs/include", "-o", "verdicts"]
    subprocess.run([*hostcc.compiler(), *flags, *sources], cwd=folder, check=True)

    def verdicts(signature, revoked=0, message=MESSAGE):
        (folder / "message").write_bytes(message)
        (folder / "signature").write_bytes(signature)
        command = ["./verdicts", "message", "signature", str(revoked)]
        lines = subprocess.check_output(command, cwd=folder, text=True).splitlines()
        return {way: (int(status), int(key)) for way, status, key in map(str.split, lines)}

    return [made.signatures[0] for made in samples], verdicts


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    return folder, *program(folder, SETS)


def agreed(verdicts):
    (verdict,) = {verdicts[way] for way in WAYS}
    return verdict


@pytest.mark.parametrize("key", range(len(SETS)))
def test_each_key_is_found_and_can_be_revoked(key, mixed):
    _, signatures, verdicts = mixed
    signature, others = signatures[key], 0xFFFFFFFF ^ 1 << key
    found = verdicts(signature)
    assert agreed(found) == agreed(verdicts(signature, others)) == (OK, key)
    assert found["any"][0] == OK
    assert found["once"] == (BAD_ARGUMENT, NONE)
    assert found["broken"] == (IO_FAILED, NONE)
    for revoked in (1 << key, 0xFFFFFFFF):
        assert agreed(verdicts(signature, revoked)) == (INVALID, NONE)
    alone = (BAD_ARGUMENT, NONE) if SETS[key] == HSS else (OK, key)
    assert verdicts(signature, others)["once"] == alone


@pytest.mark.parametrize("key", [0, 1, 3, 4, 6])
def test_the_export_and_verify_reject_the_same_bytes(key, mixed):
    folder, signatures, verdicts = mixed
    good = signatures[key]
    places = (0, 3, 7, 11, len(good) // 2, len(good) - 1)
    changed = [good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :] for at in places]
    awkward = [good, *changed, b"", good[:-1], good + b"\0", good + b"\n", good + good]
    cases = [(signature, MESSAGE) for signature in awkward]
    cases += [(good, message) for message in (b"", MESSAGE + b"\n")]
    cases += [(sample(SETS[key], 99).signatures[0], MESSAGE)]
    files = [str(folder / name) for name in (f"{key}.pub", "message", "signature")]
    for signature, message in cases:
        valid = (signature, message) == (good, MESSAGE)
        found = verdicts(signature, message=message)
        assert agreed(found) == ((OK, key) if valid else (INVALID, NONE))
        assert (found["any"][0] == OK) == valid
        assert (main(["verify", *files, "--scheme", SETS[key]]) == 0) == valid


@pytest.mark.parametrize("count", [1, export.MAX_KEYS])
def test_the_fewest_and_the_most_keys(count, tmp_path):
    signatures, verdicts = program(tmp_path, ["lms-sha256-h5-w1"] * count)
    last = count - 1
    assert agreed(verdicts(signatures[last])) == (OK, last)
    assert agreed(verdicts(signatures[last], 1 << last)) == (INVALID, count)
    header = (tmp_path / "hbs" / "include" / "hbs.h").read_text()
    assert ("hbs_public_key[" in header) == (count == 1)


def test_a_key_twice_and_too_many_keys_are_refused(tmp_path, capsys):
    raw = sample(LMS).public_key
    (tmp_path / "raw").write_bytes(raw)
    (tmp_path / "bare").write_text(raw[4:].hex())
    assert run_export(tmp_path, [LMS], ["raw", "bare"]) == 2
    assert "are one key" in capsys.readouterr().err
    assert run_export(tmp_path, [LMS], ["raw"] * 33) == 2
    assert "32 bits" in capsys.readouterr().err
    assert not (tmp_path / "hbs").exists()


@pytest.mark.parametrize(
    ("name", "exported", "cause"),
    [
        (LMS, "lms-sha256-h10-w4", LMS),
        (FAST, "lms-sha256-h10-w4", "of a set that is not named"),
        ("lms-sha256_192-h5-w4", "slh-dsa-sha2-192s", "lms-sha256_192-h5-w4"),
    ],
)
def test_a_key_of_another_set_is_refused(name, exported, cause, tmp_path, capsys):
    (tmp_path / "key").write_bytes(sample(name).public_key[-48 if "192" in name else 0 :])
    assert run_export(tmp_path, [exported], ["key"]) == 2
    assert f"this key is {cause}" in capsys.readouterr().err
    assert not (tmp_path / "hbs").exists()


@pytest.mark.parametrize(
    ("name", "twin"),
    [
        (FAST, "slh-dsa-sha2-128s"),
        (FAST, "slh-dsa-shake-128f"),
        (HSS, "hss-sha256-h5-w4-h5-w4"),
        ("xmssmt-sha256-h20-d4", "xmss-sha256-h16"),
    ],
)
def test_the_ledger_tells_sets_apart_that_a_raw_key_cannot(
    name, twin, tmp_path, capsys, monkeypatch
):
    assert main(["keygen", name, str(tmp_path / "key"), "-j", "1"]) == 0
    assert run_export(tmp_path, [twin], ["key.pub"]) == 2
    assert f"the ledger shows that this key is {name}" in capsys.readouterr().err
    assert run_export(tmp_path, [twin, name], ["key.pub"]) == 0
    printed = capsys.readouterr()
    assert f"key.pub: {name}\n" in printed.out and not printed.err

    monkeypatch.setenv("HBSM4_STATE", str(tmp_path / "elsewhere"))
    assert run_export(tmp_path, [twin, name], ["key.pub"]) == 2
    assert "this key fits" in capsys.readouterr().err
    assert run_export(tmp_path, [twin], ["key.pub"]) == 0
    assert "could not be confirmed" in capsys.readouterr().err


@pytest.mark.parametrize("name", [LMS, "lms-gimli-h5-w4", "xmssmt-sha256-h4-d2", "ecdsa-p256"])
def test_a_key_that_shows_its_set_needs_no_ledger(name, tmp_path, capsys):
    (tmp_path / "key").write_bytes(sample(name).public_key)
    assert run_export(tmp_path, [name], ["key"]) == 0
    assert not capsys.readouterr().err
