"""SLH-DSA keys that may sign only so often, and the flags that research and draft sets need."""

from dataclasses import replace

import pytest

from hbsm4 import cli
from hbsm4.keys import private

pytestmark = pytest.mark.once

FOUR_TIMES = "slh-dsa-sha2-n16-h2-d1-a4-k8-w2"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HBSM4_STATE", str(tmp_path / "state"))

    def command(words):
        status = cli.main(words.split())
        return status, "".join(capsys.readouterr())

    return command


def sign(run, tmp_path, number):
    (tmp_path / "file").write_text(str(number))
    return run(f"sign key.prv file -o {number}.sig")


@pytest.mark.parametrize("name", ["slh-dsa-sha2-128-24", "lms-sha256-h7-w4"])
def test_a_research_or_draft_set_needs_the_flag(run, tmp_path, name):
    for words in (f"keygen {name} key", f"export {name} --out export"):
        status, said = run(words)
        assert (status, "add --research" in said, [*tmp_path.iterdir()]) == (2, True, [])


@pytest.mark.parametrize("change", ["nothing", "another ledger", "an older file", "read-only"])
def test_a_key_stops_at_its_limit(run, tmp_path, monkeypatch, change):
    assert "4 signatures" in run(f"keygen {FOUR_TIMES} key --research")[1]
    key = tmp_path / "key.prv"
    first = key.read_bytes()
    if change == "read-only":
        key.chmod(0o400)
    for number in range(4):
        assert f"{3 - number} signatures left" in sign(run, tmp_path, number)[1]
        if change == "another ledger":
            monkeypatch.setenv("HBSM4_STATE", str(tmp_path / f"state{number}"))
        if change == "an older file":
            key.write_bytes(first)
    assert run(f"verify key.pub file 3.sig --scheme {FOUR_TIMES}")[0] == 0
    assert "signatures left: 0" in run("info key.prv")[1]
    status, said = sign(run, tmp_path, 4)
    assert (status, "has made the 4 signatures" in said) == (2, True)
    assert not (tmp_path / "4.sig").exists()


def test_a_draft_key_stops_at_two_to_the_24(run, tmp_path):
    record = private.Record("slh-dsa-sha2-128-24", bytes(32), bytes(64))
    (tmp_path / "key.prv").write_bytes(replace(record, generation=2**24).encode() * 2)
    (tmp_path / "key.prv").chmod(0o600)
    assert "has made the 16,777,216 signatures" in sign(run, tmp_path, 0)[1]


def test_a_tall_top_tree_is_kept_and_made_again(run, tmp_path):
    name, cache = "slh-dsa-sha2-n16-h14-d1-a10-k12-w2", tmp_path / "key.prv.cache"
    assert run(f"keygen {name} key --research")[0] == 0
    kept = cache.read_bytes()
    for number, damage in enumerate([kept, kept[:-99] + bytes(99)]):
        cache.write_bytes(damage)
        assert sign(run, tmp_path, number)[0] == 0
        assert run(f"verify key.pub file {number}.sig --scheme {name}")[0] == 0
        assert cache.read_bytes() == kept


@pytest.mark.parametrize(
    "name", ["hss-sha256-h5-w4-h3-w2", "lms-shake256-h7-w1", "xmss-sha256-h3-w3"]
)
def test_a_stateful_set_of_any_height_signs_and_verifies(run, tmp_path, name):
    assert run(f"keygen {name} key --research")[0] == 0
    assert [sign(run, tmp_path, number)[0] for number in range(2)] == [0, 0]
    assert run(f"verify key.pub file 1.sig --scheme {name}") == (
        0,
        f"valid: {name} (research), index 1\n",
    )
    assert run("verify key.pub file 1.sig")[0] != 0
