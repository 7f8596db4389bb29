"""Tests one scheme on the target, one of the library's against answers from the host."""

import contextlib
import hashlib
from collections.abc import Callable
from dataclasses import dataclass

from hbsm4 import build, native
from hbsm4.catalog import Scheme
from hbsm4.catalog.handwritten import Directory
from hbsm4.catalog.hashes import Hash
from hbsm4.errors import Error, UsageError
from hbsm4.link import Device
from hbsm4.measure import effort, hashes, room, streamed, verifier
from hbsm4.measure.programs import Rig
from hbsm4.measure.verifier import Case
from hbsm4.platform_names import MOVED

_MESSAGE_BYTES = 32
_MOST_SIGNATURES = 40  # mupq/crypto_sign/test_library.c makes no more
_VALID_CASES = 2
_HANDWRITTEN_ROUNDS = 3
_STREAMED_MESSAGE_BYTES = 1300  # two frames and part of a third

# The checks of mupq/crypto_sign/test_library.c. A run that leaves one out has not passed.
_CHECKS = (
    "a key pair is made",
    "the public key is the host's",
    "the signature is the host's",
    "a signature made in place is valid",
    "a changed signature is refused",
    "a signature of another length is refused",
    "a changed message is refused",
    "another public key is refused",
    "a cut message is not opened",
    "a message opens in place",
    "no buffer is overrun",
)
_STATEFUL_CHECKS = (
    "the index advances",
    "the last signature is valid",
    "a spent key writes nothing",
)


@dataclass(frozen=True)
class Passed:
    checks: int
    """0 if the scheme could not be tested at all."""
    limitation: str = ""


def selftest(rig: Rig, scheme: build.Entry, stream: bool = False) -> Passed:
    """Raises Error, which names the checks, if any of them fails."""

    def attempt(rig: Rig) -> Passed:
        if isinstance(scheme, Directory):
            return Passed(_handwritten(rig, scheme), "not streamed: pqm4's API cannot" * stream)
        hashes.require_right_for(rig, scheme)
        return _library(rig, scheme, stream)

    return unless_too_large(rig, scheme, attempt)


def selftest_hash(rig: Rig, hash_: Hash) -> Passed:
    """Its known answers on this rig, and each of its kernels in the build that links it."""
    checks = hashes.require_right(rig, hash_)
    for own, schemes in hashes.builds_of(hash_, rig.config):
        checks += hashes.require_right(own, hash_)
        for scheme in schemes:
            try:
                checks += selftest(own, scheme).checks
            except UsageError:
                raise
            except Error as error:
                raise Error(
                    f"{scheme.binding.kernel} is not the C's twin in {scheme.name} on "
                    f"{own.target.name}: {error}"
                ) from None
    return Passed(checks, "" if hash_.folder else "it is no folder; its schemes' tests cover it")


def unless_too_large(rig: Rig, scheme: build.Entry, attempt: Callable[[Rig], Passed]) -> Passed:
    """A scheme that does not fit has made no check, and is told where it would fit."""
    try:
        used, passed = room.attempt_with_room(rig, scheme, attempt)
    except build.DoesNotFit as reason:
        return Passed(0, str(reason))
    remarks = (MOVED * (used is not rig), passed.limitation)
    return Passed(passed.checks, "; ".join(filter(None, remarks)))


def _handwritten(rig: Rig, directory: Directory) -> int:
    lines = rig.run(directory, "test", [_HANDWRITTEN_ROUNDS]).lines
    checks = sum(line.startswith("OK ") for line in lines)
    if checks != 2 * _HANDWRITTEN_ROUNDS:
        raise Error(f"the firmware made {checks} checks, and not {2 * _HANDWRITTEN_ROUNDS}")
    return checks


def _library(rig: Rig, scheme: Scheme, stream: bool) -> Passed:
    quick = scheme.building_calls() <= rig.target.quick_hash_calls
    why = "its trees are too large to build quickly"
    if scheme.signs_on_host_only and stream:
        return _streamed_verification(rig, scheme)
    if quick and not stream:
        with contextlib.suppress(build.DoesNotFit):
            return Passed(_whole(rig, scheme))
    if quick or stream:
        try:
            return _streamed(rig, scheme, hosts_key=scheme.stateful and not quick)
        except build.DoesNotFit as reason:
            why = f"with the signer, {reason}"
    return Passed(_verification(rig, scheme), f"verification alone: {why}")


