"""Ctrl-C is held while the library runs, and is neither lost nor left waiting for long."""

import signal

import pytest

from hbsm4 import catalog, native
from hbsm4.native import interrupts
from support.keys import fresh_key, seed_for

pytestmark = pytest.mark.once


def press():
    signal.raise_signal(signal.SIGINT)


def test_it_waits_for_the_outermost_block():
    done = []
    with pytest.raises(KeyboardInterrupt), interrupts.held():
        with interrupts.held():
            press()
        done.append("the rest")
    assert done and signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_programs_own_handler_stays():
    seen = []
    before = signal.signal(signal.SIGINT, lambda *_: seen.append("pressed"))
    try:
        with interrupts.held():
            press()
            assert seen
    finally:
        signal.signal(signal.SIGINT, before)


def test_it_ends_the_reading_of_a_long_message():
    signer, _, secret_key = fresh_key("ecdsa-p256")
    pieces = iter([b"piece"] * 100)
    with pytest.raises(KeyboardInterrupt):
        signer.sign(secret_key, lambda: (press() or piece for piece in pieces))
    assert len(list(pieces)) == 99


def test_the_cache_still_answers_so_that_no_tree_is_built_first():
    scheme = catalog.parse("lms-sha256-h10-w1")

    def questions(disturb):
        asked = []

        def find(node):
            asked.append(node)
            disturb()
            return bytes(scheme.n)

        return asked, lambda: native.Signer(scheme, cache=find).keygen(seed_for(scheme))

    usual, keygen = questions(lambda: None)
    keygen()
    disturbed, keygen = questions(press)
    with pytest.raises(KeyboardInterrupt):
        keygen()
    assert disturbed == usual and len(usual) > 1
