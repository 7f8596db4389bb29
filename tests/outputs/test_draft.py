"""One output: what it may replace, and what is left when it fails."""

import errno
import os
import threading
from pathlib import Path

import pytest

from hbsm4.errors import UsageError
from hbsm4.files import PRIVATE_MODE
from hbsm4.keys import private
from hbsm4.outputs import Draft, is_sealed, same_as, seal, streams

OURS = same_as(b"old\n")
KEY = private.Record("lms-sha256-h5-w4", bytes(60), bytes(80)).encode() * 2


def write(path, ours=OURS, **options):
    with Draft(path, ours, size=100, **options) as draft:
        draft.fill(b"new")
        draft.publish()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_only_what_the_rule_knows_is_replaced(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"mine")
    with pytest.raises(UsageError, match=r"file was edited.*--force"):
        Draft(path, OURS)
    assert contents(tmp_path) == {"file": b"mine"}
    write(path, force=True)
    assert contents(tmp_path) == {"file": b"new"}
    path.write_bytes(b"old\r\n")
    path.chmod(0o640)
    write(path)
    assert contents(tmp_path) == {"file": b"new"}
    assert path.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("key", KEY),
        ("torn", bytes(100) + KEY[100:]),
        ("other.prv", bytes(64)),
        ("pem", b"A comment\r\n-----BEGIN ENCRYPTED PRIVATE KEY-----\r\nAAAA\r\n"),
        ("der", bytes.fromhex("3052020100300b") + bytes(77)),
    ],
)
def test_nothing_overwrites_a_private_key(name, key, tmp_path):
    (tmp_path / name).write_bytes(key)
    (tmp_path / "link").symlink_to(name)
    with (tmp_path / name).open("ab") as file:
        for path in (tmp_path / name, tmp_path / "link", Path(f"/dev/fd/{file.fileno()}")):
            with pytest.raises(UsageError, match="is a private key"):
                write(path, lambda _: True, force=True, streams=True)
    assert contents(tmp_path) == {name: key, "link": key}


def test_with_no_rule_the_name_must_be_free(tmp_path):
    write(tmp_path / "key", None, mode=PRIVATE_MODE)
    assert (tmp_path / "key").stat().st_mode & 0o777 == PRIVATE_MODE
    (tmp_path / "dangling").symlink_to("nothing")
    for name in ("key", "dangling"):
        with pytest.raises(UsageError, match="exists"):
            write(tmp_path / name, None, force=True)


@pytest.mark.parametrize("ours", [OURS, None])
def test_a_file_that_appears_meanwhile_is_kept(ours, tmp_path):
    with Draft(tmp_path / "file", ours) as draft:
        draft.fill(b"new")
        (tmp_path / "file").write_bytes(b"mine")
        with pytest.raises(UsageError):
            draft.publish()
        draft.withdraw()
    assert contents(tmp_path) == {"file": b"mine"}


def test_a_symbolic_link_stays_and_a_hard_link_keeps_its_content(tmp_path):
    (tmp_path / "file").write_bytes(b"old\n")
    (tmp_path / "hard").hardlink_to(tmp_path / "file")
    (tmp_path / "soft").symlink_to("file")
    write(tmp_path / "soft")
    assert (tmp_path / "soft").is_symlink()
    assert contents(tmp_path) == {"file": b"new", "soft": b"new", "hard": b"old\n"}


@pytest.mark.parametrize("name", ["a" * 300, "missing/file", "loop", "."])
def test_a_bad_name_shows_at_once(name, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(UsageError):
        Draft(tmp_path / name, OURS, force=True)
    assert [path.name for path in tmp_path.iterdir()] == ["loop"]


def test_a_full_disk_shows_at_once(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "file").write_bytes(b"old\n")
    monkeypatch.setattr(os, "pwrite", full)
    with pytest.raises(UsageError, match="file: No space"):
        Draft(tmp_path / "file", OURS, size=1)
    assert contents(tmp_path) == {"file": b"old\n"}


@pytest.mark.parametrize("how", ["ab", "r+b"])
def test_an_open_descriptor_is_appended_to(how, tmp_path):
    (tmp_path / "log").write_bytes(b"mine ")
    with (tmp_path / "log").open(how) as file:
        (tmp_path / "stdout").symlink_to(f"/dev/fd/{file.fileno()}")
        with pytest.raises(UsageError, match="not a plain file"):
            write(tmp_path / "stdout", force=True)
        write(tmp_path / "stdout", streams=True)
    assert (tmp_path / "log").read_bytes() == b"mine new"


def test_an_input_and_a_device_are_refused(tmp_path):
    (tmp_path / "input").write_bytes(b"mine")
    with (tmp_path / "input").open("rb") as file, pytest.raises(UsageError, match="for reading"):
        Draft(Path(f"/dev/fd/{file.fileno()}"), OURS, force=True, streams=True)
    with pytest.raises(UsageError, match="is a device"):
        Draft(Path("/dev/zero"), OURS, force=True, streams=True)
    write(Path(os.devnull), streams=True)


def test_a_pipe_is_written_to_if_something_reads_it(tmp_path, monkeypatch):
    pipe, read = tmp_path / "pipe", []
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: read.append(pipe.read_bytes()))
    reader.start()
    write(pipe, streams=True)
    reader.join()
    assert read == [b"new"]
    monkeypatch.setattr(streams, "PIPE_SECONDS", 0)
    with pytest.raises(UsageError, match="nothing reads"):
        write(pipe, streams=True)


def test_a_seal_survives_line_endings_and_no_edit():
    sealed = seal(b"<svg>\n<!-- a -->\n</svg>\n")
    assert is_sealed(sealed)
    assert is_sealed(sealed.replace(b"\n", b"\r\n"))
    for edited in (sealed.replace(b"a --", b"b --"), sealed + b"more", b"<svg/>"):
        assert not is_sealed(edited)
