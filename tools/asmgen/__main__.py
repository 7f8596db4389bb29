"""Writes the generated kernels and the manifest, or checks that the committed ones are current."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from asmgen import aes, ascon, baselines, chacha12, gimli, keccak, p256, sha2
from asmgen.sha2 import looped
from hbsm4.catalog import manifest
from hbsm4.errors import Error
from hbsm4.export import describe

ROOT = Path(__file__).resolve().parents[2]

# Each module has FILES, which maps a path under common/ to the function that assembles it.
GENERATORS = (aes, ascon, baselines, chacha12, gimli, p256, sha2, looped, keccak)


def generated(only: str) -> Iterator[tuple[str, str]]:
    """Paths under common/, and their texts. The manifest is last: it reads the written files."""
    for module in GENERATORS:
        source = Path(str(module.__file__)).resolve().relative_to(ROOT).as_posix()
        for relative, generate in module.FILES.items():
            if only in relative:
                yield relative, generate().render(source)
    if only in manifest.PATH.name:
        yield manifest.PATH.name, manifest.render(describe.library())


def main(arguments: list[str] | None = None, root: Path = ROOT) -> int:
    parser = argparse.ArgumentParser(prog="python -m asmgen", description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="only the paths that contain this")
    parser.add_argument("--check", action="store_true", help="write nothing; fail if one differs")
    options = parser.parse_args(arguments)

    matched, stale = False, False
    for relative, text in generated(options.only):
        matched = True
        path = root / "common" / relative
        if path.exists() and path.read_text() == text:
            continue
        if options.check:
            stale = True
            print(f"common/{relative} is stale; run {manifest.COMMAND}", file=sys.stderr)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            print(f"wrote common/{relative}")
    if not matched:
        parser.error(f"no generated file has '{options.only}' in its path")
    return int(stale)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Error as error:
        sys.exit(str(error))
