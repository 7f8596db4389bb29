"""Compiles C for this computer, and keeps what it has compiled.

In the cache a library is named by its own digest, and every other file starts with a checksum. So a
damaged file counts as missing, and two runs at once at worst make the same thing.
"""

import functools
import hashlib
import importlib.util
import json
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from hbsm4.errors import Error, UsageError
from hbsm4.toolchain import make
from hbsm4.toolchain.processors import available_processors

_LIBRARY_FLAGS = ("-shared", "-fPIC", "-pipe")
_TELLING_BYTES = 1 << 20
"""With its size, so much of a compiler's program tells it from another."""
_MAKE_WORD = re.compile(r"(?:\\[ #]|\S)+")
DIGEST_LENGTH = 32


@functools.cache
def compiler() -> tuple[str, ...]:
    """HOST_CC, the system's compiler, or the one in the ziglang package."""
    try:
        if chosen := shlex.split(os.environ.get("HOST_CC", "")):
            return tuple(chosen)
    except ValueError:
        raise UsageError("HOST_CC has a quote that is not closed; correct or unset it") from None
    for name in ("cc", "gcc", "clang"):
        if found := shutil.which(name):
            return (found,)
    if (zig := importlib.util.find_spec("ziglang")) and zig.origin:
        return (str(Path(zig.origin).with_name("zig")), "cc", "-fno-sanitize=all")
    raise UsageError("hbsm4 needs a C compiler for this computer; install gcc or clang")


def digest(*parts: bytes | str) -> str:
    """A file name for whatever is made from `parts`."""
    state = hashlib.sha256()
    for part in parts:
        data = os.fsencode(part)
        state.update(len(data).to_bytes(8, "little") + data)
    return state.hexdigest()[:DIGEST_LENGTH]


def command_digest(arguments: Sequence[str]) -> str:
    """Changes with any word of a library's command, and with the compiler that it names."""
    return digest(_identity(compiler()), *_LIBRARY_FLAGS, *arguments)


@functools.cache
def _identity(command: tuple[str, ...]) -> str:
    parts: list[bytes | str] = [sys.platform, platform.machine(), *command]
    for program in map(Path, filter(None, map(shutil.which, command))):
        with program.open("rb") as file:
            parts += [file.read(_TELLING_BYTES), str(program.stat().st_size)]
    return digest(*parts)


def save(path: Path, content: bytes) -> None:
    path.write_bytes(digest(path.name, content).encode() + content)


def fetch(path: Path) -> bytes | None:
    """What `save` wrote, unless the file is missing, half written or damaged."""
    saved = _read(path)
    checksum, content = saved[:DIGEST_LENGTH], saved[DIGEST_LENGTH:]
    return content if checksum == digest(path.name, content).encode() else None


def is_whole(library: Path) -> bool:
    """To be asked before loading one of `add_library`: a damaged one would crash the process."""
    return digest(_read(library)) == library.stem


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


def build_library(library: Path, arguments: Sequence[str], source: str = "") -> None:
    """Compiles a shared library. source is standard input."""
    _run([*_LIBRARY_FLAGS, *arguments, "-o", str(library)], source)


def add_library(cache: Path, arguments: Sequence[str], source: str = "") -> Path:
    """Compiles a library into a cache, where it appears only once it is whole."""
    with tempfile.TemporaryDirectory(dir=cache, prefix=".new-") as folder:
        fresh = Path(folder) / "library.so"
        build_library(fresh, arguments, source)
        return fresh.replace(cache / f"{digest(fresh.read_bytes())}.so")


def cached_library(
    cache: Path, flags: Sequence[str], sources: Sequence[Path], libraries: Sequence[str] = ()
) -> Path:
    """A library of these sources, compiled again once any file that it read has changed. It may
    use other libraries of the cache."""
    arguments = [*flags, *map(str, sources), *libraries]
    record = cache / f"{command_digest(arguments)}.built"
    if library := _current(record):
        return library
    from filelock import FileLock  # slow to import, and seldom needed

    with FileLock(record.with_suffix(".lock")):
        if library := _current(record):
            return library
        inputs = prerequisites(" ".join(_each(["-fPIC", *flags, "-M", str(s)] for s in sources)))
        state = _state(inputs)
        # The definition keeps a compiler's own cache, such as zig's, from giving old objects.
        compiling = ["-fPIC", *flags, f"-DINPUTS_{state}", "-c"]
        with tempfile.TemporaryDirectory(dir=cache, prefix=".new-") as folder:
            objects = {f"{folder}/{number}.o": source for number, source in enumerate(sources)}
            _each([*compiling, str(source), "-o", name] for name, source in objects.items())
            library = add_library(cache, [*objects, *libraries])
        save(record, json.dumps([library.name, state, inputs]).encode())
        return library


def _current(record: Path) -> Path | None:
    if saved := fetch(record):
        name, state, inputs = json.loads(saved)
        if is_whole(record.with_name(name)) and _state(inputs) == state:
            return record.with_name(name)
    return None


def _each(commands: Iterable[Sequence[str]]) -> list[str]:
    """Runs the compiler on every core."""
    from concurrent.futures import ThreadPoolExecutor  # slow to import, and seldom needed

    with ThreadPoolExecutor(available_processors()) as pool:
        return [*pool.map(_run, commands)]


def prerequisites(rules: str) -> list[str]:
    words = _MAKE_WORD.findall(rules)
    names = {re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in words}
    return sorted(name for name in names if name != "\\" and not name.endswith(":"))


def _state(inputs: Sequence[str]) -> str:
    """The names of the neighbouring headers count too, since a new one may hide another."""
    folders = sorted({Path(name).parent for name in inputs if name.endswith(".c")})
    neighbours = sorted(str(path) for folder in folders for path in folder.glob("*.h"))
    return digest(*neighbours, *(_read(Path(name)) for name in inputs))


def _run(arguments: Sequence[str], source: str = "") -> str:
    command = [*compiler(), *arguments]
    try:
        result = subprocess.run(
            command, input=source.encode(), capture_output=True, env=make.environment()
        )
    except OSError as error:
        raise UsageError(f"cannot run {command[0]}: {error.strerror}; check HOST_CC") from None
    if result.returncode:
        complaint = result.stderr.decode(errors="replace")
        raise Error(f"{command[0]} could not compile a library for this computer:\n{complaint}")
    return os.fsdecode(result.stdout)
