"""Writing a file so that a reader sees the old one or the new one, whatever interrupts."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from hbsm4.errors import UsageError


def real(path: Path) -> Path:
    """Where symbolic links lead. A loop of them is an OSError, which Path.resolve's is not."""
    with suppress(FileNotFoundError):
        path.stat()
    return path.resolve()


def make_folder(folder: Path) -> None:
    """The one that --out names."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except FileExistsError as error:
        raise UsageError(f"{error.filename} is a file; --out takes a folder") from None


def replace_file(path: Path, content: bytes) -> None:
    """Writes through a temporary file beside the real one. A link stays a link."""
    if path.exists() and not path.is_file():  # a pipe or a device is written to, not replaced
        path.write_bytes(content)
        return
    path = real(path)
    temporary = path.with_name(f".{path.name}.{uuid4().hex}")
    try:
        with temporary.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, temporary)
        temporary.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        temporary.unlink(missing_ok=True)
