"""pqm4's scripts, flags and products, for the library's own schemes."""

from itertools import islice

import pytest

from hbsm4 import catalog, native, simulator
from hbsm4.cli import main
from hbsm4.measure.benchmark import benchmark
from hbsm4.measure.programs import METER_CYCLES
from hbsm4.measure.transcript import Transcript
from hbsm4.measure.vectors import surf
from hbsm4.results import raw
from support.rigs import rig

pytestmark = pytest.mark.once

TOY = "xmss-sha256-h2-simplepre"


def test_vectors_agree_with_the_host_and_a_difference_is_named(monkeypatch, capsys):
    assert main(["testvectors", TOY, "xmss-sha256-h20", "-j1"]) == 0
    assert capsys.readouterr().out.endswith("1 passed, 0 failed, 1 skipped\n")
    sign = native.Signer.sign
    monkeypatch.setattr(native.Signer, "sign", lambda *args: sign(*args)[::-1])
    assert main(["testvectors", TOY, "-j1"]) == 1
    assert "the signed message of vector 1 is not the host's" in capsys.readouterr().out


def test_the_random_stream_is_pqm4s():
    assert bytes(islice(surf(), 16)).hex() == "934d60b35624d740b30a7f227af2ae7c"


def test_everything_is_built_and_the_hashing_image_agrees_with_the_simulator(tmp_path):
    assert main(["build", TOY, "-p", "stm32f4discovery", "--out", str(tmp_path)]) == 0
    name = f"crypto_sign_{TOY}_m4"
    assert (tmp_path / f"obj/lib{name}.a").exists()
    assert len([*tmp_path.glob(f"elf/{name}_*.elf"), *tmp_path.glob(f"bin/{name}_*.bin")]) == 10

    printed = Transcript.parse(simulator.run(tmp_path / f"elf/{name}_hashing.elf").output)
    share = 100 * printed.numbers("keypair hash cycles")[0] / printed.numbers("keypair cycles")[0]
    (row,) = benchmark(rig(), catalog.parse(TOY), ["keygen"], 1).rows
    assert share == pytest.approx(row.hashing_percent, abs=1.5)
    assert share < 100


@pytest.mark.needs("arm-none-eabi-gcc")
def test_the_hashing_image_counts_kernels_that_run_from_ram():
    printed = rig(opt="ram").run(catalog.parse(TOY), "hashing", [METER_CYCLES, 1], 0)
    (hashing,), (whole,) = (
        printed.numbers(f"keypair {unit}") for unit in ("hash cycles", "cycles")
    )
    assert 0.9 < hashing / whole <= 1


@pytest.mark.needs("arm-none-eabi-gcc")
def test_lto_has_rows_of_its_own_and_hashes_as_often():
    plain, lto = (
        benchmark(rig(lto=lto), catalog.parse(TOY), ["keygen"], 1).rows[0] for lto in (False, True)
    )
    assert (plain.opt, lto.opt) == ("speed", "speed+lto")
    assert lto.hash_calls == plain.hash_calls
    assert lto.code_bytes != plain.code_bytes


def place(folder, phase, name, text):
    path = folder / phase / "crypto_sign/some_scheme/ref" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def speed(keypair):
    return f"keypair cycles:\r\n{keypair}\r\nsign cycles:\r\n2000\r\nverify cycles:\r\n3\r\n"


def converted(form, folder, capsys):
    assert main(["convert", form, "--results", str(folder)]) == 0
    out, err = capsys.readouterr()
    return out.splitlines(), err


def test_pqm4s_own_files_are_pooled_into_its_tables(tmp_path, capsys):
    place(tmp_path, "speed", "1_0", speed(1000))
    place(tmp_path, "speed", "2_0", speed(1003))
    place(tmp_path, "speed", "3_0", speed(9) + "ERROR Signature did not verify correctly!\n")
    hashing = "keypair hash cycles:\n1\nsign hash cycles:\n500\nverify hash cycles:\n2\n"
    place(tmp_path, "hashing", "1_0", speed(1000) + hashing)

    lines, err = converted("csv", tmp_path, capsys)
    assert "3_0 is left out" in err
    assert {line.count(",") for line in lines} == {10}
    assert [line.rstrip(",") for line in lines if "Evaluation" in line] == [
        f"{name} Evaluation" for name in ("Speed", "Memory", "Hashing", "Size")
    ]
    assert lines[1].startswith("Key Encapsulation Schemes,")
    assert lines[2].endswith(",Decapsulation [cycles] (min),Decapsulation [cycles] (max)")
    assert lines[5] == "some_scheme (2 executions),ref,1001,1000,1003,2000,2000,2000,3,3,3"
    assert "some_scheme,ref,0.1,25.0,66.7,,,,,," in lines

    lines, _ = converted("md", tmp_path, capsys)
    assert lines[:2] == ["# Speed Evaluation", "## Key Encapsulation Schemes"]
    assert lines[5].startswith("| scheme | implementation | key generation [cycles] | sign [")
    assert lines[6].startswith("| ------ | -------------- | ---")
    assert "| ref | AVG: 1,001 <br /> MIN: 1,000 <br /> MAX: 1,003 | AVG: 2,000 " in lines[7]
    assert "| some_scheme | ref | 0.1% | 25.0% | 66.7% |" in lines


def test_a_run_replaces_our_files_and_keeps_pqm4s_apart(tmp_path, capsys):
    place(tmp_path, "speed", "1_0", speed(1000))
    for signs in ([1, 2, 3], [5, 7]):
        cycles = {"keygen": [9], "sign": signs, "verify": signs}
        record = raw.Record("crypto_sign", "some_scheme", "ref", cycles, projected=True)
        raw.write(tmp_path, record, raw.PHASES, "simulated.")
    lines, err = converted("csv", tmp_path, capsys)
    assert lines[5] == "some_scheme (2 executions; 1 of key generation),ref,9,9,9,6,5,7,6,5,7"
    assert "projected" in err
    assert len(list(tmp_path.glob("speed/*/*/*/*"))) == 3


def test_with_nothing_to_convert_it_says_so(tmp_path, capsys):
    assert main(["convert", "md", "--results", str(tmp_path)]) == 2
    assert "'hbsm4 bench' writes them" in capsys.readouterr().err
