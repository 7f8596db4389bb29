"""A user's hash: it serves every command, and a wrong or unchecked one gives no figure."""

import hashlib
import shutil
from pathlib import Path

import pytest

from hbsm4 import results
from hbsm4.catalog import answers, hashes
from hbsm4.cli import main
from hbsm4.paths import TREE

pytestmark = pytest.mark.once

MINE = ["--hash-dir", "mine"]
BENCH = ["bench", "lms-mine-h5-w1", "--operations", "verify", "-i", "2", *MINE]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """One place for all, so that they share what is built there."""
    return tmp_path_factory.mktemp("a hash's")


@pytest.fixture
def mine(home, monkeypatch):
    monkeypatch.chdir(home)
    for folder in home.iterdir():
        shutil.rmtree(folder)
    assert main(["new", "--hash", "mine"]) == 0
    return home / "mine"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def refusal(capsys, words, status):
    capsys.readouterr()
    assert main(words) == status
    assert not Path("benchmarks/results.csv").exists()
    return "".join(capsys.readouterr())


def test_our_hashes_have_numbers_of_their_own():
    numbers = [hashes.CHACHA12_NUMBER, *(hash_.number for hash_ in hashes.every().values())]
    assert sorted(numbers) == list(range(1, len(numbers) + 1))


def test_a_new_hash_is_measured_and_reaches_the_paper(mine, capsys):
    assert main(["test", *MINE]) == 0
    assert main([*BENCH, "lms-sha256-h5-w1", "--hash", "mine"]) == 0
    assert "A hash alone" in capsys.readouterr().out
    rows = {row.scheme: row for row in results.load("benchmarks")}
    own, usual = rows["lms-mine-h5-w1"], rows["lms-sha256-h5-w1"]
    assert own.kernels == "none" and own.hash_calls > 100

    assert main(["paper"]) == 0  # which is not told of the folder
    table = Path("benchmarks/paper/further-hashes.csv").read_text()
    assert f"lms-mine-h5-w1 (research),,,,,{own.cycles},{own.cycles / usual.cycles:.2f}," in table


@pytest.mark.parametrize("scheme", ["lms-mine-h5-w4", "xmss-mine-h3", "slh-dsa-mine-128f"])
def test_it_signs_verifies_and_exports(scheme, mine):
    Path("work").mkdir()
    Path("work/file").write_text("a release")
    assert main(["keygen", scheme, "work/key", "--research", *MINE]) == 0
    assert main(["sign", "work/key.prv", "work/file", *MINE]) == 0
    verify = ["verify", "work/key.pub", "work/file", "--scheme", scheme, *MINE]
    assert main(verify) == 0
    Path("work/file").write_text("another")
    assert main(verify) == 1
    assert main(["export", scheme, "--research", "--out", "work/hbs", *MINE]) == 0
    assert any("permute" in path.name for path in Path("work/hbs/src").iterdir())


@pytest.mark.parametrize("words", [BENCH, ["test", *MINE]])
def test_a_wrong_hash_fails(words, mine, capsys):
    edit(mine / "hash.c", "HBS_SUFFIX_SHAKE", "0x06")
    assert "answers.rsp, line 5" in refusal(capsys, words, 1)


def test_a_kernel_is_held_to_the_c_beyond_the_known_answers(mine, capsys):
    """It is right for the only known answer, which is the empty message's."""
    (mine / "answers.rsp").write_text(f"Msg =\nMD = {hashlib.shake_256().hexdigest(32)}\n")
    (mine / "armv6m").mkdir()
    right = (mine / "portable/permute.c").read_text().replace("hbs_kernel_mine_permute", "right")
    wrong = "{ char *s = state; s[9] ^= s[0] == 'x' || s[1] == 'x' || s[100] > 'x'; right(s); }"
    (mine / "armv6m/permute.c").write_text(
        f"{right}void hbs_kernel_mine_permute(void *state){wrong}"
    )
    said = refusal(capsys, ["test", *MINE], 1)
    assert "bytes: on sim-nucleo-g071rb, hbs_mine gives another digest" in said


def test_a_wrong_fused_kernel_fails(mine, capsys):
    (mine / "armv7m").mkdir()
    (mine / "armv7m/fused_lms_mine.c").write_text(
        '#include "hash/fused.h"\n'
        "static void chain(const hbs_place *p, uint8_t *v, uint32_t c, uint32_t f, uint32_t s)\n"
        "{ v[0] ^= (uint8_t)(p->leaf + c + f + s); }\n"
        "const hbs_fused hbs_fused_lms_mine = {.chain = chain};\n"
    )
    assert "FAILED" in refusal(capsys, BENCH, 1)
    assert "FAILED" in refusal(capsys, ["test", *MINE], 1)
    assert main([*BENCH, "--no-fused"]) == 0


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("answers.rsp", None, "a hash needs known answers"),
        ("answers.rsp", "# none\n", "has no known answer"),
        ("answers.rsp", "Len = 8\nMsg = 0\n", "answers.rsp, line 2"),
        ("hash.toml", "state_bytes = 208\nblok_bytes = 8\n", "line 2: there is no key"),
        ("hash.toml", "title = 'x'\n\nstate_bytes = 209\n", "line 3: state_bytes is from 8 to 208"),
        ("hash.toml", "title = “x”\n", "line 1: this is not TOML"),
        ("armv7m/fused_lms_mien.c", "", "fused kernels are named fused_lms_mine"),
        ("armv7/permute.S", "", "a kernel lies in one of the folders"),
        ("armv7m/permute.s", "", "assembly a .S file"),
        ("armv7m/permutation.c", "void faster(void) {}\n", "nothing links"),
    ],
)
def test_a_mistake_in_the_folder_gets_one_line(name, text, said, mine, capsys):
    (mine / name).parent.mkdir(exist_ok=True)
    (mine / name).unlink() if text is None else (mine / name).write_text(text)
    complaint = refusal(capsys, BENCH, 2)
    assert said in complaint and complaint.count("\n") == 1


def test_answers_are_read_as_people_save_them(tmp_path):
    clean = TREE / "common/hashes/ascon/answers.rsp"
    text = clean.read_text().replace("Len", "Count = 1\nLen").replace("MD", "Output").upper()
    (tmp_path / "a.rsp").write_bytes(f"[L = 32]\n{text}".replace("\n", " \r\n").encode("utf-16"))
    assert [a[1:] for a in answers.read(tmp_path / "a.rsp")] == [a[1:] for a in answers.read(clean)]


def test_no_fused_keeps_the_tuned_permutation(tmp_path):
    for flags in ([], ["--no-fused"]):
        words = ["bench", "lms-ascon-h5-w1", "--operations", "verify", "-i", "2", *flags]
        assert main([*words, "--out", str(tmp_path)]) == 0
    fused, unfused = results.load(tmp_path)
    assert unfused.opt == "speed+unfused" and unfused.cycles > fused.cycles
    assert {*fused.kernels.split()} - {*unfused.kernels.split()} == {"armv7m/fused_lms_ascon"}
    assert "armv7m/ascon" in unfused.kernels
