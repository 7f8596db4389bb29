"""Finds a platform with room for a scheme that does not fit its own, by trying it there."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

from hbsm4 import build
from hbsm4.catalog.handwritten import Directory
from hbsm4.errors import Error, UsageError
from hbsm4.measure.programs import Rig
from hbsm4.platform_names import DEFAULT, MOVED, SPARE
from hbsm4.simulator import parts
from hbsm4.targets import open_target
from hbsm4.targets.hardware import find_board
from hbsm4.targets.simulated import Hung

_ROOMY = (DEFAULT, SPARE, "sim-mps2-an386")
"""The default, the board of pqm4's tables, and a machine with more memory than any chip here."""
_TRIAL_SECONDS = 10

Result = TypeVar("Result")


def spare(rig: Rig, scheme: build.Entry) -> Rig | None:
    """Where a hand-written scheme goes that does not fit, if nobody has chosen its platform."""
    if not rig.finds_room or not isinstance(scheme, Directory):
        return None
    if rig.target.name != DEFAULT:  # a publication's part, which it must not leave
        return Rig(rig.target, replace(rig.config, full_ram=True))
    mhz = rig.target.mhz if rig.target.times_code_in_ram else None  # that is, with --mhz
    try:
        target = open_target(SPARE, mhz=mhz, timeout=rig.target.timeout)
    except UsageError:  # it has no such clock
        return None
    return Rig(target, replace(rig.config, board=target.board))


def where(spare: Rig) -> str:
    return (
        "with all of the part's RAM, since SRAM1 is too small" if spare.config.full_ram else MOVED
    )


def attempt_with_room(
    rig: Rig, scheme: build.Entry, attempt: Callable[[Rig], Result]
) -> tuple[Rig, Result]:
    """Also gives the rig that had room. If none has, DoesNotFit says where it would fit."""
    try:
        return rig, attempt(rig)
    except build.DoesNotFit as reason:
        if (other := spare(rig, scheme)) is None:
            raise build.DoesNotFit(f"{reason}{advice(rig.config, attempt)}") from None
    return attempt_with_room(other, scheme, attempt)


def larger_rigs(config: build.Config) -> Iterator[Rig]:
    """The same build on simulated boards that have more RAM or flash, the smallest first."""
    model = find_board(config.board).part
    own = parts.find(model) if model else None
    for platform in _ROOMY:
        target = open_target(platform, timeout=_TRIAL_SECONDS)
        part = parts.find(target.hardware.part)
        if not own or len(part.ram) > len(own.ram) or len(part.flash) > len(own.flash):
            target.times_code_in_ram = config.opt == "ram"
            yield Rig(target, replace(config, board=target.board))


def advice(config: build.Config, attempt: Callable[[Rig], object], what: str = "it") -> str:
    """A clause to follow the reason, or nothing. attempt raises DoesNotFit where it does not fit.

    The clause says no more than the attempt has shown.
    """
    for rig in larger_rigs(config):
        try:
            attempt(rig)
        except build.DoesNotFit:
            continue
        except Hung:
            return (
                f"; its image fits -p {rig.target.name}, and so did its stack in a trial of "
                f"{_TRIAL_SECONDS} seconds"
            )
        except Error:
            return ""
        return f"; {what} fits -p {rig.target.name}"
    return ""


def image_advice(scheme: build.Entry, program: str, config: build.Config) -> str:
    """For a command that only builds, or whose run is not worth a trial."""
    return advice(config, lambda rig: build.image(scheme, program, rig.config), "the image")
