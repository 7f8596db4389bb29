"""From what make printed to the cause and the cure."""

import re
from pathlib import Path

from hbsm4 import paths
from hbsm4.build.config import Config, Entry
from hbsm4.build.listing import objects_of
from hbsm4.catalog.handwritten import Directory
from hbsm4.errors import Error, Refused, UsageError
from hbsm4.toolchain import elf

# What GNU ld, LLVM's lld and ldscripts/sections.ld say when an image is too large.
_OVERFLOW = re.compile(r"region .(FLASH|RAM).(?::)? overflowed|no room in (RAM)")

# What the Makefile and the HAL say, in one line with its cure, of a setting that they cannot take.
_REFUSAL = re.compile(
    r"\*\*\* (OPENCM3_DIR is .*|.* needs GNU objcopy.*|common/hal/boards/.*|make cannot take .*)"
    r'\.  Stop|error: (?:#error )?"(.* board\.mk .*)"'
)
_FULL_DISK = re.compile("No space left on device|NoSpaceLeft|Disk quota exceeded")

_C_HEADERS = (
    "assert|complex|ctype|errno|fenv|inttypes|locale|malloc|math|memory|setjmp|signal|stdio|stdlib|"
    "string|strings|time|unistd|wchar|alloca|endian|fcntl|sys/[a-z]+"
)
_NO_C_LIBRARY = re.compile(rf"error: '?((?:{_C_HEADERS})\.h)\b|cannot find (-l[cm]\b|-lnosys)")
_UNKNOWN_TO_CLANG = re.compile(r"(?:undefined symbol: |undeclared (?:library )?function ')(\w+)")
_IN_ASSEMBLY = re.compile(r"^(?:\S+\.(?:[sSi]|inc)|<\w.*>):\d+:\d+: error: .*", re.MULTILINE)
_PACKAGES = "Debian's gcc-arm-none-eabi and libnewlib-arm-none-eabi"

_OWN_RANDOMNESS = ("randombytes", "rng")
"""As PQClean and NIST name the file."""


class DoesNotFit(Error):
    """The part has too little flash or RAM for an image."""


class NoEffect(Refused):
    """The build that was asked for would be another one under a wrong label."""


def explain(output: str, tree_link: str, scheme: Entry, config: Config, goal: Path) -> Error:
    output = re.sub(rf"(?<![\w/]){tree_link}/", lambda _: f"{paths.TREE}/", output)
    if refusal := _REFUSAL.search(output):
        return UsageError(refusal[1] or refusal[2])
    if _FULL_DISK.search(output):
        return UsageError("the disk is full; make room, or set HBSM4_CACHE and TMPDIR to another")
    if isinstance(scheme, Directory):
        cause = _of_contract(output, scheme, goal) or _of_compiler(output, config)
        if cause:
            return Refused(cause)
    if overflow := _OVERFLOW.search(output):
        return DoesNotFit(f"it does not fit this part's {overflow[1] or overflow[2]}")
    return Error(f"building it failed:\n{output}")


def _of_contract(output: str, directory: Directory, goal: Path) -> str | None:
    """Where a directory, most often a submission to NIST, departs from pqm4's contract."""
    objects = objects_of(goal)
    theirs = {Path(s): o for s, o in objects.items() if s.startswith(f"{directory.place}/")}
    ours = [path for source, path in objects.items() if Path(source) not in theirs]
    taken = {"main", "randombytes"}.union(*(elf.defined_in(path) for path in ours if path.exists()))
    for source, path in theirs.items():
        if path.exists():
            clashes = taken & elf.defined_in(path)
        else:
            is_generator = source.stem in _OWN_RANDOMNESS and f"{source}:" in output
            clashes = {"randombytes"} if is_generator else set()
        if clashes:
            return (
                f"its {source.name} defines {min(clashes)}, which the framework provides; "
                f"remove that definition, or the file, from {directory.path}"
            )
    if re.search(r"conflicting types for .randombytes.", output):
        return (
            "it declares randombytes with an unsigned long long length, and pqm4's takes a size_t; "
            'replace that declaration by #include "randombytes.h", and remove its own copy of that'
        )
    if missing := re.search(r"exchange\.h:.* error: .*function .(\w*crypto_\w+)", output):
        return f"its api.h does not declare {missing[1]}; add the prototypes of pqm4's API to it"
    return None


def _of_compiler(output: str, config: Config) -> str | None:
    """Where it needs more than this compiler has."""
    lacking = _NO_C_LIBRARY.search(output)
    if config.compiler.name.startswith("gcc"):
        is_absent = lacking and (lacking[2] or lacking[1] in ("string.h", "stdlib.h", "stdio.h"))
        return (
            "GCC has no C library; install Debian's libnewlib-arm-none-eabi" if is_absent else None
        )
    if lacking:
        return f"it needs {lacking[1]}, which the fallback compiler lacks; install {_PACKAGES}"
    if unknown := _UNKNOWN_TO_CLANG.search(output):
        return (
            f"it uses {unknown[1]}, which neither it nor the fallback compiler's small C library "
            f"has; add that, or for all of the C library install {_PACKAGES}"
        )
    if refused := _IN_ASSEMBLY.search(output):
        return f"Clang's assembler says: {refused[0]}; if that is GNU's syntax, install {_PACKAGES}"
    return None
