"""What an image is built from: a scheme, and the settings of the build."""

from dataclasses import dataclass, field
from pathlib import Path

from hbsm4.build import common, flags
from hbsm4.catalog import Scheme
from hbsm4.catalog.handwritten import Directory
from hbsm4.catalog.trees import TIER_HEIGHT
from hbsm4.toolchain import Compiler

Entry = Scheme | Directory
"""One of the library's schemes, a baseline, or somebody's own."""

DEFAULT_MESSAGE_BYTES = 59
OPTIMISATIONS = {
    "speed": (),
    "looped": ("OPT_LOOPED=1",),
    "ram": ("OPT_RAM=1",),
    "size": ("OPT_SIZE=1",),
    "debug": ("DEBUG=1",),
}


@dataclass(frozen=True)
class Config:
    """Everything but the scheme that an image depends on."""

    compiler: Compiler
    board: str = "stm32f4discovery"
    opt: str = "speed"
    portable: bool = False
    message_bytes: int = DEFAULT_MESSAGE_BYTES
    programs: Path | None = None
    """A folder of further firmware mains."""
    lto: bool = False
    common: tuple[Path, ...] = ()
    """Folders of shared hashes that take the place of ours, as common.folders gives them."""
    no_fpu: bool = False
    """The core has an FPU, and it stays off."""
    no_fused: bool = False
    """The library's suites do the work of its fused kernels, on the same permutation."""
    cflags: str = ""
    """Further flags for the compiler, as a shell would quote them."""
    seed: int = 0
    tier_height: int = TIER_HEIGHT
    """The schemes that are built with it must have it too."""
    full_ram: bool = False
    """A hand-written directory gets the part's slower banks of RAM too."""
    label: str = field(default="", repr=False)
    """It changes no image, and so is no part of the name of a build's folder."""

    @property
    def opt_label(self) -> str:
        tiers = f"+tier{self.tier_height}" * (self.tier_height != TIER_HEIGHT)
        return self.opt + "+lto" * self.lto + tiers + "+unfused" * self.no_fused

    @property
    def summary(self) -> str:
        """For a heading."""
        given = f", with the hashes of {common.label(self.common)}" if self.common else ""
        chosen = flags.said(self.cflags, self.seed, self.label)
        return (
            f"{self.compiler.name}, -o {self.opt_label}{', FPU off' * self.no_fpu}{given}{chosen}"
        )

    @property
    def implementation(self) -> str:
        return "portable" if self.portable else "m4"

    @property
    def make_variables(self) -> list[str]:
        return [
            *self.compiler.make_variables,
            *OPTIMISATIONS[self.opt],
            f"PLATFORM={self.board}",
            f"PORTABLE={int(self.portable)}",
            f"NO_FPU={int(self.no_fpu)}",
            f"NO_FUSED={int(self.no_fused)}",
            f"LTO={int(self.lto)}",
            f"MESSAGE_BYTES={self.message_bytes}",
            f"SEED={self.seed}",
            *["LDSCRIPT=fullram"] * self.full_ram,
            f"CFLAGS_EXTRA={flags.for_make(self.cflags)}",
        ]


def is_ours(scheme: Entry) -> bool:
    return isinstance(scheme, Scheme) or scheme.is_baseline


def implementation(scheme: Entry, config: Config) -> str:
    """What results call it."""
    if isinstance(scheme, Directory) and not scheme.is_baseline:
        return scheme.implementation + "+portable" * config.portable
    return config.implementation
