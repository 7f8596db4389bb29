"""hbsm4 choose, on the shipped rates; and the counting that its bound rests on."""

import csv
import io
import random
import re
import shlex
import statistics
from collections import defaultdict
from itertools import pairwise

import pytest

from hbsm4 import catalog
from hbsm4.cli import main
from hbsm4.estimate import budget, rates, work
from hbsm4.results import shipped
from hbsm4.simulator import parts

pytestmark = pytest.mark.once


@pytest.fixture
def choose(capsys):
    def run(words):
        assert main(["choose", "--format", "csv", *shlex.split(words)]) == 0
        return list(csv.DictReader(io.StringIO(capsys.readouterr().out)))

    return run


@pytest.mark.parametrize("width", [1, 2, 4, 8])
@pytest.mark.parametrize("name", ["sha256", "sha256_192"])
def test_mean_and_worst_steps_against_digests(name, width):
    scheme = catalog.parse(f"lms-{name}-h5-w{width}")
    draw = random.Random(width)
    drawn = [work.chains_of_digest(draw.randbytes(scheme.n), width) for _ in range(1000)]
    mean, worst = work.mean_verification(scheme, 0), work.worst_verification(scheme, 0)
    assert statistics.mean(each.step for each in drawn) == pytest.approx(mean.step, rel=0.01)
    assert statistics.mean(each.start for each in drawn) == pytest.approx(mean.start, rel=0.01)

    # The steps depend on the digest through its checksum alone, so one digest for each will do.
    digits, last = 8 * scheme.n // width, 2**width - 1
    most = 0
    for total in range(digits * last + 1):
        full, rest = divmod(total, last)
        digest = ((rest + 1 << full * width) - 1).to_bytes(scheme.n, "big")
        most = max(most, work.chains_of_digest(digest, width).step)
    assert worst.step == most


@pytest.mark.parametrize("ours", rates.PARTS.values(), ids=rates.PARTS)
def test_wait_states_are_the_simulated_part_s(ours):
    part = parts.find(ours.title.lower())
    assert [ours.wait_states(mhz) for mhz in range(1, ours.clocks[-1] + 1)] == [
        part.wait_states(mhz) for mhz in range(1, part.interface.top_mhz + 1)
    ]


@pytest.mark.parametrize("core", rates.PARTS)
def test_every_candidate_has_rates_for_speed_and_size(core):
    options = budget.options(budget.Budget(1, 0, 24, 0, core=core), rates.load(shipped.RATES))
    for opt in ("speed", "size"):
        assert [o.scheme for o in options if o.opt == opt] == list(budget.candidates())
    assert all(0 < option.mean < option.time for option in options)


def test_what_is_listed_fits_and_is_in_order(choose):
    limits = "--max-time 900ms --max-signature 3k --max-ram 2k --max-flash 32k"
    lines = choose(f"--signatures 2^20 --clock 168MHz --all {limits}")
    assert len({line["opt"] for line in lines}) > 1
    for line in lines:
        assert catalog.parse(line["scheme"]).signatures == int(line["signs"]) >= 2**20
        assert float(line["mean ms"]) < float(line["bound ms"]) <= 900
        assert int(line["signature"]) <= 3072
        assert int(line["RAM"]) <= 2048 and int(line["flash"]) <= 32768
    means, bounds = ([float(line[f"{name} ms"]) for line in lines] for name in ("mean", "bound"))
    assert means == sorted(means) and bounds != sorted(bounds)


@pytest.mark.parametrize("wait_states", [0, 4])
def test_a_taller_tree_always_costs_more(wait_states):
    job = budget.Budget(1, 59, 24, wait_states, cnsa2=True)
    heights = defaultdict(list)
    for option in budget.fitting(job, budget.options(job, rates.load(shipped.RATES))):
        scheme = option.scheme
        heights[rates.group_of(scheme), scheme.widths, option.opt].append(option)
    assert len(heights) > 40
    for ranked in heights.values():
        for faster, slower in pairwise(ranked):
            assert faster.mean < slower.mean and faster.scheme.heights < slower.scheme.heights


def test_the_best_build_depends_on_the_clock(choose):
    def best(words):
        return choose(f"--cnsa2 --bits 256 {words}")[0]["opt"]

    assert (best("--clock 24"), best("--clock 168"), best("--sort flash")) == (
        "speed",
        "looped",
        "size",
    )


def test_rules_keep_their_families(choose):
    def schemes(words):
        return {catalog.parse(line["scheme"]) for line in choose(f"--all --signatures 1 {words}")}

    cnsa2 = schemes("--cnsa2")
    assert len(cnsa2) == 80 + 12
    assert all(scheme.nist_approved and len(scheme.heights) == 1 for scheme in cnsa2)
    assert [scheme.family for scheme in schemes("--stateless")] == ["slhdsa"] * (12 + 6)
    assert [scheme.nist_approved for scheme in schemes("--stateless --approved")] == [True] * 12
    assert {scheme.n for scheme in schemes("--bits 256")} == {32}


def test_time_includes_the_image_and_the_wait_states(choose):
    def milliseconds(words):
        lines = choose(f"--cnsa2 --all {words}")
        wanted = (line for line in lines if line["scheme"] == "lms-sha256-h10-w4")
        return next(float(line["mean ms"]) for line in wanted if line["opt"] == "speed")

    cycles_a_byte = (milliseconds("--image 1M") - milliseconds("--image 0")) * 24e3 / 2**20
    assert 20 < cycles_a_byte < 40
    unhindered = milliseconds("--clock 168 --wait-states 0")
    assert unhindered == pytest.approx(milliseconds("--clock 24") / 7, rel=0.01)
    assert unhindered < milliseconds("--clock 168 --wait-states 4") < milliseconds("--clock 168")


@pytest.mark.parametrize(
    "words",
    [
        "--max-time 1ms",
        "--max-flash 0",
        "--cnsa2 --signatures 1e9",
        "--signatures 2^70",
        "--max-time 300ms --max-signature 1000 --max-flash 4k",
        "--stateless --max-ram 100 --max-signature 1k --max-time 0s",
    ],
)
def test_each_cure_is_enough_and_no_more_than_enough(words, capsys):
    assert main(["choose", *words.split()]) == 1
    cures = re.findall(r"^  (--.*)  \(for ([\w-]+)", capsys.readouterr().err, re.MULTILINE)
    assert cures
    for flags, scheme in cures:
        assert main(["choose", "--all", *words.split(), *flags.split()]) == 0
        assert scheme in capsys.readouterr().out
        less = re.sub(r"(--max-\S+ )([\d.]+)", lambda m: f"{m[1]}{int(float(m[2]) * 0.98)}", flags)
        less = re.sub(r"2\^(\d+)", lambda m: f"2^{int(m[1]) + 1}", less)
        assert main(["choose", *words.split(), *less.split()]) == 1


@pytest.mark.parametrize(
    ("words", "cure"),
    [
        ("--cnsa2 --stateless", "drop"),
        ("--clock 180MHz", "--wait-states"),
        ("--max-time 50", "50ms"),
        ("--image big", "256k"),
    ],
)
def test_an_unusable_budget_gets_one_line(words, cure, capsys):
    assert main(["choose", *words.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cure in line
