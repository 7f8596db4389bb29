"""The kernels of long arithmetic and their portable twins, against Python's integers."""

import random
import struct

import pytest

pytestmark = pytest.mark.once

FLAVOURS = ["armv7em", "portable"]


def numbers(words, rng):
    """With words that make carries run, or stop just short."""
    yield from (0, 1, (1 << 32 * words) - 1, rng.getrandbits(32 * words))
    choices = (0, 0, 1, 2**31, 2**32 - 2, 2**32 - 1, 2**32 - 1)
    for _ in range(12):
        chosen = [rng.choice([*choices, rng.getrandbits(32)]) for _ in range(words)]
        yield sum(word << 32 * place for place, word in enumerate(chosen))


def modulus(image, value, words):
    place = image.buffers[4].fill(value.to_bytes(4 * words, "little"))
    return struct.pack("<4I", place, words, pow(-value, -1, 2**32), 0)


@pytest.mark.parametrize("flavour", FLAVOURS)
@pytest.mark.parametrize("words", [16, 32, 48, 64, 96])
def test_montgomerys_multiplication(baseline, flavour, words):
    image, rng, r = baseline("rsa3072-pss", flavour), random.Random(words), 1 << 32 * words
    cycles = {"hbs_long_square": set(), "hbs_long_multiply": set(), "hbs_long_reduce": set()}

    def call(function, *lengths_and_numbers):
        given = [number.to_bytes(4 * words * n, "little") for n, number in lengths_and_numbers]
        _, out, *_ = image.call(function, *given, modulus(image, m, words), misalign=0)
        cycles[function].add(image.last.cycles)
        return int.from_bytes(out, "little")

    moduli = [number | r >> 1 | 1 for number in numbers(words, rng)]
    for a, m in zip(numbers(words, rng), moduli, strict=True):
        b, junk = rng.choice([*numbers(words, rng)]), rng.getrandbits(64 * words)
        assert call("hbs_long_square", (2, junk), (1, a)) == a * a
        assert call("hbs_long_multiply", (2, junk), (1, a), (1, b)) == a * b + junk % r
        for total in (a * b, junk, r * r - 1):
            assert call("hbs_long_reduce", (1, b), (2, total)) % m == total * pow(r, -1, m) % m
    assert [len(each) for each in cycles.values()] == [1, 1, 1]


@pytest.mark.parametrize("flavour", FLAVOURS)
@pytest.mark.parametrize(("entries", "words"), [(4, 8), (32, 16), (16, 32)])
def test_each_entry_is_selected_by_the_same_path(baseline, flavour, entries, words):
    image, size, paths = baseline("rsa3072-pss", flavour), 4 * words, set()
    table = random.Random(0).randbytes(entries * size)
    for index in range(entries):
        given = b"\xff" * size, table, entries, words, index
        _, out, _ = image.call("hbs_select_entry", *given, misalign=0, trace=True)
        assert out == table[index * size :][:size]
        paths.add((image.last.cycles, image.last.trace))
    assert len(paths) == 1


def test_the_verifiers_division(baseline):
    """Numbers near n, and moduli with few set bits, make its estimates too large."""
    image, rng, r = baseline("rsa3072-pss"), random.Random(1), 1 << 3072
    for n in (number | r >> 1 | 1 for number in [(r >> 160) - 1, *numbers(96, rng)]):
        near = [n - 1, n - (r >> 160), n - (r >> 129), n // 2, n // 2 + 1, n >> 128, n >> 32]
        for s in near + [number % n for number in numbers(96, rng)]:
            given = bytes(384), s.to_bytes(384, "little"), modulus(image, n, 96)
            _, out, *_ = image.call("hbs_rsa_times_r", *given, misalign=0)
            assert int.from_bytes(out, "little") == s * r % n
