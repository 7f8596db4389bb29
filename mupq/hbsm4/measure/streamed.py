"""Measures operations whose message and signature pass over the serial line.

It runs mupq/crypto_sign/stream.c once, and has two figures for each call: all of its cycles, and
those outside the two functions through which the link reads and writes.
"""

import contextlib
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from hbsm4 import native
from hbsm4.catalog import Scheme
from hbsm4.errors import Error
from hbsm4.link import Device
from hbsm4.measure import effort, expected, verifier
from hbsm4.measure.programs import Rig
from hbsm4.measure.readings import Cost, cost_of
from hbsm4.native.samples import sparse_signer
from hbsm4.simulator.hashing import Counts, counts_hashes
from hbsm4.targets.base import Outermost

PROBES = "probes"
"""Stands among the operations, for the verifications from which the expected cycles follow."""

_FUNCTIONS = {
    "keygen": "hbs_keygen_from_seed",
    "sign": "hbs_sign_stream",
    "verify": "hbs_link_verify",
    PROBES: "hbs_link_verify",
}
_COMMUNICATION = ("link_write", "link_refill")
_CYCLES_PER_BYTE_AT_MOST = 10_000

# The simulator takes about a second for 100 KB on the line. Runs stop early at these limits.
_BYTES_TO_VERIFY = 200_000
_BYTES_OF_MESSAGES = 1 << 20
_STATELESS_SIGNING_CYCLES = 1_000_000_000


@dataclass
class Streamed:
    """The calls of each operation that was made."""

    counts: Counts
    probes: list[verifier.Case]
    with_line: dict[str, list[Cost]] = field(default_factory=lambda: defaultdict(list))
    without: dict[str, list[Cost]] = field(default_factory=lambda: defaultdict(list))

    def take(self, operation: str, calls: list[Outermost]) -> None:
        """Takes the operation's latest call, and forgets all calls."""
        found = [call for call in calls if call[0].function == _FUNCTIONS[operation]]
        calls.clear()
        if not found:
            raise Error(f"the firmware's {operation} was not seen")
        whole, waited = found[-1]
        cost = cost_of(whole, self.counts)
        self.with_line[operation].append(cost)
        self.without[operation].append(replace(cost, cycles=cost.cycles - waited))


@contextlib.contextmanager
def connected(
    rig: Rig,
    scheme: Scheme,
    image: Path,
    messages: int,
    message_bytes: int,
    watch: Sequence[str] = (),
) -> Iterator[tuple[Device, list[Outermost]]]:
    """A device that is given time for so many messages."""
    streamed = 3 * messages * (scheme.secret_key_bytes + scheme.signature_bytes + message_bytes)
    limit = rig.limit(effort.rounds(scheme, messages, 3 * message_bytes))
    limit = limit._replace(cycles=limit.cycles + _CYCLES_PER_BYTE_AT_MOST * streamed)
    with rig.target.connect(image, watch, limit) as connection:
        device = Device(connection.port, connection.deadline)
        if device.scheme.name != scheme.name:
            raise Error(f"the device runs {device.scheme.name}")
        device.scheme = scheme  # a name does not tell the height of the tiers
        yield device, connection.calls


def load_sparse_key(
    device: Device, signatures: int, seed: int
) -> tuple[native.Signer, bytes, bytearray]:
    """For trees too tall to build. The host signs once, which builds the lower ones."""
    scheme = device.scheme
    signer = sparse_signer(scheme, signatures + 1)
    public_key, secret_key = signer.keygen(seed_for(scheme, seed))
    signer.sign(secret_key, b"")
    device.load(bytes(secret_key))
    return signer, public_key, secret_key


def seed_for(scheme: Scheme, seed: int) -> bytes:
    """That of the scheme's key under this --seed."""
    return hashlib.shake_256(verifier.seeded(scheme.name.encode(), seed)).digest(scheme.seed_bytes)


def sampled_indices(scheme: Scheme, count: int) -> range:
    """Indices spread over a bottom tree, of which the last is the first change of tree.

    A traversal's work repeats at powers of two, so the stride is odd.
    """
    period = 1 << scheme.heights[-1]
    return range(period, 0, -(period // count | 1))[:count][::-1]


def _spread_over_a_tree(device: Device, count: int, seed: int) -> Iterator[None]:
    """Brings the device's key to each sampled index. The host signs the indices in between."""
    scheme = device.scheme
    signer = native.Signer(scheme, store=native.IN_KEY, check=False)
    _, secret_key = signer.keygen(seed_for(scheme, seed))
    hosts_index = devices_index = 0
    for index in sampled_indices(scheme, count):
        if devices_index != index:
            for _ in range(hosts_index, index):
                signer.sign(secret_key, b"")
            device.load(bytes(secret_key))
            hosts_index = index
        devices_index = index + 1
        yield


def measure(
    rig: Rig, scheme: Scheme, image: Path, operations: Sequence[str], messages: int
) -> Streamed:
    """Makes a key, and signs and verifies up to so many messages."""
    length, seed = rig.config.message_bytes, rig.config.seed
    tall = effort.is_too_tall(scheme, rig.target)
    count = messages if "sign" in operations else 1  # a key is known to be good once it has signed
    count = min(count, scheme.signatures or count, max(1, _BYTES_OF_MESSAGES // (length + 1)))
    to_verify = min(messages, max(1, _BYTES_TO_VERIFY // (scheme.signature_bytes + length)))
    watch = [*_FUNCTIONS.values(), *_COMMUNICATION]
    probes = expected.probes(scheme, length) if "verify" in operations else []

    result, cases = Streamed(counts_hashes(image), probes), []
    requests = count + to_verify + len(probes)
    with connected(rig, scheme, image, requests, length, watch) as (device, calls):
        if "keygen" in operations or "sign" in operations:
            turns: Iterable[object] = range(count)
            if tall:
                key = load_sparse_key(device, count, seed)[1]
            else:
                key = device.keygen(seed_for(scheme, seed))
                result.take("keygen", calls)
                if verifier.repeats_signatures(scheme):
                    turns = _spread_over_a_tree(device, count, seed)
            for number, _ in enumerate(turns):
                message = verifier.message(number, length, seed)
                cases.append(verifier.Case(key, message, device.sign(key, message)))
                result.take("sign", calls)
                spent = len(cases) * result.without["sign"][-1].cycles
                if not scheme.stateful and spent >= _STATELESS_SIGNING_CYCLES:
                    break
        if "verify" in operations:
            if len(cases) < to_verify or verifier.repeats_signatures(scheme):
                cases = verifier.host_cases(scheme, to_verify, length, seed)
            for purpose, some in (("verify", cases[:to_verify]), (PROBES, probes)):
                for case in some:
                    if not device.verify(*case):
                        raise Error("the firmware refused a valid signature")
                    result.take(purpose, calls)
    return result
