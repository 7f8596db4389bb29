"""A benchmark's second step: runs its images on the target."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from hbsm4.build import DoesNotFit
from hbsm4.catalog import Scheme
from hbsm4.errors import Error
from hbsm4.measure import effort, expected, projection, streamed, verifier
from hbsm4.measure.images import Images, signer_of
from hbsm4.measure.programs import METER_CYCLES, METER_STACK, Input, Rig
from hbsm4.measure.readings import Readings
from hbsm4.measure.request import Request
from hbsm4.measure.transcript import Transcript
from hbsm4.results.raw import LABELS

# A stateless scheme stops making keys, and then stops altogether, once it has spent so many million
# cycles for each message that was asked for.
_KEYPAIR_MILLIONS_PER_MESSAGE = 5
_MILLIONS_PER_MESSAGE = 200
_UNLIMITED = 2**32 - 1


@dataclass
class Runs:
    rounds: dict[str, Readings] = field(default_factory=dict)
    """The runs that make keys, sign and verify in turn, by the name of their main."""
    verifications: list[verifier.Batch] = field(default_factory=list)
    """Of the host's signatures, where the target's own are not enough."""
    probes: list[verifier.Batch] = field(default_factory=list)
    """The verifications from which the expected cycles follow."""
    stream: streamed.Streamed | None = None
    skipped: dict[str, str] = field(default_factory=dict)
    """Why an operation was not run."""
    too_large: list[str] = field(default_factory=list)
    """Those of them that do not fit the part."""


def run_images(request: Request, rig: Rig, images: Images) -> Runs:
    scheme = request.scheme
    try:
        if not isinstance(scheme, Scheme):
            return _of_directory(request, rig, images)
        if request.stream:
            image, wanted = images.path("stream"), request.operations
            return Runs(stream=streamed.measure(rig, scheme, image, wanted, request.messages))
        return _of_library(scheme, request, rig, images)
    except DoesNotFit as reason:
        return Runs(
            skipped=dict.fromkeys(request.operations, str(reason)), too_large=request.operations
        )


def _of_directory(request: Request, rig: Rig, images: Images) -> Runs:
    """Only pqm4's API is known of it. Each round has a new key, and each phase a run of its own."""
    if request.stream:
        return Runs(skipped=dict.fromkeys(request.operations, "pqm4's API cannot stream"))
    paths = {program: images.path(program) for program in (*images.too_large, *images.built)}
    inputs = [request.messages, _UNLIMITED, _budget(_MILLIONS_PER_MESSAGE, request)]
    rounds, phases = {}, request.phases
    if "speed" in phases:
        rounds["speed"] = _rounds(request, rig, paths["speed"], inputs, paint="stack" in phases)
    if "stack" in phases:
        rounds["stack"] = rig.execute(paths["stack"], [METER_STACK, 1, _UNLIMITED, _UNLIMITED])
    if "hashing" in phases:
        rounds["hashing"] = _rounds(request, rig, paths["hashing"], inputs, paint=False)
    if "heap" in paths:
        timed = len(rounds["speed"].costs["keypair"])
        rounds["heap"] = rig.execute(paths["heap"], [METER_CYCLES, timed, _UNLIMITED, _UNLIMITED])
    return Runs(rounds)


def _of_library(scheme: Scheme, request: Request, rig: Rig, images: Images) -> Runs:
    """One run gives all the figures of an operation. A verifier may fit where no signer does."""
    runs = Runs()
    if signing := [operation for operation in request.operations if operation != "verify"]:
        try:
            program = signer_of(scheme, rig)
            runs.rounds[program] = _sign(scheme, request, rig, program, images.path(program))
        except DoesNotFit as reason:
            runs.skipped = dict.fromkeys(signing, f"{reason}; try --stream")
    if "verify" in request.operations:
        length, own = rig.config.message_bytes, runs.rounds.get("speed")
        verified = len(own.transcript.numbers("verify cycles")) if own else 0
        try:
            image = images.path("verify")
            if verified < request.messages or verifier.repeats_signatures(scheme):
                cases = verifier.host_cases(scheme, request.messages, length, rig.config.seed)
                runs.verifications = verifier.run(rig, scheme, image, cases)
            runs.probes = verifier.run(rig, scheme, image, expected.probes(scheme, length))
        except DoesNotFit as reason:
            runs.skipped["verify"] = str(reason)
    elif scheme.binding.hash_folder and not runs.skipped:  # a wrong kernel agrees with itself
        verifier.costs_of_valid(rig, scheme, verifier.host_cases(scheme, 1, 0))
    runs.too_large = [*runs.skipped]
    return runs


def _sign(scheme: Scheme, request: Request, rig: Rig, program: str, image: Path) -> Readings:
    if "sign" not in request.operations:  # a key is known to be good only once it has signed
        request = replace(request, messages=1)
    messages = request.messages
    if program == projection.PROGRAM:
        return projection.run(rig, scheme, image, messages)
    each = (_KEYPAIR_MILLIONS_PER_MESSAGE, _MILLIONS_PER_MESSAGE)
    inputs = [messages, *(_budget(millions, request) for millions in each)]
    work = effort.rounds(scheme, messages, rig.config.message_bytes)
    readings = _rounds(request, rig, image, inputs, paint=True, hash_calls=work)
    if scheme.stateful and (signed := len(readings.transcript.numbers("sign cycles"))) != messages:
        raise Error(f"of {messages} messages, only {signed} were signed")
    return readings


def _rounds(
    request: Request,
    rig: Rig,
    image: Path,
    inputs: Sequence[int],
    paint: bool,
    hash_calls: int | None = None,
) -> Readings:
    """Runs mupq/crypto_sign/rounds.c. The inputs are the messages and the two budgets."""
    labels = [LABELS[operation] for operation in request.all_operations]

    def same_rounds(timed: Transcript) -> list[Input]:
        new_keys = _UNLIMITED if inputs[1] == _UNLIMITED else 0
        return [len(timed.numbers(f"{labels[1]} cycles")), new_keys, _UNLIMITED]

    readings = rig.measure(image, inputs, hash_calls, same_rounds, paint)
    keys, sent, received = (len(readings.costs[label]) for label in labels)
    if not 0 < sent == received <= inputs[0] or not keys:
        raise Error(f"of {inputs[0]} rounds, the firmware began {sent} and ended {received}")
    return readings


def _budget(millions_per_message: int, request: Request) -> int:
    return min(millions_per_message * request.messages, _UNLIMITED)
