"""Finds the sources that a few symbols need in the manifest, so that exports need no compiler."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from hbsm4.catalog import manifest
from hbsm4.catalog.manifest import Source
from hbsm4.export.describe import describe


def facts(sources: set[Path]) -> dict[Path, Source]:
    """A source that was added after the manifest was written is compiled here and now."""
    listed = manifest.sources()
    added = sorted(sources - listed.keys())
    return listed | describe(added) if added else listed


def needed(
    symbols: Iterable[str], sources: Sequence[Path], known: Mapping[Path, Source]
) -> dict[Path, Source]:
    """The sources that define the symbols, and those that these need in turn."""
    defined_in = {symbol: path for path in sources for symbol in known[path].defines}
    found: dict[Path, Source] = {}
    waiting = sorted(symbols)
    while waiting:
        path = defined_in.get(symbol := waiting.pop())
        if path is None and symbol.startswith("hbs_"):
            raise manifest.stale(f"no source in the manifest defines {symbol}")
        if path is not None and path not in found:
            found[path] = known[path]
            waiting += known[path].uses
    return found