def _whole(rig: Rig, scheme: Scheme) -> int:
    build.image(scheme, "test", rig.config)  # if it does not fit, the host need make no key
    seed = streamed.seed_for(scheme, rig.config.seed)
    message = hashlib.shake_256(seed).digest(_MESSAGE_BYTES)
    signer = native.Signer(scheme, store=native.IN_KEY)
    public_key, secret_key = signer.keygen(seed)
    answers = [seed, public_key, message, signer.sign(secret_key, message)]

    work = effort.rounds(scheme, _MOST_SIGNATURES, _MESSAGE_BYTES)
    lines = rig.run(scheme, "test", answers, work).lines
    expected = _CHECKS + (_STATEFUL_CHECKS if scheme.stateful else ())
    if missing := [check for check in expected if f"OK {check}" not in lines]:
        raise Error(f"the firmware did not check that {missing[0]}")
    return len(expected)


def _flipped(data: bytes, place: int) -> bytes:
    changed = bytearray(data)
    changed[place] ^= 1
    return bytes(changed)


def _streamed(rig: Rig, scheme: Scheme, hosts_key: bool) -> Passed:
    """The device has neither the message nor the signature whole."""
    seed = streamed.seed_for(scheme, rig.config.seed)
    message = hashlib.shake_256(seed).digest(_STREAMED_MESSAGE_BYTES)
    held, image = {}, build.image(scheme, "stream", rig.config)
    with streamed.connected(rig, scheme, image, _MOST_SIGNATURES, len(message)) as (device, _):
        if hosts_key:
            signer, key, secret_key = streamed.load_sparse_key(device, 1, rig.config.seed)
        else:
            signer = native.Signer(scheme, store=native.IN_KEY)
            key, secret_key = signer.keygen(seed)
            held["the public key is the host's"] = device.keygen(seed) == key
        signature = device.sign(key, message)
        held["the signature is the host's"] = signature == signer.sign(secret_key, message)
        held |= _streamed_verdicts(device, key, message, signature)
    limitation = "streamed, with a key from the host" if hosts_key else "streamed"
    return Passed(_count_held(held), limitation)


def _streamed_verdicts(
    device: Device, key: bytes, message: bytes, signature: bytes
) -> dict[str, bool]:
    return {
        "a valid signature is accepted": device.verify(key, message, signature),
        "a changed signature is refused": not device.verify(key, message, _flipped(signature, -1)),
        "a longer message is refused": not device.verify(key, message + b"\0", signature),
    }


def _count_held(held: dict[str, bool]) -> int:
    if failed := [check for check in held if not held[check]]:
        raise Error(f"streamed, it is not so that {failed[0]}")
    return len(held)


def _streamed_verification(rig: Rig, scheme: Scheme) -> Passed:
    ((key, message, signature),) = verifier.host_cases(scheme, 1, _STREAMED_MESSAGE_BYTES)
    image = build.image(scheme, "stream", rig.config)
    with streamed.connected(rig, scheme, image, _MOST_SIGNATURES, len(message)) as (device, _):
        held = _streamed_verdicts(device, key, message, signature)
    return Passed(_count_held(held), "streamed, verification alone: it signs on the host")


def _verification(rig: Rig, scheme: Scheme) -> int:
    valid = verifier.host_cases(scheme, _VALID_CASES, _MESSAGE_BYTES, rig.config.seed)
    key, message, signature = valid[-1]
    forged = {
        "a signature changed at its start": Case(key, message, _flipped(signature, 0)),
        "a signature changed midway": Case(key, message, _flipped(signature, len(signature) // 2)),
        "a signature changed at its end": Case(key, message, _flipped(signature, -1)),
        "a cut signature": Case(key, message, signature[:-1]),
        "a signature with a byte added": Case(key, message, signature + b"\0"),
        "a changed message": Case(key, _flipped(message, 0), signature),
        "another public key": Case(_flipped(key, -1), message, signature),
    }
    verdicts = [v.valid for v in verifier.verify(rig, scheme, [*valid, *forged.values()])]
    if not all(verdicts[: len(valid)]):
        raise Error("the firmware refused a valid signature from the host")
    for what, accepted in zip(forged, verdicts[len(valid) :], strict=True):
        if accepted:
            raise Error(f"the firmware accepted {what}")
    return len(verdicts)
