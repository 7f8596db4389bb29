"""A hash alone on the target: its known answers, its kernels against its C, and its cost."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from hbsm4 import build, catalog, targets
from hbsm4.catalog import Scheme, answers, families, hash_folders, hashes, trees
from hbsm4.catalog.answers import Answer
from hbsm4.catalog.hashes import Hash
from hbsm4.errors import Error
from hbsm4.measure.programs import METER_CYCLES, Input, Rig, encode
from hbsm4.native import digests, library
from hbsm4.toolchain import elf

SHORT_BYTES = 55
"""What a step of an LMS chain hashes."""
_BLOCKS = 8, 16
_COMPARED_BLOCKS = 3
_BUILDS: dict[str, tuple[str, dict[str, Any]]] = {
    # The platform, and the settings, with which each flavour of kernel is the first choice.
    "portable": ("sim", {"portable": True}),
    "fpu": ("sim", {}),
    "armv7em": ("sim", {"no_fpu": True}),
    "looped": ("sim", {"opt": "looped"}),
    "small": ("sim", {"opt": "size"}),
    "armv7m": ("sim-stm32l100c", {}),
    "armv6m": ("sim-nucleo-g071rb", {}),
}
_CHECKED: dict[object, int] = {}


class Costs(NamedTuple):
    block: float
    """The cycles of one more."""
    byte: float
    short: int
    """The cycles of a whole hash of SHORT_BYTES."""
    stack_bytes: int
    code_bytes: int
    kernels: str
    image_sha256: str


def _carrier(hash_: Hash, function: str) -> Scheme:
    """A scheme that has this function of the hash."""
    return catalog.parse(f"xmss-{hash_.name}-h5" + "-simplepre" * (function != hash_.function))


def _plain(rig: Rig) -> build.Config:
    """Without the settings that do not touch a hash."""
    return replace(rig.config, tier_height=trees.TIER_HEIGHT, no_fused=False)


def _image(rig: Rig, hash_: Hash, function: str) -> Path:
    return build.hash_image(_carrier(hash_, function), _plain(rig))


def _from_the_c(hash_: Hash, function: str) -> Iterator[Answer]:
    """The host's digests of every length up to a few blocks, in case the known answers have few."""
    host, chance = library.with_hash(hash_), random.Random(0)
    for length in range(_COMPARED_BLOCKS * hash_.block_bytes + 2):
        message = chance.randbytes(length)
        wanted = hash_.digest_bytes or (32, 64)[length % 2]
        yield Answer(
            f"a message of {length} bytes", message, digests.digest(host, function, wanted, message)
        )


def _batches(cases: Sequence[Answer], capacity: int) -> Iterator[Sequence[Answer]]:
    start, used = 0, 0
    for end, case in enumerate(cases):
        size = len(encode([0, 0, 0, case.message, case.digest]))
        if used + size > capacity and used:
            yield cases[start:end]
            start, used = end, 0
        used += size
    yield cases[start:]


def require_right(rig: Rig, hash_: Hash) -> int:
    """Raises unless a folder's hash gives its answers, on the host and in this build. Returns how
    many digests were checked."""
    key = rig.target.name, _plain(rig), hash_
    if hash_.folder and key not in _CHECKED:
        _CHECKED[key] = _check(rig, hash_)
    return _CHECKED.get(key, 0)


def _check(rig: Rig, hash_: Hash) -> int:
    checked = digests.require_answers(library.with_hash(hash_), hash_)
    for function in hash_folders.functions(hash_):
        image = _image(rig, hash_, function)
        cases = [*answers.read(hash_.answers(function)), *_from_the_c(hash_, function)]
        for batch in _batches(cases, elf.input_capacity(image)):
            inputs: list[Input] = [METER_CYCLES, 0, len(batch)]
            inputs += (part for case in batch for part in (case.message, case.digest))
            work = sum(len(case.message) + len(case.digest) for case in batch)
            verdicts = rig.execute(image, inputs, work).transcript.numbers("right")
            for case, is_right in zip(batch, verdicts, strict=True):
                if not is_right:
                    code = ", ".join(build.kernels(image)) or "its C"
                    raise Error(
                        f"{case.place}: on {rig.target.name}, hbs_{function} gives another digest "
                        "with "
                        f"{code}; it must take any pieces, alignment and length, and a copy of its "
                        "state"
                    )
        checked += len(cases)
    return checked


def require_right_for(rig: Rig, scheme: build.Entry) -> None:
    if isinstance(scheme, Scheme) and scheme.binding.hash_folder:
        require_right(rig, hashes.hash_named(scheme.hash))


def builds_of(hash_: Hash, config: build.Config) -> Iterator[tuple[Rig, list[Scheme]]]:
    """A simulated build for each flavour that it has, with sets for its fused kernels."""
    kernels = hash_folders.kernels(hash_) if hash_.folder else []
    sets = [scheme for family in families.every() for scheme in family.smallest_sets(hash_)]
    for flavour, (platform, settings) in _BUILDS.items():
        folders = {flavour, hash_.name} if flavour == "portable" else {flavour}
        stems = {path.stem for path in kernels if path.parent.name in folders}
        if stems or flavour == "portable":
            target = targets.open_target(platform)
            plain = build.Config(config.compiler, target.board, cflags=config.cflags)
            yield (
                Rig(target, replace(plain, **settings)),
                [s for s in sets if s.binding.kernel in stems],
            )


def costs(rig: Rig, hash_: Hash) -> Costs:
    require_right(rig, hash_)
    image, (few, many) = _image(rig, hash_, hash_.function), _BLOCKS
    lengths = [SHORT_BYTES, *(blocks * hash_.block_bytes for blocks in _BLOCKS)]
    short, shorter, longer = rig.measure(image, [len(lengths), *lengths, 0], sum(lengths)).costs[
        "digest"
    ]
    block = (longer.cycles - shorter.cycles) / (many - few)
    return Costs(
        block,
        block / hash_.block_bytes,
        short.cycles,
        max(short.stack_bytes, longer.stack_bytes),
        build.footprint(_carrier(hash_, hash_.function), "digest", _plain(rig)).code_bytes,
        " ".join(build.kernels(image)),
        elf.image_digest(image),
    )
