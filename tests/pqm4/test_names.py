"""A scheme may use any name that pqm4 leaves to it."""

import re

import pytest

from hbsm4 import build
from hbsm4.cli import main, selection
from hbsm4.toolchain import elf, find_compiler
from support.toys import bench, toy

pytestmark = pytest.mark.once

RESERVED = re.compile(
    r"_.*|(hbs|hal|crypto)_.*|.*\..*|main|randombytes|hash_cycles|send_unsigned.*"
)


def test_it_may_define_every_symbol_of_the_firmware(tmp_path):
    (plain,), _ = selection.handwritten_directories([toy(tmp_path / "plain")])
    config = build.Config(find_compiler())
    images = (build.image(plain, program, config) for program in ("test", "hashing", "testvectors"))
    names = {name for image in images for name in elf.symbols(image)}
    names = sorted(n for n in names if n.isidentifier() and not RESERVED.fullmatch(n))
    names = [name for name in names if not re.fullmatch("mem.*|strlen", name)]
    assert {"meter_begin", "board_setup", "send_text"} <= {*names}
    source = "".join(f"int {name}(void) {{ return 1; }}\n" for name in names)
    folder = toy(tmp_path / "greedy", greedy__c=source)
    assert main(["test", "--scheme-dir", str(folder)]) == 0
    assert bench(folder) == 0


@pytest.mark.parametrize("command", ["test", "testvectors", "bench", "leaks"])
def test_its_api_h_may_use_the_words_of_our_mains(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = toy(tmp_path, hal__h="#error", sendfn__h="#error", meter__h="#error")
    types = ["public_key", "secret_key", "exchange", "meter", "exchange_buffers", "input_string"]
    macros = [
        "message",
        "bytes",
        "gauge",
        "sent",
        "STEP",
        "SCHEME",
        "GUARD_BYTES",
        "MESSAGE_BYTES",
    ]
    with (folder / "api.h").open("a") as api:
        api.writelines(f"typedef struct {{ int x; }} {name};\n" for name in types)
        api.writelines(f"#define {name} 3\n" for name in macros)
        api.write("void send_text(int); extern int step_send;\n")
    words = ["-i1"] * (command == "bench")
    assert main([command, "toy", "--scheme-dir", str(folder), *words]) == 0


def test_the_first_error_is_shown_and_the_other_schemes_run(tmp_path, capsys):
    toy(tmp_path, "int unused; first_mistake++; second_mistake++;", name="broken/ref")
    toy(tmp_path, name="sound/ref")
    assert main(["test", "--scheme-dir", str(tmp_path)]) == 1
    said = "".join(capsys.readouterr())
    assert re.search(r"sign\.c:10:\d+: error: .*first_mistake", said)
    assert (said.count("error:"), said.count("warning:")) == (1, 0)
    assert "sound - ref SUCCESSFUL" in said


def test_an_object_that_reads_the_boards_macros_is_not_shared_between_boards(tmp_path):
    folder = toy(tmp_path, "pk[0] = sk[0] = ON_L4;", '#include "which.h"')
    (folder / "which.h").write_text(
        "#ifdef STM32L4\n#define ON_L4 1\nint on_l4(void) { return 1; }\n"
        "#else\n#define ON_L4 0\n#endif\n"
    )
    (directory,), _ = selection.handwritten_directories([folder])
    for board, is_l4 in [("stm32f4discovery", False), ("nucleo-l4r5zi", True)] * 2:
        archive = build.archive(directory, build.Config(find_compiler(), board))
        assert (b"on_l4" in archive.read_bytes()) == is_l4
