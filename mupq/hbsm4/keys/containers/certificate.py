"""An X.509 certificate under its issuer's key (RFC 5280), or a request under its own."""

from datetime import UTC, datetime

from hbsm4.keys.containers.base import Container, Signed, of_algorithm
from hbsm4.keys.formats import der
from hbsm4.keys.problems import Mismatch
from hbsm4.native.callbacks import Data

_LONG_LENGTHS = (0x81, 0x82, 0x83)  # X.690, section 8.1.3


def _begins(data: bytes) -> bool:
    """With two SEQUENCEs that are too long for a short length, one inside the other."""
    if len(data) < 8 or data[0] != der.SEQUENCE or data[1] not in _LONG_LENGTHS:
        return False
    inner = data[2 + data[1] - 0x80 :]
    return inner[0] == der.SEQUENCE and (inner[1] in _LONG_LENGTHS or inner[2] == 0x02)


def read(data: bytes) -> Container | None:
    if not _begins(data):
        return None
    from asn1crypto import x509  # slow to import

    with der.parsing("a certificate", data):
        if not der.is_signed(data):
            return None
        content, algorithm, signature = der.signed_parts(data)
        admit = of_algorithm(der.algorithm_of(algorithm))
        if der.is_request(content):
            checked = "a certificate request's own signature"
            return Container(
                "a certificate request",
                [Signed(signature, admit, lambda c: c, checked)],
                content,
                True,
            )
        fields = x509.TbsCertificate.load(content)
        inner = fields["signature"].dump()
        first, last = (fields["validity"][end].native for end in ("not_before", "not_after"))
        span = f"from {first.strftime('%Y-%m-%d %H:%M')} to {last.strftime('%Y-%m-%d %H:%M')} UTC"
        is_current = first <= datetime.now(UTC) <= last

    def message(signed: Data) -> Data:
        if inner != algorithm:
            raise Mismatch("it names two different algorithms for its signature")
        if not is_current:
            raise Mismatch(f"the certificate is out of date: it holds {span}")
        return signed

    checked = (
        f"a certificate's signature, and its dates, {span}; not its names, extensions or revocation"
    )
    return Container("a certificate", [Signed(signature, admit, message, checked)], content, True)
