"""The process that keys/pkcs11/process.c starts for each job. It runs the commands for it.

The request, on standard input, is a row of records: a tag, a length, and the value. The answer, on
standard output, is a CK_RV, the result padded to whole words, and the count of those words.
A word is the machine's unsigned long.
"""

import io
import os
import sys
import tempfile
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from hbsm4 import cli
from hbsm4.cli import _secrets
from hbsm4.keys import files
from hbsm4.keys.options import Options
from hbsm4.keys.pkcs11 import objects, standard
from hbsm4.keys.pkcs11.standard import CKA, CKR, Attributes, numbers_in, ulongs
from hbsm4.keys.problems import Malformed

KEY, MECHANISM, HEDGE, CONTEXT, DATA, SIGNATURE = range(0x80000010, 0x80000016)
"""The tags that are no attributes."""
_WORD, _DIGEST_BYTES = len(ulongs(0)), 32
_MAX_NAME_BYTES = 200


class _Refusal(Exception):
    """Its argument is the CK_RV."""


def _request(source: BinaryIO, message: Path) -> Attributes:
    """The pieces of data go into the file."""
    found = {}
    with message.open("wb") as pieces:
        while header := source.read(2 * _WORD):
            tag, length = numbers_in(header)
            found[tag] = source.read(length)
            if tag == DATA:
                pieces.write(found.pop(tag))
    return found


def _run(*words: object) -> bool:
    """Only a failure's line reaches the program's standard error."""
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as said:
        failed = cli.main([str(word) for word in words])
    print(said.getvalue() if failed else "", end="", file=sys.stderr)
    return not failed


def _listing(pairs: list[objects.Pair]) -> bytes:
    """Whether a login is needed; then each attribute's object, type, length and padded value."""
    return ulongs(bool(pairs) and all(pair.key.record.is_sealed for pair in pairs)) + b"".join(
        ulongs(handle, name, len(value)) + value + bytes(-len(value) % _WORD)
        for pair in pairs
        for handle, attributes in pair.objects().items()
        for name, value in attributes.items()
    )


def _login(pairs: list[objects.Pair], pin: str) -> bytes:
    sealed = [pair.key.record for pair in pairs if pair.key.record.is_sealed]
    for record in sealed:
        with suppress(Malformed):
            record.unsealed(pin)
            return b""
    if sealed:
        raise _Refusal(CKR.PIN_INCORRECT)
    return b""


def _pair(folder: Path, request: Attributes, object_class: int) -> objects.Pair:
    for pair in objects.pairs_in(folder):
        if ulongs(pair.handle(object_class)) == request[KEY]:
            return pair
    raise _Refusal(CKR.KEY_HANDLE_INVALID)


def _options(request: Attributes, message: Path) -> Options:
    """CKM_ECDSA's data is a digest of any length, whose leftmost 256 bits count as a number."""
    if is_digest := request[MECHANISM] == ulongs(standard.ECDSA.sign):
        with message.open("rb") as file:
            digest = file.read(_DIGEST_BYTES)
        message.write_bytes(digest.rjust(_DIGEST_BYTES, b"\0"))
    is_fixed = request.get(HEDGE) == ulongs(standard.DETERMINISTIC_REQUIRED)
    return Options(request.get(CONTEXT, b""), digest=is_digest, deterministic=is_fixed)


def _sign(folder: Path, request: Attributes, message: Path, pin: str) -> bytes:
    pair, options = _pair(folder, request, standard.PRIVATE_KEY), _options(request, message)
    if pair.key.record.is_sealed and not pin:
        raise _Refusal(CKR.USER_NOT_LOGGED_IN)
    is_spent = pair.key.scheme.stateful and not pair.key.left
    flags = ["--digest"] * options.digest + ["--deterministic"] * options.deterministic
    if not is_spent and _run(
        "sign", pair.path, message, f"--context={options.context.hex()}", *flags
    ):
        return Path(f"{message}.sig").read_bytes()
    key = _pair(folder, request, standard.PRIVATE_KEY).key
    raise _Refusal(
        CKR.KEY_EXHAUSTED if key.scheme.stateful and not key.left else CKR.FUNCTION_FAILED
    )


def _verify(folder: Path, request: Attributes, message: Path) -> bytes:
    key, options = _pair(folder, request, standard.PUBLIC_KEY).key, _options(request, message)
    if len(request[SIGNATURE]) != key.scheme.signature_bytes:
        raise _Refusal(CKR.SIGNATURE_LEN_RANGE)
    with message.open("rb") as file:
        pieces = partial(files.from_the_start, file, message)
        if not options.verifies(key.scheme, key.record.public_key, pieces, request[SIGNATURE]):
            raise _Refusal(CKR.SIGNATURE_INVALID)
    return b""


def _generate(folder: Path, request: Attributes, pin: str) -> bytes:
    """The label is the file's name and the key's id. After a login, the PIN encrypts it."""
    kinds = [k for k in standard.KINDS.values() if ulongs(k.generate) == request[MECHANISM]]
    if not kinds:
        raise _Refusal(CKR.MECHANISM_INVALID)
    try:
        scheme = standard.scheme_of(kinds[0], request.get)
    except Malformed:
        raise _Refusal(CKR.TEMPLATE_INCONSISTENT) from None
    label = request.get(CKA.LABEL, b"")
    name = os.fsdecode(label)
    is_name = name.isprintable() and name[:1] not in ("", ".") and "/" not in name
    if not is_name or len(label) > _MAX_NAME_BYTES or request.get(CKA.ID) not in (None, b"", label):
        raise _Refusal(CKR.ATTRIBUTE_VALUE_INVALID)
    path = folder / f"{name}.prv"
    if not _run("keygen", scheme.name, path, *["--encrypt"] * bool(pin)):
        raise _Refusal(CKR.FUNCTION_FAILED)
    (pair,) = (pair for pair in objects.pairs_in(folder) if pair.path == path)
    return ulongs(pair.handle(standard.PUBLIC_KEY), pair.handle(standard.PRIVATE_KEY))


def _answer(job: str, folder: Path, pin: str, message: Path) -> bytes:
    request = _request(sys.stdin.buffer, message)
    match job:
        case "list":
            return _listing([*objects.pairs_in(folder)])
        case "login":
            return _login([*objects.pairs_in(folder)], pin)
        case "sign":
            return _sign(folder, request, message, pin)
        case "verify":
            return _verify(folder, request, message)
    return _generate(folder, request, pin)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        try:
            token, given = (
                Path(sys.argv[2]).resolve(),
                _secrets.given(None, _secrets.PASSPHRASE) or "",
            )
            answer = ulongs(CKR.OK) + _answer(sys.argv[1], token, given, Path(scratch, "message"))
        except _Refusal as refusal:
            answer = ulongs(*refusal.args)
    answer += bytes(-len(answer) % _WORD)
    sys.stdout.buffer.write(answer + ulongs(len(answer) // _WORD))
