"""One output, which appears whole or not at all."""

import os
from functools import partial
from pathlib import Path
from typing import BinaryIO, Self

from hbsm4.errors import UsageError
from hbsm4.files import PUBLIC_MODE, AtomicFile, naming, real, shown, sync_folder
from hbsm4.outputs.rules import FOREIGN, Rule, check
from hbsm4.outputs.streams import is_stream, open_stream


class Draft:
    """An AtomicFile that replaces only what its rule allows, or else a stream.

    Making one checks the name and takes `size` bytes, so that a bad name or a full disk shows
    before anything is spent. `fill` gives it its content, and `publish` its name.

    `ours`, `force` and `foreign` are those of `check`. With `streams`, the name may also be a pipe,
    a terminal or /dev/stdout, which `publish` appends to.
    """

    def __init__(
        self,
        path: Path,
        ours: Rule | None,
        *,
        size: int = 0,
        mode: int = PUBLIC_MODE,
        force: bool = False,
        foreign: str = FOREIGN,
        streams: bool = False,
        durable: bool = True,
    ) -> None:
        self.path = path
        self._check = partial(check, path, ours, force=force, foreign=foreign)
        self._durable, self._content = durable, b""
        self._file: AtomicFile | BinaryIO
        with naming(path):
            self.is_stream = is_stream(path)
            if self.is_stream and not streams:
                raise UsageError(f"{shown(path)} is not a plain file; choose another name")
            if self.is_stream:
                self._file = os.fdopen(open_stream(path), "wb")
                return
            self._check()
            if not real(path).parent.is_dir():
                folder = (real(path) if path.is_symlink() else path).parent
                raise UsageError(f"{shown(path)}: there is no folder {shown(folder)}; create it")
            self._file = AtomicFile(path, size=size, mode=mode)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.discard()

    def discard(self) -> None:
        self._file.close()

    def fill(self, content: bytes) -> None:
        """Once only."""
        if isinstance(self._file, AtomicFile):
            with naming(self.path):
                self._file.fill(content, durable=self._durable)
        else:
            self._content = content

    def publish(self) -> None:
        """Checks the name again, since a file may have appeared or changed meanwhile."""
        with naming(self.path):
            if not isinstance(self._file, AtomicFile):
                with self._file as stream:
                    stream.write(self._content)
                return
            try:
                self._file.create()
            except FileExistsError:
                self._check()
                self._file.replace()
            if self._durable:
                sync_folder(self._file.target.parent)

    def withdraw(self) -> None:
        if isinstance(self._file, AtomicFile):
            self._file.withdraw()
