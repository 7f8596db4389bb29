"""The two kinds of scheme, as far as they are measured differently. benchmark.py does the rest."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from hbsm4 import build
from hbsm4.catalog import Scheme
from hbsm4.catalog.handwritten import KEM, SIGN, Directory
from hbsm4.errors import Error
from hbsm4.measure import effort, expected, projection, streamed, verifier
from hbsm4.measure.programs import METER_STACK, Cost, Input, Readings, Rig
from hbsm4.measure.transcript import Transcript
from hbsm4.results import DIRECTORY, KEM_OPERATIONS, LIBRARY, OPERATIONS
from hbsm4.results.raw import LABELS, Record
from hbsm4.toolchain import elf

# A stateless scheme stops making keys, and then stops altogether, once it has spent so many million
# cycles for each message that was asked for.
_KEYPAIR_MILLIONS_PER_MESSAGE = 5
_MILLIONS_PER_MESSAGE = 200
_UNLIMITED = 2**32 - 1


class Sizes(NamedTuple):
    public_key: int
    secret_key: int
    signature: int
    """A KEM's ciphertext."""


@dataclass(frozen=True)
class Calls:
    """The measured calls of one operation, from which one row is made."""

    image: Path
    costs: Sequence[Cost]
    projected: bool = False
    expected: int | None = None
    has_stack: bool = True
    with_line: "Calls | None" = None
    """Of a streamed operation, the same calls with the serial line's time."""


@dataclass
class Runs:
    """By operation."""

    calls: dict[str, Calls] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    """Why it has no calls."""


class Subject(ABC):
    """A scheme on a rig."""

    entry: build.Entry
    origin: str
    kind = SIGN

    def __init__(self, rig: Rig, phases: Collection[str]) -> None:
        self.rig, self.phases = rig, phases

    @property
    def operations(self) -> tuple[str, ...]:
        return KEM_OPERATIONS if self.kind == KEM else OPERATIONS

    @abstractmethod
    def sizes(self, image: Path) -> Sizes: ...

    @abstractmethod
    def run(self, operations: Sequence[str], messages: int) -> Runs:
        """It may measure more operations than it is asked to."""

    @abstractmethod
    def stream(self, operations: Sequence[str], messages: int) -> Runs: ...

    @abstractmethod
    def finish(self, record: Record, runs: Runs, messages: int) -> None:
        """Adds pqm4's stack and hashing figures to a record, as far as the phases ask."""

    def covers_all(self, operations: Sequence[str]) -> bool:
        """Whether a run for these operations measures all three in full."""
        return len(operations) == len(self.operations)

    def has_phase(self, phase: str) -> bool:
        """Whether its rows have that phase's figures."""
        return True

    def _rounds(
        self, program: str, inputs: Sequence[int], work: int | None, paint: bool
    ) -> Readings:
        """Runs mupq/crypto_sign/rounds.c. The inputs are the messages and the two budgets."""
        sending, receiving = (LABELS[operation] for operation in self.operations[1:])

        def same_rounds(timed: Transcript) -> list[Input]:
            new_keys = _UNLIMITED if inputs[1] == _UNLIMITED else 0
            return [len(timed.numbers(f"{sending} cycles")), new_keys, _UNLIMITED]

        image = build.image(self.entry, program, self.rig.config)
        readings = self.rig.measure(image, inputs, work, same_rounds, paint)
        sent, received = len(readings.costs[sending]), len(readings.costs[receiving])
        if not 0 < sent == received <= inputs[0] or not readings.costs["keypair"]:
            raise Error(f"of {inputs[0]} rounds, the firmware began {sent} and ended {received}")
        return readings


