"""Keys on a token. The token guards their indices, and the ledger checks on it."""

import ctypes
import os
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from hbsm4.catalog import Scheme
from hbsm4.errors import Error, UsageError
from hbsm4.keys import prehash, public
from hbsm4.keys.contents import PublicKey
from hbsm4.keys.key import Reporter, ledger_entry
from hbsm4.keys.pkcs11 import standard
from hbsm4.keys.pkcs11.standard import CKA, CKR, NO, YES, Attributes, ulongs
from hbsm4.keys.pkcs11.uri import TOKEN_FIELDS, Uri
from hbsm4.keys.problems import Malformed
from hbsm4.keys.signing import Job, Signed
from hbsm4.native.callbacks import pieces_of

MAX_MEGABYTES = 64
"""Of a message that goes to the token, which may want it in one piece."""
_READ_WRITE, _CONTEXT_SPECIFIC = 2, 2
_DIGEST_MECHANISMS = {"sha256": 0x250, "sha384": 0x260, "sha512": 0x270}
_DIGEST_MECHANISMS |= {"sha3-256": 0x2B0, "sha3-384": 0x2C0, "sha3-512": 0x2D0}
_NO_PIN = "the token needs its PIN; set HBSM4_PIN, or add pin-source=FILE to the URI's query"
_CAUSES: dict[int, str] = {
    CKR.PIN_INCORRECT: "the PIN is wrong",
    CKR.PIN_LEN_RANGE: "the PIN is wrong",
    CKR.PIN_LOCKED: "the PIN is locked; ask the token's security officer",
    CKR.USER_NOT_LOGGED_IN: _NO_PIN,
    CKR.KEY_EXHAUSTED: "the key has no signatures left; make a new one",
}
Pin = Callable[[bool], str | None]
"""Gives the PIN if there is one. Told that it is needed, it may ask for it."""


def _binding() -> Any:
    try:
        import PyKCS11
    except ImportError:
        raise UsageError("a pkcs11: URI needs PyKCS11; run 'pip install PyKCS11'") from None
    return PyKCS11


def _slot(library: Any, uri: Uri) -> int:
    """Exactly one, so that no other token counts a wrong PIN."""

    def matches(slot: int) -> bool:
        info = library.getTokenInfo(slot)
        fields = {
            name: getattr(info, member).rstrip(" \0") for name, member in TOKEN_FIELDS.items()
        }
        fields["slot-id"] = str(slot)
        is_ready = info.flags & _binding().CKF_TOKEN_INITIALIZED
        return is_ready and all(
            uri.path[n] == v.encode() for n, v in fields.items() if n in uri.path
        )

    slots: list[int] = [slot for slot in library.getSlotList(True) if matches(slot)]
    if len(slots) != 1:
        raise Malformed(f"{len(slots) or 'no'} tokens of its module match; name one with token=")
    return slots[0]


@contextmanager
def opened(uri: Uri, pin: Pin, *, for_private_key: bool) -> Iterator["Token"]:
    binding = _binding()
    try:  # ctypes tells the cause, where the binding would print it
        if not hasattr(ctypes.CDLL(uri.module), "C_GetFunctionList"):
            raise OSError(f"{uri.module}: it has no C_GetFunctionList")
    except OSError as error:
        raise UsageError(f"cannot load the PKCS #11 module ({error}); correct its path") from None
    library = binding.PyKCS11Lib()
    try:
        library.load(uri.module)
        yield Token(library, uri, pin, for_private_key)
    except binding.PyKCS11Error as error:
        cause = _CAUSES.get(error.value, f"the token failed with {error}")
        raise UsageError(f"{uri}: {cause}") from None
    except Malformed as problem:
        raise UsageError(f"{uri}: {problem}") from None
    finally:
        library.unload()  # which closes the session


