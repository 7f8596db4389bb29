"""Builds firmware by calling the Makefile, in a cache folder and never in the source tree."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from hbsm4 import catalog, elf, hostcc, paths
from hbsm4.catalog import Scheme
from hbsm4.catalog.handwritten import Directory
from hbsm4.cores import available_cores
from hbsm4.errors import Error, UsageError
from hbsm4.toolchain import Compiler

Entry = Scheme | Directory
"""One of the library's schemes, or somebody's own."""

DEFAULT_MESSAGE_BYTES = 59
OPTIMISATIONS = {
    "speed": (),
    "looped": ("OPT_LOOPED=1",),
    "ram": ("OPT_RAM=1",),
    "size": ("OPT_SIZE=1",),
    "debug": ("DEBUG=1",),
}

# Make cannot take a path with a space in it, so it sees the sources through links.
_TREE_LINK = "tree"
_PROGRAMS_LINK = "programs"

# What GNU ld, LLVM's lld and ldscripts/sections.ld say when an image is too large.
_OVERFLOW = re.compile(r"region .(FLASH|RAM).(?::)? overflowed|no room in (RAM)")

# What the Makefile and the HAL say, in one line with its cure, of a setting that they cannot take.
_REFUSAL = re.compile(
    r"\*\*\* (OPENCM3_DIR is .*|.* needs (?:newlib|GNU objcopy).*|common/hal/boards/.*)\.  Stop"
    r'|error: (?:#error )?"(.* board\.mk .*)"'
)

# Variables that would reach the Makefile from the environment, and make a result's labels untrue.
_FOREIGN_VARIABLES = re.compile(
    r"MAKE.*|MFLAGS|(C|CPP|LD)FLAGS|LDLIBS|LDSCRIPT|CFLAGS_EXTRA|SHARED|OUT|"
    r"DEBUG|OPT_.*|PORTABLE|MUPQ_.*|PROGRAM_PATH|Q"
)


class DoesNotFit(Error):
    """The part has too little flash or RAM for an image."""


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

    @property
    def opt_label(self) -> str:
        return self.opt + "+lto" * self.lto

    @property
    def implementation(self) -> str:
        return "portable" if self.portable else "m4"


def implementation(scheme: Entry, config: Config) -> str:
    """What results call it."""
    if isinstance(scheme, Directory):
        return scheme.implementation + "+portable" * config.portable
    return config.implementation


def image(scheme: Entry, program: str, config: Config) -> Path:
    """An up-to-date ELF of one of the mains in mupq/, or in config.programs."""
    return _make(scheme, config, f"elf/{_name(scheme)}_{program}.elf")


def linked_for(scheme: Entry, operation: str, config: Config) -> Path:
    """An ELF of all that one operation's entry point reaches, without start-up code or HAL."""
    if isinstance(scheme, Directory):
        return image(scheme, f"footprint-{operation}", config)
    return _make(scheme, config, f"obj/{_name(scheme)}/{operation}.footprint")


def footprint(scheme: Entry, operation: str, config: Config) -> elf.Footprint:
    return elf.footprint(linked_for(scheme, operation, config))


def archive(scheme: Entry, config: Config) -> Path:
    """The scheme's own objects, without the hashes."""
    return _make(scheme, config, f"obj/lib{_name(scheme)}.a")


def entries(directory: Directory, config: Config) -> Path:
    """The object of mupq/generic/entries.c."""
    return image(directory, "objects", config).parents[1] / "obj" / _name(directory) / "entries.o"


def host_vectors(directory: Directory, config: Config) -> Path:
    """A program for this computer that prints the test vectors."""
    host_cc = "HOST_CC=" + shlex.join(hostcc.compiler()).replace("$", "$$")
    return _make(directory, config, f"bin-host/{_name(directory)}_testvectors", host_cc)


def _place(scheme: Entry) -> str:
    return scheme.place if isinstance(scheme, Directory) else f"crypto_sign/{scheme.name}/m4"


def _name(scheme: Entry) -> str:
    return _place(scheme).replace("/", "_")


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _link(link: Path, target: Path) -> None:
    if not link.is_symlink():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(target.resolve(), target_is_directory=True)


def _stage(directory: Directory, folder: Path) -> None:
    """Makes the folder look like a checkout of pqm4, as the directory's config.mk expects."""
    directory.check()
    _link(folder / _TREE_LINK, paths.TREE)
    _link(folder / directory.place, directory.path)
    rules = f"mk/{_name(directory)}.mk"
    if directory.root and (directory.root / rules).is_file():
        _link(folder / rules, directory.root / rules)


def _make(scheme: Entry, config: Config, product: str, *settings: str) -> Path:
    folder = paths.cache_dir("firmware") / _digest(paths.TREE, config.compiler)
    out = Path(f"{config.board}-{config.opt_label}-{config.implementation}-{config.message_bytes}")
    variables = [
        *config.compiler.make_variables,
        *OPTIMISATIONS[config.opt],
        f"PLATFORM={config.board}",
        f"PORTABLE={int(config.portable)}",
        f"LTO={int(config.lto)}",
        f"MESSAGE_BYTES={config.message_bytes}",
        f"IMPLEMENTATION_PATH={_place(scheme)}",
        *settings,
    ]
    (folder / out).mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "sources.lock"):
        _link(folder / _TREE_LINK, paths.TREE)
        if isinstance(scheme, Directory):
            here, goal = folder / out / _digest(scheme.path), Path(product)
            _stage(scheme, here)
            variables.append("SHARED=../../")
        else:
            here, goal = folder, out / product
            catalog.write_directory(scheme, folder)
            variables.append(f"OUT={out}/")
            if config.programs:
                programs = f"{_PROGRAMS_LINK}-{_digest(config.programs.resolve())}"
                _link(folder / programs, config.programs)
                variables.append(f"PROGRAM_PATH={programs}")

    # The Makefile is safe in parallel. The locks save jobs from compiling the same files at once.
    with FileLock(folder / f"{config.board}-{config.opt}.lock"):
        shared = [f"--jobs={available_cores()}", "shared"]
        _run_make(here, [*variables, *shared], "the hashes and the HAL")
    with FileLock(folder / out / f"{_name(scheme)}.lock"):
        try:
            _run_make(here, [*variables, str(goal)], "it")
        except Error:
            (here / goal).unlink(missing_ok=True)
            raise
    return here / goal


def _run_make(folder: Path, arguments: list[str], what: str) -> None:
    make = shutil.which("make")
    if make is None:
        raise UsageError("make is not installed; install GNU make")
    environment = {
        name: value for name, value in os.environ.items() if not _FOREIGN_VARIABLES.fullmatch(name)
    }
    run = subprocess.run(
        [make, "--silent", "--file", f"{_TREE_LINK}/Makefile", *arguments],
        cwd=folder,
        env=environment | {"LC_ALL": "C"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    if run.returncode == 0:
        return
    output = run.stdout.decode(errors="replace").strip()
    if refusal := _REFUSAL.search(output):
        raise UsageError(refusal[1] or refusal[2])
    if overflow := _OVERFLOW.search(output):
        raise DoesNotFit(f"it does not fit this part's {overflow[1] or overflow[2]}")
    output = re.sub(rf"(?<![\w/]){_TREE_LINK}/", lambda _: f"{paths.TREE}/", output)
    raise Error(f"building {what} failed:\n{output}")
