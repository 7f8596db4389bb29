"""The folder that `hbsm4 new --hash` writes. Its hash is SHAKE256, so hashlib gives its answers."""

import hashlib
from pathlib import Path
from string import Template

_LENGTHS = (0, 1, 55, 135, 136, 137, 272, 300)


def _answer(length: int) -> str:
    message = bytes(number % 251 for number in range(length))
    digest = hashlib.shake_256(message).hexdigest(32)
    return f"\nLen = {8 * length}\nMsg = {message.hex() or '00'}\nMD = {digest}\n"


def files(name: str) -> dict[str, str]:
    """The text of each, by its path in the folder."""
    here = Path(__file__).parent
    made = {
        str(path.relative_to(here).with_suffix("")): Template(path.read_text()).substitute(
            name=name
        )
        for path in sorted(here.rglob("*.in"))
    }
    heading = "# Replace these by the answers of your hash, from its designers.\n"
    return made | {"answers.rsp": heading + "".join(map(_answer, _LENGTHS))}
