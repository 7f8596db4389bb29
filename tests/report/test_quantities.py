"""Quantities as people type them."""

import argparse

import pytest

from hbsm4.cli.arguments import whole_number
from hbsm4.cli.quantities import count, megahertz, seconds, size

RIGHT = {
    count: {
        2**20: ["2^20", "2**20", "2 ^ 20", "1<<20", "2\u00b2\u2070", "0x100000", "1Mi", "1048576"],
        10**6: ["1e6", "1E+6", "1,000,000", "1.000.000", "1 000 000", "1\u202f000\u202f000", "1M"],
        1500: ["1.5k", "1,5k", "1,500", "1'500", "1_500", " 1500 ", "1.5 thousand", "1.5e3"],
        2**64: ["2^64"],
    },
    size: {
        256 << 10: ["256k", "256K", "256 KiB", "256kB", "0x40000", "0.25MB", "2^18", "262,144 B"],
        1331: ["1.3k"],
        0: ["0"],
    },
    megahertz: {
        168: [
            "168",
            "168.000",
            "168MHz",
            "168 mhz",
            "168M",
            "168000000",
            "168e6",
            "168e6 Hz",
            "0.168GHz",
        ],
        32.768: ["32.768", "32768kHz", "32,768,000"],
    },
    seconds: {
        0.05: ["50ms", "50 MS", "0.05s", "0,05 s", ".05sec", "50,000us", "50000\u00b5s", "5e-2s"],
        1.5: ["1,500ms", "1.500s"],
    },
}
WRONG = {
    count: ["", "0", "-1", "1.5", "1.000", "1,00,0", "many", "2^", "2^999", "nan", "9" * 5000],
    size: ["256 kbit", "1.5", "k", "50ms", "16.000", "16,00", "1024,000", "1..2k"],
    megahertz: ["0", "fast", "168ms", "inf"],
    seconds: ["50", "50MHz", "-5ms"],
}


@pytest.mark.parametrize("parse", RIGHT)
def test_every_spelling_gives_its_value(parse):
    expected = {text: value for value, texts in RIGHT[parse].items() for text in texts}
    assert {text: parse(text) for text in expected} == expected


@pytest.mark.parametrize("parse", WRONG)
def test_nonsense_and_ambiguity_are_refused(parse):
    for text in WRONG[parse]:
        with pytest.raises(ValueError, match=r"is not|too large|two ways|above 0|characters"):
            parse(text)


def test_a_flag_with_a_range_reads_as_the_others_do():
    parse = whole_number(1, 2000)
    assert {parse(text) for text in ("1024", "1,024", "1_024", "2^10")} == {1024}
    for text in ("0", "2001", "1.000", "1.024", "1,00", "1,0000", "1_000,000", "1k"):
        with pytest.raises(argparse.ArgumentTypeError, match="not a number from 1 to 2,000"):
            parse(text)
