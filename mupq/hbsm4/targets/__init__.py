"""The places where firmware runs, by the names that -p takes."""

from collections.abc import Callable

from hbsm4.errors import UsageError
from hbsm4.targets.base import Limit, Outcome, Request, Target
from hbsm4.targets.board import VIRTUAL, open_board
from hbsm4.targets.flashers import FLASHERS
from hbsm4.targets.hardware import board_names
from hbsm4.targets.qemu import Qemu
from hbsm4.targets.simulated import SIMULATORS

__all__ = [
    "FLASHER_NAMES",
    "PLATFORMS",
    "Limit",
    "Outcome",
    "Request",
    "Target",
    "open_target",
]

PLATFORMS: dict[str, Callable[[Request], Target]] = {
    **SIMULATORS,
    **dict.fromkeys(board_names(), open_board),
    Qemu.name: Qemu,
}
FLASHER_NAMES = (*FLASHERS, VIRTUAL)


def open_target(
    platform: str | None = None,
    port: str | None = None,
    mhz: float | None = None,
    flasher: str | None = None,
    timeout: float | None = None,
) -> Target:
    """As in pqm4, a port or a flasher with no platform means the STM32F4DISCOVERY."""
    platform = platform or ("stm32f4discovery" if port or flasher else "sim")
    if platform not in PLATFORMS:
        raise UsageError(f"there is no platform {platform!r}; choose from {', '.join(PLATFORMS)}")
    if flasher not in (None, *FLASHER_NAMES):
        raise UsageError(f"there is no flasher {flasher!r}; choose from {', '.join(FLASHER_NAMES)}")
    if PLATFORMS[platform] is not open_board and flasher:
        raise UsageError(f"{platform} is no board; leave out --flasher")
    return PLATFORMS[platform](Request(platform, port, mhz, flasher, timeout))
