"""Notes, progress and questions of the key commands, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from hbsm4.cli import _secrets
from hbsm4.keys.key import Reporter

FIRST_LINE_SECONDS = 1
LATER_LINE_SECONDS = 60
QUICK_HASH_CALLS = 1 << 22
"""These end before a bar would have been drawn."""


@dataclass
class Terminal(Reporter):
    passphrase_file: Path | None = None

    def passphrase(self, name: str) -> str:
        return _secrets.passphrase(name, self.passphrase_file)

    def new_passphrase(self, name: str) -> str:
        return _secrets.new_passphrase(name, self.passphrase_file, _secrets.PASSPHRASE)

    def note(self, line: str) -> None:
        print(f"hbsm4: {line}", file=sys.stderr)

    @contextmanager
    def progress(self, steps: int) -> Iterator[Callable[[int], None]]:
        """A bar on a terminal. In a log, an estimate after a second and then one a minute."""
        if sys.stderr.isatty() and steps > QUICK_HASH_CALLS:
            from rich.console import Console  # slow to import, and a quick signature has no bar
            from rich.progress import Progress

            with Progress(console=Console(stderr=True), transient=True) as bar:
                task = bar.add_task("building the tree", total=steps)
                yield lambda more: bar.advance(task, more)
            return

        start, done = time.monotonic(), 0
        due = start + FIRST_LINE_SECONDS

        def advance(more: int) -> None:
            nonlocal done, due
            done += more
            now = time.monotonic()
            if now >= due:
                left = timedelta(seconds=round((now - start) * (steps - done) / done))
                self.note(f"building the tree: {done / steps:.0%} done, about {left} to go")
                due = now + LATER_LINE_SECONDS

        yield advance
