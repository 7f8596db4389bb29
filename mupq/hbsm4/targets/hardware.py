"""The boards: each is a folder of common/hal/boards, whose defaults.mk explains the settings."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hbsm4 import paths
from hbsm4.errors import UsageError
from hbsm4.simulator import Machine
from hbsm4.toolchain import mk

FLASH_START = 0x08000000
"""On every STM32."""
ST_VENDOR = 0x0483
"""On USB."""

_NOT_FLASHED = "none"
_CLOCK_BENCHMARK, _SETUP_CYCLES = 1, 10**8
_FLASH_ORIGIN = re.compile(r"^\s*FLASH\b[^=]*=\s*(0x[0-9a-fA-F]+|0)\s*,", re.MULTILINE)


@dataclass(frozen=True)
class Hardware:
    name: str
    """The platform, for -p and for the Makefile."""
    part: str
    """The simulator's name for its chip. Empty if the simulator has no model of that."""
    mhz: float
    """The clock of its benchmarks."""
    flasher: str
    openocd_target: str
    wiring: str
    has_serial_probe: bool = False
    """Its ST-LINK carries the serial line too."""
    has_rng: bool = True
    core: str = "m4"
    flash_start: int = FLASH_START
    openocd_script: Path | None = None
    """Names its probe and its chip, in place of an ST-LINK and openocd_target."""
    crystal_mhz: float = 0

    def require_model(self) -> str:
        """`part`, for what cannot do without the simulator."""
        if not self.part:
            raise UsageError(
                f"the simulator has no model of {self.name}; run this on the board itself with "
                "bench or test, or add a model as docs/reference/boards.md describes"
            )
        return self.part

    def check_model(self, elf: Path) -> None:
        """Refuses an image whose simulated cycles would not be those of this board at its clock."""
        machine = Machine(elf, self.require_model())
        try:
            machine.call("board_setup", _CLOCK_BENCHMARK, max_cycles=_SETUP_CYCLES)
            mhz, wait_states = machine.part.clock(machine.bus, self.crystal_mhz)
        finally:
            machine.core.close()
        if machine.part.core != f"cortex-{self.core}":
            problem = f"CORE is {self.core}, but its MODEL has a {machine.part.core}; correct one"
        elif not math.isclose(mhz, self.mhz, rel_tol=1e-3):
            problem = (
                f"its board.c starts {mhz:g} MHz, but BENCHMARK_MHZ is {self.mhz:g}; "
                "correct that, CRYSTAL_MHZ or the C"
            )
        elif wait_states or machine.part.wait_states(mhz):
            problem = (
                f"its flash has wait states at {mhz:g} MHz, and a virtual board counts none; "
                "run on the board itself, or use -p sim with --mhz"
            )
        else:
            return
        raise UsageError(f"common/hal/boards/{self.name}: {problem}")


class _Folder:
    """A board's settings and files, put together as mk/board.mk does it."""

    def __init__(self, path: Path, tree: Path) -> None:
        self.path, self._tree = path, tree
        if not re.fullmatch(r"\w[\w.-]*", path.name, re.ASCII):
            raise self.refusal("make cannot take this name; use letters, digits and hyphens")
        defaults = mk.settings(path.parent / "defaults.mk")
        own = mk.settings(path / "board.mk")
        inherited = self._of_part(own.get("PART"))
        if self.file("board.c"):
            inherited.pop("MODEL", None)
        self.settings = defaults | inherited | own
        if unknown := self.settings.keys() - defaults.keys():
            raise self.refusal(f"{min(unknown)} is no setting; see those of ../defaults.mk")

    def refusal(self, problem: str) -> UsageError:
        return UsageError(f"{self.path}: {problem}")

    def file(self, name: str) -> Path | None:
        return self.path / name if (self.path / name).is_file() else None

    def choice(self, name: str, choices: Sequence[str]) -> str:
        value = self.settings[name]
        if value not in choices:
            raise self.refusal(f"{name} is {value!r}; choose from {', '.join(choices)}")
        return value

    def mhz(self, name: str) -> float:
        value = self.settings[name]
        if not re.fullmatch(r"[1-9]\d*(\.\d+)?", value):
            raise self.refusal(f"{name} is {value!r}; set it to a number, such as 24")
        return float(value)

    def flash_start(self) -> int:
        path = self.file("memory.ld") or self._tree / "ldscripts" / self.settings["MEMORY_MAP"]
        origin = path.is_file() and _FLASH_ORIGIN.search(path.read_text(errors="replace"))
        if not origin:
            raise self.refusal(
                "no memory map says where FLASH starts; write a memory.ld like "
                "ldscripts/stm32f407.ld"
            )
        return int(origin[1], 16)

    def _of_part(self, name: str | None) -> dict[str, str]:
        if not name:
            return {}
        parts = {path.parent.name: path for path in self._tree.glob("common/hal/*/part.mk")}
        if name not in parts:
            raise self.refusal(f"PART is {name!r}; choose from {', '.join(sorted(parts))}")
        return mk.settings(parts[name])


def _wiring(folder: _Folder, has_serial_probe: bool) -> str:
    if has_serial_probe:
        probe = "probe" if folder.file("openocd.cfg") else "ST-LINK"
        return f"the serial port of the board's own {probe}"
    tx, rx = (folder.settings[f"{pin}_PIN"] or f"the board's {pin}" for pin in ("TX", "RX"))
    return f"a 3.3 V USB serial adapter, with its RX on {tx}, its TX on {rx} and its ground on GND"


def _hardware(folder: _Folder) -> Hardware:
    has_serial_probe = folder.choice("SERIAL", ("probe", "adapter")) == "probe"
    return Hardware(
        name=folder.path.name,
        part=folder.settings["MODEL"],
        mhz=folder.mhz("BENCHMARK_MHZ"),
        flasher=folder.choice("FLASHER", ("st-flash", "openocd", _NOT_FLASHED)),
        openocd_target=folder.settings["OPENOCD_TARGET"],
        wiring=_wiring(folder, has_serial_probe),
        has_serial_probe=has_serial_probe,
        has_rng="shared/no_rng.c" not in folder.settings["BOARD_SOURCES"].split(),
        core=folder.choice("CORE", ("m4", "m3")),
        flash_start=folder.flash_start(),
        openocd_script=folder.file("openocd.cfg"),
        crystal_mhz=folder.mhz("CRYSTAL_MHZ") if folder.settings["CRYSTAL_MHZ"] else 0,
    )


def find_boards(tree: Path) -> dict[str, Hardware]:
    """Those of a C tree that can be flashed, by name."""
    files = sorted(tree.glob("common/hal/boards/*/board.mk"))
    folders = (_Folder(file.parent, tree) for file in files)
    return {f.path.name: _hardware(f) for f in folders if f.settings["FLASHER"] != _NOT_FLASHED}


BOARDS = find_boards(paths.TREE)
