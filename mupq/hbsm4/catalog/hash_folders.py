"""Takes in the hashes of --hash-dir, and finds the mistakes that show without a compiler."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from hbsm4 import paths
from hbsm4.catalog import answers, families, hashes, names
from hbsm4.catalog.hashes import Hash
from hbsm4.errors import UsageError
from hbsm4.files import shown

FUSED = "fused_"
_SOURCES = (".c", ".S", ".s", ".asm", ".cc", ".cpp")


def _name_in_environment(value: str) -> None:
    os.environ[hashes.VARIABLE] = value
    if not value:
        del os.environ[hashes.VARIABLE]
    hashes.forget()
    names.parse.cache_clear()
    names.find.cache_clear()


@contextmanager
def added(folders: Sequence[Path]) -> Iterator[None]:
    """Every scheme's name may hold these hashes, until the block ends."""
    before = os.environ.get(hashes.VARIABLE, "")
    words = [str(folder.resolve()) for folder in folders]
    if odd := [word for word in words if os.pathsep in word]:
        raise UsageError(f"the path {shown(Path(odd[0]))} has a {os.pathsep!r}; move the folder")
    if not words and not before:
        yield
        return
    _name_in_environment(os.pathsep.join(filter(None, [before, *words])))
    try:
        for hash_ in hashes.users():
            check(hash_)
        yield
    finally:
        _name_in_environment(before)


def functions(hash_: Hash) -> Iterable[str]:
    return dict.fromkeys(filter(None, (hash_.function, hash_.simplepre_function)))


def kernels(hash_: Hash) -> list[Path]:
    """The sources in its flavours' folders, and the fused kernels beside its C."""
    assert hash_.folder
    return sorted([*hash_.folder.glob("[!.]*/*.[cS]"), *hash_.folder.glob(f"{FUSED}*.c")])


def _flavours() -> set[str]:
    settings = "".join(path.read_text() for path in (paths.TREE / "mk" / "cores").glob("*.mk"))
    lists = (
        re.sub(r"\$\([^()]*\)|\$\(if", "", line)
        for line in re.findall(r"(?m)^FLAVOURS_\w+ :=(.*)", settings)
    )
    return {"portable", "host", *re.findall(r"\w+", " ".join(lists))}


def check(hash_: Hash) -> None:
    assert hash_.folder
    for function in functions(hash_):
        for answer in answers.read(hash_.answers(function)):
            if len(answer.digest) > (hash_.digest_bytes or len(answer.digest)):
                raise UsageError(f"{answer.place}: this is longer than digest_bytes; correct one")
    fused = sorted({name for family in families.every() for name in family.kernels(hash_)})
    flavours = _flavours()
    for path in sorted(hash_.folder.rglob("*")):
        *above, _ = parts = path.relative_to(hash_.folder).parts
        if path.suffix not in _SOURCES or any(part.startswith(".") for part in parts):
            continue
        if above and (len(above) > 1 or above[0] not in flavours):
            cure = f"a kernel lies in one of the folders {', '.join(sorted(flavours))}"
        elif path.suffix != ".c" and not (above and path.suffix == ".S"):
            cure = "C is a .c file, and assembly a .S file in a flavour's folder, such as armv7m"
        elif path.stem.startswith(FUSED) and path.stem not in fused:
            cure = f"this hash's fused kernels are named {', '.join(fused)}"
        elif path.suffix == ".S" and path.with_suffix(".c").exists():
            cure = f"{path.stem}.c beside it is built in its place, so rename one"
        else:
            continue
        raise UsageError(f"nothing would link {shown(path)}; {cure}")