class Token:
    """A session with a token, for the key that a URI names."""

    def __init__(self, library: Any, uri: Uri, pin: Pin, for_private_key: bool) -> None:
        self._library, self._slot = library, _slot(library, uri)
        flags = library.getTokenInfo(self._slot).flags
        self._session = library.openSession(self._slot, _READ_WRITE * for_private_key)
        is_needed = for_private_key and bool(flags & standard.LOGIN_REQUIRED)
        has_keypad = flags & standard.PROTECTED_AUTHENTICATION_PATH
        self._pin = pin(is_needed and not has_keypad)
        if is_needed and not self._pin and not has_keypad:
            raise Malformed(_NO_PIN)
        if self._pin or is_needed:
            self._session.login(self._pin and os.fsencode(self._pin))
        named = {CKA.LABEL: "object", CKA.ID: "id"}
        self._named: Attributes = {a: uri.path[n] for a, n in named.items() if n in uri.path}

    def _template(self, attributes: Attributes) -> list[tuple[int, object]]:
        """The binding wants some attributes as numbers or text, and the rest as bytes."""

        def typed(name: int, value: bytes) -> object:
            if self._session.isNum(name):
                return standard.numbers_in(value)[0]
            if self._session.isString(name):
                return value.decode(errors="replace")
            return value == YES if self._session.isBool(name) else value

        return [(int(name), typed(name, value)) for name, value in attributes.items()]

    def _find(self, object_class: int, named: Attributes) -> list[Any]:
        template = self._template({CKA.CLASS: ulongs(object_class), **named})
        return list(self._session.findObjects(template))

    def attribute(self, handle: Any, name: int) -> bytes | None:
        if handle is None:
            return None
        (value,) = self._session.getAttributeValue(handle, [int(name)], allAsBinary=True)
        return None if value is None else bytes(value)

    def _mechanism(self, number: int, name: str, parameter: bytes = b"") -> Any:
        binding = _binding()
        if binding.CKM.get(number) not in self._library.getMechanismList(self._slot):
            raise Malformed(f"the token has no CKM_{name}; choose another set, or another token")
        return binding.Mechanism(number, parameter)

    def pair(self) -> "Pair":
        """The private key is None if it cannot be seen, as before a login."""
        private = self._find(standard.PRIVATE_KEY, self._named)
        same_id = len(private) == 1 and self.attribute(private[0], CKA.ID)
        publics = self._find(standard.PUBLIC_KEY, self._named)
        if same_id and len(publics) != 1:
            publics = self._find(standard.PUBLIC_KEY, {CKA.ID: same_id})
        if len(publics) != 1 or len(private) > 1:
            count = max(len(publics), len(private)) if publics else "no public"
            raise Malformed(f"{count} keys on the token match; name one with object= or id=")
        return Pair(self, publics[0], private[0] if private else None)

    def generate(self, scheme: Scheme) -> "Pair":
        kind = standard.kind_of(scheme)
        if kind is None:
            raise Malformed(f"PKCS #11 has no numbers for {scheme.name}; choose a standard set")
        mechanism = self._mechanism(kind.generate, f"{kind.name}_KEY_PAIR_GEN")
        if not self._named.get(CKA.LABEL):
            raise Malformed("the new key needs a label; add object=LABEL")
        named = {CKA.ID: self._named[CKA.LABEL], **self._named}
        for object_class in (standard.PUBLIC_KEY, standard.PRIVATE_KEY):
            if any(self._find(object_class, {name: value}) for name, value in named.items()):
                raise Malformed("the token has a key with this label or id; choose another")
        of_public, of_private = standard.parameters(scheme)
        of_public |= {CKA.VERIFY: YES, CKA.PRIVATE: NO}
        of_private |= {CKA.SIGN: YES, CKA.PRIVATE: YES, CKA.SENSITIVE: YES, CKA.EXTRACTABLE: NO}
        templates = (self._template(named | {CKA.TOKEN: YES} | a) for a in (of_public, of_private))
        return Pair(self, *self._session.generateKeyPair(*templates, mechanism))

    def sign(self, handle: Any, scheme: Scheme, job: Job) -> bytes:
        kind, options = standard.KINDS[scheme.family], job.options
        number, name, parameter = kind.sign, kind.name, b""
        data, context, _ = options.apply(job.pieces)
        if kind is standard.ECDSA and not options.digest:
            data = prehash.digest("sha256", pieces_of(data))
        if options.deterministic and kind in (standard.ECDSA, standard.HSS):
            raise Malformed(f"PKCS #11 cannot ask that of {kind.name}; drop --deterministic")
        held = ctypes.create_string_buffer(context)
        if kind is standard.SLH_DSA and (context or options.deterministic or options.prehash):
            hedge = standard.DETERMINISTIC_REQUIRED * options.deterministic
            parameter = struct.pack(
                "LPL", hedge, ctypes.addressof(held) * bool(context), len(context)
            )
        if options.prehash:
            if options.prehash not in _DIGEST_MECHANISMS:
                raise Malformed(f"PKCS #11 has no number for {options.prehash}; use SHA-2 or SHA-3")
            number, name = standard.HASH_SLH_DSA, "HASH_SLH_DSA"
            parameter += ulongs(_DIGEST_MECHANISMS[options.prehash])
        mechanism, message = self._mechanism(number, name, parameter), bytearray()
        for piece in pieces_of(data):
            message += piece
            if len(message) > MAX_MEGABYTES << 20:
                raise Malformed(f"a token is sent up to {MAX_MEGABYTES} MB; sign a --digest")
        return self._sign(handle, mechanism, bytes(message), scheme.signature_bytes)

    def _sign(self, handle: Any, mechanism: Any, message: bytes, size: int) -> bytes:
        """In one call: a careless token might spend an index on a question about the length."""
        binding, session = _binding(), self._session
        signature = binding.ckbytelist(bytes(size))
        status = session.lib.C_SignInit(session.session, mechanism.to_native(), handle)
        if status == CKR.OK and self.attribute(handle, CKA.ALWAYS_AUTHENTICATE) == YES:
            session.login(self._pin and os.fsencode(self._pin), _CONTEXT_SPECIFIC)
        status = status or session.lib.C_Sign(
            session.session, binding.ckbytelist(message), signature
        )
        if status != CKR.OK:
            raise binding.PyKCS11Error(status)
        return bytes(signature)


