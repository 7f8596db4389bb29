"""From keys, a signature or a container, and the content, to a verdict."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

from hbsm4.catalog import Scheme
from hbsm4.keys import signature
from hbsm4.keys.containers import Container, Signed
from hbsm4.keys.contents import PublicKey, Signature
from hbsm4.keys.options import Options
from hbsm4.keys.problems import Malformed, Mismatch
from hbsm4.native.callbacks import Data, pieces_of


@dataclass(frozen=True)
class Claim:
    """That a signature is one of a message under a key."""

    key: PublicKey
    signature: Signature
    message: Data
    options: Options
    checked: str = ""
    """What a container's signature covers."""

    @property
    def scheme(self) -> Scheme:
        return self.signature.schemes[0]

    def holds(self) -> bool:
        return self.options.verifies(self.scheme, self.key.raw, self.message, self.signature.raw)


def gathered(attempts: Iterable[Callable[[], Claim]]) -> list[Claim]:
    """The claims that can be made. If there is none, raises the most telling problem."""
    claims, problems = [], []
    for attempt in attempts:
        try:
            claims.append(attempt())
        except Malformed as problem:
            problems.append(problem)
    if not claims:
        raise min(problems, key=lambda problem: isinstance(problem, _OtherKey))
    return claims


class _OtherKey(Mismatch):
    """Of several keys or signatures, this pair does not belong together."""


def _is_same(content: bytes, file: Data) -> bool:
    at = 0
    for piece in pieces_of(file):
        if content[at : at + len(piece)] != piece:
            return False
        at += len(piece)
    return at == len(content)


def claims_of(
    containers: Sequence[Container], keys: Sequence[PublicKey], file: Data | None
) -> list[Claim]:
    """file is the content, if the user has named one."""

    def claim(container: Container, signed: Signed, given: PublicKey) -> Claim:
        if file is not None and container.stands_alone:
            raise Malformed(f"it is {container.kind}, which is verified alone; give it as FILE")
        content = file if container.content is None else container.content
        if content is None:
            raise Malformed(f"this {container.kind} is detached; name the signed FILE before it")
        try:
            key = signed.admit(given)
        except Mismatch as problem:
            raise _OtherKey(str(problem)) from None
        if (
            file is not None
            and container.content is not None
            and not _is_same(container.content, file)
        ):
            raise Mismatch("it carries other content than FILE")
        message = signed.message(content)
        try:
            found = signature.read(signed.signature, key)
        except Malformed as problem:  # the container is whole, so this is no file cut short
            raise Mismatch(f"its signature does not fit the key: {problem}") from None
        options = Options(prehash=key.prehash, digest=signed.is_digest)
        return Claim(key, found, message, options, signed.checked)

    return gathered(
        partial(claim, container, signed, key)
        for container in containers
        for signed, key in product(container.signatures, keys)
    )
