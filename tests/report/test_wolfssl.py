"""Which rows the tables beside wolfSSL's take."""

from dataclasses import replace

import pytest

from hbsm4 import results
from hbsm4.report.publications import wolfssl
from hbsm4.results import shipped

pytestmark = pytest.mark.once

SHIPPED = results.load(shipped.RESULTS)
RSA = next(r for r in SHIPPED if (r.scheme, r.operation, r.mhz) == ("rsa2048-pss", "verify", 168))


def lines(rows, table="wolfssl-speed"):
    found = wolfssl.section(rows).tables[table]
    return [dict(zip(found.titles, line, strict=True)) for line in found.rows]


def line_of(title, rows):
    return next(line for line in lines(rows) if line["the post's row"] == title)


def test_each_row_of_the_post_has_ours_beside_it():
    theirs = [line for line in lines(SHIPPED) if line["the post"]]
    assert len(theirs) == 26 and wolfssl.section(SHIPPED).missing == ""
    for line in theirs:
        assert float(line["ratio"]) == pytest.approx(
            float(line["the post"]) / float(line["ours"]), abs=0.01
        )
        assert line["stack"] and line["heap"] == 0
    assert line_of("RSA 2048 public", SHIPPED)["operation"] == "verify"
    assert line_of("DH 2048 agree", SHIPPED)["operation"] == "decaps"
    assert all(line["Cortex-M4: stack"] for line in lines(SHIPPED, "wolfssl-memory"))


def test_the_verifiers_are_in_the_order_of_their_time():
    found = lines(SHIPPED, "wolfssl-verifiers")
    times = [float(line["ms"]) for line in found]
    assert times == sorted(times) and found[0]["times RSA-2048's"] == "1.00"


@pytest.mark.parametrize(
    "change",
    [
        {"mhz": 24},
        {"platform": "sim"},
        {"message_bytes": 1000},
        {"origin": "directory"},
        {"kernels": "stm32f439/hash_unit"},
    ],
    ids=str,
)
def test_a_row_that_was_measured_otherwise_is_left_out(change):
    assert line_of("RSA 2048 public", [RSA])["ours"]
    assert line_of("RSA 2048 public", [replace(RSA, **change)])["ours"] is None
    assert "--set wolfssl" in wolfssl.section([RSA]).missing


def test_the_fastest_build_is_taken():
    slower = replace(RSA, opt="size", cycles_mean=10**7, milliseconds=59.5)
    for rows in ([RSA, slower], [slower, RSA]):
        assert line_of("RSA 2048 public", rows)["ours"] == f"{RSA.milliseconds:.3f}"


def test_a_users_directory_takes_the_place_of_the_figures_that_ship():
    own = replace(RSA, scheme="MLDSA_44", implementation="mine", origin="directory")
    assert line_of("ML-DSA 44 verify", [own])["scheme"].startswith("MLDSA_44/mine")
    assert line_of("ML-DSA 44 sign", [own])["ours"] is None
    assert line_of("ML-DSA 65 sign", [own])["scheme"].startswith("ml-dsa-65/m4f ")
    notes = wolfssl.section([own]).tables["wolfssl-speed"].notes
    number = line_of("ML-DSA 44 verify", [own])["scheme"].split()[-1]
    assert "shipped" not in next(note for note in notes if note.startswith(number))
    assert any("cc2c1b9" in note for note in notes)