class Pair:
    """A key on a token."""

    def __init__(self, token: Token, public_handle: Any, private_handle: Any) -> None:
        self._token, self._private = token, private_handle

        def attribute(name: int) -> bytes | None:
            return token.attribute(public_handle, name) or token.attribute(private_handle, name)

        key_type = attribute(CKA.KEY_TYPE)
        kind = next((k for k in standard.KINDS.values() if ulongs(k.key_type) == key_type), None)
        if kind is None:
            raise Malformed("this key is none of HSS, XMSS, XMSS^MT, SLH-DSA and ECDSA")
        raw = token.attribute(public_handle, CKA.EC_POINT if kind is standard.ECDSA else CKA.VALUE)
        scheme = None
        if private_handle is not None or kind is not standard.HSS:
            scheme = standard.scheme_of(kind, attribute)
        if raw and scheme and len(raw) == len(standard.POINT_PREFIX) + scheme.public_key_bytes:
            raw = raw.removeprefix(standard.POINT_PREFIX)
        self.public: PublicKey = public.read(raw or b"", scheme)

    @property
    def scheme(self) -> Scheme:
        if self._private is None:
            raise Malformed(f"its private key cannot be seen, so perhaps {_NO_PIN}")
        return self.public.schemes[0]

    @property
    def left(self) -> int | None:
        """None unless the token tells. It counts to 2^32 - 1 at most."""
        value = self._token.attribute(self._private, CKA.HSS_KEYS_REMAINING)
        return standard.numbers_in(value)[0] if value and self.public.schemes[0].stateful else None

    def sign(self, job: Job, reporter: Reporter) -> Signed | None:
        """As `signing.sign`. The ledger is not locked while the token signs, since our own module
        needs it too. A row that appears meanwhile for this very signature is the module's."""
        scheme = self.scheme
        if job.is_done():
            return None
        if self.left == 0:
            raise Malformed(_CAUSES[CKR.KEY_EXHAUSTED])
        with ledger_entry(self.public.raw, reporter, create=True) as entry:  # fail early
            last_row = entry.last_row()
        with job.draft() as draft:
            signature = self._token.sign(self._private, scheme, job)
            if not job.verifies(signature):
                raise Error(
                    "the token's signature does not verify, and was withheld; the file changed "
                    "meanwhile, or the token's public key is another's, or the token is faulty"
                )
            index = job.verified_index
            with ledger_entry(self.public.raw, reporter, create=True) as entry:
                if not entry.has(signature, last_row):
                    if index is not None and entry.is_spent(index):
                        raise Malformed(
                            f"the token has used index {index} again, so the signature was "
                            "withheld; stop using this key, since the token was restored or cloned"
                        )
                    entry.enter(scheme.name)
                    entry.record(index, job.message_sha256, signature)
                    entry.commit()
            job.release(draft, signature)
        return Signed(index, self.left)
