"""A full disk, a kill or a second writer loses no row and no raw file, and input has limits."""

import errno
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from hbsm4 import files, results
from hbsm4.cli import main
from hbsm4.errors import UsageError
from hbsm4.report import pqm4
from hbsm4.results import raw
from hbsm4.results.row import OPERATIONS
from hbsm4.results.text import dumps
from support.rigs import row

pytestmark = pytest.mark.once

ROWS = [row(message_bytes=size) for size in (100, 101)]
NEW = [row(message_bytes=size) for size in range(6)]
LINKS = {
    "no link": lambda path, other: path,
    "symbolic": lambda path, other: other.symlink_to(path) or other,
    "hard": lambda path, other: other.hardlink_to(path) or other,
    "to the folder": lambda path, other: other.symlink_to(path.parent) or other / path.name,
}
WRITES = (
    *((os, name) for name in ("pwrite", "fsync")),
    *((Path, name) for name in ("replace", "mkdir")),
)


@pytest.fixture(params=LINKS)
def paths(request, tmp_path):
    """Two ways to one results file."""
    path, other = (results.prepare(tmp_path / folder) for folder in "ab")
    results.merge(path, ROWS)
    return path, LINKS[request.param](path, other)


def upset(monkeypatch, step, trouble, calls=WRITES):
    """Brings trouble at the call with that number. A write gets half way first."""
    steps = count()

    def upsetting(name, call):
        def stand_in(*args, **options):
            if next(steps) == step:
                if name == "pwrite":
                    call(args[0], args[1][: len(args[1]) // 2], *args[2:], **options)
                trouble()
            return call(*args, **options)

        return stand_in

    for owner, name in calls:
        monkeypatch.setattr(owner, name, upsetting(name, getattr(owner, name)))


def fails(action, step):
    """Whether the action gets as far as that step, at which the disk is full."""

    def full():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with pytest.MonkeyPatch.context() as monkeypatch:
        upset(monkeypatch, step, full)
        try:
            action()
        except (OSError, UsageError) as error:
            assert os.strerror(errno.ENOSPC) in str(error)
            return True
    return False


def dies(action, step):
    """Whether the action gets as far as that step, at which its process is killed."""
    if not (child := os.fork()):
        try:
            calls = (*WRITES, (Path, "unlink"))
            upset(pytest.MonkeyPatch(), step, lambda: signal.raise_signal(signal.SIGKILL), calls)
            action()
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


def test_writers_at_once_lose_nothing(paths):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: results.merge(paths[n % 2], [row(message_bytes=n)]), range(24)))
    assert len(results.load(paths[0])) == len(ROWS) + 24
    assert paths[0].samefile(paths[1])


@pytest.mark.parametrize("is_upset", [fails, dies])
def test_a_merge_that_is_cut_off_leaves_the_old_rows_or_the_new(paths, is_upset):
    for step in count():
        paths[0].write_text(dumps(ROWS))
        if not is_upset(lambda: results.merge(paths[1], NEW), step):
            break
        rows = results.load(paths[0])
        assert rows in (ROWS, NEW + ROWS)
        assert is_upset(lambda: results.merge(paths[0], NEW[:1]), step)
        assert results.load(paths[1]) in (rows, NEW[:1] + ROWS if rows == ROWS else rows)
        results.merge(paths[0], NEW)
        assert paths[1].read_text() == dumps(NEW + ROWS)
    assert step >= 2


def test_an_interrupt_while_writing_leaves_the_old_file_and_no_litter(paths, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        results.merge(paths[0], NEW)
    assert paths[0].read_text() == dumps(ROWS)
    assert {each.name for each in paths[0].parent.iterdir()} <= {"results.csv", ".results.csv.lock"}


def write(folder, figure, phases=raw.PHASES, image=None):
    """A build with so many calls of each operation, each of so many cycles and bytes of stack."""
    cycles = {operation: [figure] * figure for operation in OPERATIONS}
    stack = dict.fromkeys(OPERATIONS, figure)
    record = raw.Record("crypto_sign", "a", "ref", cycles, stack, image_sha256=image or str(figure))
    raw.write(folder, record, phases, "simulated.")


def converted(folder):
    return {
        part.phase: set(map(tuple, pool.figures.values()))
        for part in pqm4.load(folder)
        for pool in part.pools
        if pool.figures
    }


def written(figure):
    return {"speed": {(figure,) * figure}, "stack": {(figure,)}}


def contents(folder):
    return {path: path.read_bytes() for path in folder.glob("*/*/*/*/*")}


def test_a_full_disk_leaves_the_raw_files_as_they_were(tmp_path):
    write(tmp_path, 2)
    before = contents(tmp_path)
    for step in count():
        if not fails(lambda: write(tmp_path, 3), step):
            break
        assert contents(tmp_path) == before
    assert step >= 8
    assert converted(tmp_path) == written(3)


def test_a_kill_never_pools_two_builds_raw_files(tmp_path):
    for step in count():
        write(tmp_path, 2)
        assert len(contents(tmp_path)) == 3
        before = contents(tmp_path)
        if not dies(lambda: write(tmp_path, 3), step):
            break
        if converted(tmp_path) != written(3):
            assert converted(tmp_path) in (written(2), {"speed": written(3)["speed"]})
            assert before.items() <= contents(tmp_path).items()
    assert step >= 11


def test_writers_of_raw_files_through_a_link_take_turns(tmp_path):
    write(tmp_path / "a", 1)
    (tmp_path / "b").mkdir()
    for phase in ("speed", "stack"):
        (tmp_path / "b" / phase).symlink_to(tmp_path / "a" / phase)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: write(tmp_path / "ab"[n % 2], n), range(2, 20)))
    assert converted(tmp_path / "a") == written(len(contents(tmp_path / "a")) - 1)


def test_a_phase_that_was_not_run_again_counts_for_the_same_image_alone(tmp_path, capsys):
    write(tmp_path, 2)
    write(tmp_path, 3, ["speed"], image="2")
    assert converted(tmp_path) == {"speed": {(3, 3, 3)}, "stack": {(2,)}}
    write(tmp_path, 3, ["speed"])
    assert converted(tmp_path) == {"speed": {(3, 3, 3)}}
    assert main(["convert", "md", "--results", str(tmp_path)]) == 0
    (stale,) = tmp_path.glob("stack/*/*/*/*")
    assert f"{stale} is left out" in capsys.readouterr().err


def test_endless_input_is_refused(tmp_path, monkeypatch):
    with pytest.raises(UsageError, match="longer than 32 MB"):
        results.load("/dev/zero")
    monkeypatch.setattr(files, "PIPE_SECONDS", 0.05)
    os.mkfifo(tmp_path / "results.csv")
    with pytest.raises(UsageError, match=r"did not end within 0\.05 seconds"):
        results.load(tmp_path)
    with pytest.raises(UsageError, match="is a pipe"):
        results.prepare(tmp_path)


def test_a_pipe_that_ends_is_read(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(pipe.write_text, dumps(ROWS))
        assert results.load(pipe) == ROWS


def test_a_huge_folder_of_raw_files_is_refused(tmp_path, capsys):
    (place := tmp_path / "speed/crypto_sign/a/ref").mkdir(parents=True)
    for number in range(257):
        with (place / str(number)).open("wb") as file:
            file.truncate(1 << 20)
    assert main(["convert", "md", "--results", str(tmp_path)]) == 2
    assert "limit of 500,000 raw files or 256 MB" in capsys.readouterr().err