class Library(Subject):
    """One run gives all of its figures. The host can sign for it, and knows its work."""

    entry: Scheme
    origin = LIBRARY

    def __init__(self, rig: Rig, phases: Collection[str], scheme: Scheme) -> None:
        super().__init__(rig, phases)
        self.entry = scheme

    def sizes(self, image: Path) -> Sizes:
        scheme = self.entry
        return Sizes(scheme.public_key_bytes, scheme.secret_key_bytes, scheme.signature_bytes)

    def run(self, operations: Sequence[str], messages: int) -> Runs:
        runs = Runs()
        if signing := [operation for operation in operations if operation != "verify"]:
            try:
                # A key is known to be good only once it has signed.
                runs.calls = self._sign(messages if "sign" in operations else 1)
            except build.DoesNotFit as reason:
                runs.skipped = dict.fromkeys(signing, f"{reason}; try --stream")
        if "verify" in operations:
            try:
                runs.calls["verify"] = self._verify(runs.calls.pop("verify", None), messages)
            except build.DoesNotFit as reason:
                runs.skipped["verify"] = str(reason)
        return runs

    def _sign(self, messages: int) -> dict[str, Calls]:
        rig, scheme = self.rig, self.entry
        if effort.is_too_tall(scheme, rig.target):
            costs = projection.project(rig, scheme, messages)
            image = build.image(scheme, projection.PROGRAM, rig.config)
            return {op: Calls(image, costs[LABELS[op]], projected=True) for op in OPERATIONS[:2]}
        budgets = (_budget(_KEYPAIR_MILLIONS_PER_MESSAGE, messages), _whole_budget(messages))
        work = effort.rounds(scheme, messages, rig.config.message_bytes)
        readings = self._rounds("speed", [messages, *budgets], work, paint=True)
        if scheme.stateful and len(readings.costs["sign"]) != messages:
            raise Error(f"of {messages} messages, only {len(readings.costs['sign'])} were signed")
        return {op: Calls(readings.image, readings.costs[LABELS[op]]) for op in OPERATIONS}

    def _verify(self, so_far: Calls | None, messages: int) -> Calls:
        """Of the target's own signatures if they are enough, and else of the host's."""
        rig, scheme = self.rig, self.entry
        length = rig.config.message_bytes
        calls = so_far
        if calls is None or len(calls.costs) < messages or verifier.repeats_signatures(scheme):
            costs = verifier.costs_of_valid(
                rig, scheme, verifier.host_cases(scheme, messages, length)
            )
            calls = Calls(build.image(scheme, "verify", rig.config), costs)
        if probes := expected.probes(scheme, length):
            cycles = [cost.cycles for cost in verifier.costs_of_valid(rig, scheme, probes)]
            calls = replace(calls, expected=expected.cycles_expected(scheme, probes, cycles))
        return calls

    def stream(self, operations: Sequence[str], messages: int) -> Runs:
        runs, measured = Runs(), streamed.measure(self.rig, self.entry, operations, messages)
        for operation in operations:
            if not measured.without[operation]:
                runs.skipped[operation] = "its trees are too tall to build; leave out --stream"
                continue
            without, with_line = (
                Calls(
                    measured.image,
                    costs[operation],
                    expected=self._expected(measured, costs, operation),
                )
                for costs in (measured.without, measured.with_line)
            )
            runs.calls[operation] = replace(without, with_line=with_line)
        return runs

    def _expected(
        self, measured: streamed.Streamed, costs: dict[str, list[Cost]], operation: str
    ) -> int | None:
        if operation != "verify":
            return None
        cycles = [cost.cycles for cost in costs[streamed.PROBES]]
        return expected.cycles_expected(self.entry, measured.probes, cycles)

    def finish(self, record: Record, runs: Runs, messages: int) -> None:
        """Its frames are all written, so painting would read the same, within 8 bytes."""
        for operation, calls in runs.calls.items():
            record.stack[operation] = max(cost.stack_bytes for cost in calls.costs)
        if all(c.hashing_cycles is not None for calls in runs.calls.values() for c in calls.costs):
            for operation, calls in runs.calls.items():
                record.hashing[operation] = [(c.cycles, c.hashing_cycles or 0) for c in calls.costs]


class Handwritten(Subject):
    """Only pqm4's API is known of it. Each round has a new key, and each phase a run of its own."""

    entry: Directory
    origin = DIRECTORY

    def __init__(self, rig: Rig, phases: Collection[str], directory: Directory) -> None:
        super().__init__(rig, phases)
        self.entry, self.kind = directory, directory.kind

    def covers_all(self, operations: Sequence[str]) -> bool:
        return True

    def has_phase(self, phase: str) -> bool:
        return phase in self.phases

    def sizes(self, image: Path) -> Sizes:
        known = elf.symbols(image)
        return Sizes(*(known[f"size_of_{part}"] for part in ("public_key", "secret_key", "output")))

    def run(self, operations: Sequence[str], messages: int) -> Runs:
        if "speed" not in self.phases:
            image = build.image(self.entry, "speed", self.rig.config)
            return Runs({operation: Calls(image, ()) for operation in self.operations})
        inputs = [messages, _UNLIMITED, _whole_budget(messages)]
        readings = self._rounds("speed", inputs, None, paint="stack" in self.phases)
        runs = Runs()
        for operation in self.operations:
            # The simulator knows our hashes by their names, and would miss a directory's own.
            costs = [Cost(c.cycles, c.stack_bytes) for c in readings.costs[LABELS[operation]]]
            runs.calls[operation] = Calls(readings.image, costs, has_stack=readings.followed_stack)
        return runs

    def stream(self, operations: Sequence[str], messages: int) -> Runs:
        return Runs(skipped=dict.fromkeys(operations, "pqm4's API cannot stream"))

    def finish(self, record: Record, runs: Runs, messages: int) -> None:
        if "stack" in self.phases:
            painted = self.rig.run(self.entry, "stack", [METER_STACK, 1, _UNLIMITED, _UNLIMITED])
            for operation in self.operations:
                depths = painted.numbers(f"{LABELS[operation]} stack usage")
                if len(depths) != 1:
                    raise Error(f"its stack image gave {len(depths)} figures for one {operation}")
                record.stack[operation] = depths[0]
        if "hashing" in self.phases:
            inputs = [messages, _UNLIMITED, _whole_budget(messages)]
            readings = self._rounds("hashing", inputs, None, paint=False)
            for operation in self.operations:
                label = LABELS[operation]
                parts = map(
                    self.rig.target.count, readings.transcript.numbers(f"{label} hash cycles")
                )
                wholes = (cost.cycles for cost in readings.costs[label])
                record.hashing[operation] = [*zip(wholes, parts, strict=False)]
                if any(part > whole for whole, part in record.hashing[operation]):
                    raise Error(
                        f"its {operation} counts more cycles of hashing than it takes in all; "
                        "time no hash twice under PROFILE_HASHING, or add --nohashing"
                    )


def _budget(millions_per_message: int, messages: int) -> int:
    return min(millions_per_message * messages, _UNLIMITED)


def _whole_budget(messages: int) -> int:
    return _budget(_MILLIONS_PER_MESSAGE, messages)


def subject_of(rig: Rig, entry: build.Entry, phases: Collection[str]) -> Subject:
    if isinstance(entry, Directory):
        return Handwritten(rig, phases, entry)
    return Library(rig, phases, entry)
