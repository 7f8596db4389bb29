"""From a failed build to its cause and its cure.

The objects tell what they can. For the rest there are only the compilers' and linkers' own phrases,
which decide how a failure is worded, and never whether a build has failed.
"""

import re
from collections.abc import Mapping
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from hbsm4.build.config import Config, Entry
from hbsm4.catalog.handwritten import Directory
from hbsm4.errors import Error, Refused, UsageError
from hbsm4.platform_names import core_title
from hbsm4.toolchain import elf, make

_OVERFLOWS = {  # as GNU ld, LLVM's lld and ldscripts/sections.ld say it
    "FLASH": ("FLASH' overflowed", "FLASH': overflowed"),
    "RAM": ("RAM' overflowed", "RAM': overflowed", "no room in RAM"),
}
_ERROR = re.compile(r"\b[Ee]rror: |undefined reference|multiple definition|\*\*\* |cannot find")
_LEAD_IN = re.compile(r"^(In file included| +from|In function| +inlined from)|: ([Ii]n|At) .*:$")
_SEQUEL = re.compile(r"^(\s|>>>)|: note: ")
_FULL_DISK = ("No space left on device", "NoSpaceLeft", "Disk quota exceeded")
_NO_HEADER = (": No such file", "' file not found")
_NO_LIBRARY = ("cannot find -lc", "cannot find -lm", "cannot find -lnosys")
_UNDECLARED = (
    "declaration of function '",
    "undeclared function '",
    "undeclared library function '",
)
_UNDEFINED = "undefined symbol: "
_OTHER_INSTRUCTION_SET = (
    *("selected processor does not support", "cannot honor width suffix", "register required"),
    *("Thumb does not support", "invalid register list to push/pop", "immediate value out of"),
    *("instruction requires: ", "invalid instruction", "no flag-preserving variant"),
    *("must be a register in range", "selected FPU does not support"),
)

_C_HEADERS = (
    *("assert", "complex", "ctype", "errno", "fenv", "inttypes", "locale", "malloc", "math"),
    *("memory", "setjmp", "signal", "stdio", "stdlib", "string", "strings", "time", "unistd"),
    *("wchar", "alloca", "endian", "fcntl", "sys"),
)
_PACKAGES = "Debian's gcc-arm-none-eabi and libnewlib-arm-none-eabi"

_NIST_RANDOMBYTES = "hbs_nist_randombytes"  # common/pqm4/hbs_nist.h
_OWN_RANDOMNESS = ("randombytes", "rng")
"""As PQClean and NIST name the file."""


class DoesNotFit(Error):
    """The part has too little flash or RAM for an image."""


class NoEffect(Refused):
    """The build that was asked for would be another one under a wrong label."""


class _Complaint(NamedTuple):
    """A line such as "file.c:1:2: error: text"."""

    line: str
    file: str
    text: str

    def after(self, *phrases: str) -> str:
        """The name that follows one of the phrases, if any is there."""
        found = (self.text.partition(phrase)[2].partition("'")[0] for phrase in phrases)
        return next(filter(None, found), "")


def explain(output: str, objects: Mapping[Path, Path], scheme: Entry, config: Config) -> Error:
    """objects are those that the product was to be made of, by their sources."""
    lines = (line for line in output.splitlines() if "error: " in line)
    errors = [_Complaint(e, e.partition(":")[0], e.partition("error: ")[2]) for e in lines]
    if of_board := [error.after('"') for error in errors if " board.mk " in error.text]:
        return UsageError(of_board[0].removesuffix('"'))  # an #error of the HAL
    if any(phrase in output for phrase in _FULL_DISK):
        return UsageError("the disk is full; make room, or set HBSM4_CACHE and TMPDIR to another")
    if isinstance(scheme, Directory):
        cause = (
            _of_contract(errors, output, objects, scheme)
            or _of_core(output, config)
            or _of_compiler(errors, output, config)
        )
        if cause:
            return Refused(cause)
    elif (folder := scheme.binding.hash_folder) and (twice := _defined_twice(objects)):
        return UsageError(
            f"{twice} in {folder}; a kernel replaces only the file of its own name in portable/"
        )
    for memory, phrases in _OVERFLOWS.items():
        if any(phrase in output for phrase in phrases):
            return DoesNotFit(f"it does not fit this part's {memory}")
    return Error(f"building it failed:\n{_first_error(output)}")


def _defined_twice(objects: Mapping[Path, Path]) -> str | None:
    givers: dict[str, Path] = {}
    for source, path in objects.items():
        for symbol in sorted(elf.defined_in(path)) if path.exists() else ():
            if (first := givers.setdefault(symbol, source)) != source:
                names = ("/".join(each.parts[-2:]) for each in (first, source))
                return f"{' and '.join(names)} both define {symbol}"
    return None


def _first_error(output: str) -> str:
    """With the lines that lead up to it and those that explain it, and without any warning."""
    lines = [line for line in output.splitlines() if not re.match(r"\S*make: \*\*\*", line)]
    first = next((n for n, line in enumerate(lines) if _ERROR.search(line)), None)
    if first is None:
        return output
    before = takewhile(_LEAD_IN.search, reversed(lines[:first]))
    after = takewhile(_SEQUEL.search, lines[first + 1 :])
    return "\n".join([*reversed([*before]), lines[first], *after])


def _of_contract(
    errors: list[_Complaint], output: str, objects: Mapping[Path, Path], directory: Directory
) -> str | None:
    """Where a directory, most often a submission to NIST, departs from pqm4's contract."""
    theirs = {s: o for s, o in objects.items() if s.is_relative_to(directory.place)}
    ours = [path for source, path in objects.items() if source not in theirs]
    taken = {"main", "randombytes"}.union(*(elf.defined_in(path) for path in ours if path.exists()))
    for source, path in theirs.items():
        if path.exists():
            clashes = taken & elf.defined_in(path)
        else:
            is_generator = source.stem in _OWN_RANDOMNESS and f"{source}:" in output
            redefines = any(
                Path(error.file) == source and error.after("redefinition of '") == _NIST_RANDOMBYTES
                for error in errors
            )
            clashes = {"randombytes"} if is_generator or redefines else set()
        if clashes:
            return (
                f"its {source.name} defines {min(clashes)}, which the framework provides; "
                f"remove that definition, or the file, from {directory.path}"
            )
    if any(error.after("conflicting types for '") == _NIST_RANDOMBYTES for error in errors):
        return (
            "it declares randombytes in two ways, or with no result; "
            'replace that declaration by #include "randombytes.h", and remove its own copy of that'
        )
    for error in errors:
        if error.file.endswith("handwritten.h") and "crypto_" in (
            name := error.after(*_UNDECLARED)
        ):
            return f"its api.h does not declare {name}; add the prototypes of pqm4's API to it"
    return None


def _of_core(output: str, config: Config) -> str | None:
    """Where assembly for pqm4's Cortex-M4 meets a core with fewer instructions."""
    core = make.values(["CORE"], f"PLATFORM={config.board}")["CORE"]
    for line in output.splitlines() if core != "m4" else ():
        if any(phrase in line for phrase in _OTHER_INSTRUCTION_SET):
            return (
                f"it has assembly that the {core_title(core)} cannot run ({line.strip()}); choose "
                "an implementation in C, or a platform with a Cortex-M4, such as -p sim"
            )
    return None


def _of_compiler(errors: list[_Complaint], output: str, config: Config) -> str | None:
    """Where it needs more than this compiler has."""
    sought = [e.text.partition(end)[0] for e in errors for end in _NO_HEADER if end in e.text]
    headers = [name.strip("'") for name in sought]
    if config.compiler.name.startswith("gcc"):
        is_absent = {"string.h", "stdlib.h", "stdio.h"}.intersection(headers) or any(
            phrase in output for phrase in _NO_LIBRARY
        )
        return (
            "GCC has no C library; install Debian's libnewlib-arm-none-eabi" if is_absent else None
        )
    for header in headers:
        if header.removesuffix(".h").partition("/")[0] in _C_HEADERS:
            return f"it needs {header}, which the fallback compiler lacks; install {_PACKAGES}"
    for name in filter(None, (error.after(_UNDEFINED, *_UNDECLARED) for error in errors)):
        return (
            f"it uses {name}, which neither it nor the fallback compiler's small C library "
            f"has; add that, or for all of the C library install {_PACKAGES}"
        )
    for line, file, _ in errors:
        if file.endswith((".s", ".S", ".i", ".inc", ">")):
            return f"Clang's assembler says: {line}; if that is GNU's syntax, install {_PACKAGES}"
    return None
