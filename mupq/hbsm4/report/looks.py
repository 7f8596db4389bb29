"""How a scheme looks in every plot: its hash has a colour, and its family a marker."""

import colorsys
import zlib

from hbsm4.catalog import families, hashes, names
from hbsm4.catalog.baselines import BASELINES
from hbsm4.results.row import Row

OTHER = "other"
NEUTRAL = "#666666"
FAMILIES = {name: title for family in families.every() for name, title in family.titles.items()}
FAMILIES["rsa"] = "RSA"
HATCHES = ("", "/////", "xxxxx", "\\" * 5, "+++++", "|||||")
"""Of the series of bars, so that they differ in grey too."""
FILLS = ("full", "none", "left", "bottom", "right", "top")
"""The same for the kinds of point."""

_MARKERS = "os^vDP*><ph"
# Okabe and Ito's colours, and two of Paul Tol's, which colour-blind readers can tell apart.
_COLOURS = {
    "sha256": "#0072B2",
    "sha512": "#332288",
    "shake128": "#999933",
    "shake256": "#E69F00",
    "gimli": "#009E73",
    "keccak800r22": "#CC79A7",
    "keccak800r12": "#56B4E9",
    "ascon": "#D55E00",
    "chacha12": "#000000",
    "": NEUTRAL,
}


def _is_rsa(row: Row) -> bool:
    """No other baseline of BASELINES verifies, and so none is plotted."""
    return row.is_ours and row.scheme in BASELINES


def family_of(row: Row) -> str:
    if _is_rsa(row):
        return FAMILIES["rsa"]
    known = names.find(row.scheme) or names.find(names.with_hash(row.scheme, "sha256"))
    return FAMILIES[known.family] if known and row.is_ours else OTHER


def hash_of(row: Row) -> str:
    """A hash whose output is cut short looks like the whole one. Empty for another's scheme."""
    scheme = names.find(row.scheme)
    name = names.hash_in(row.scheme) or (scheme.hash if scheme else "sha256" * _is_rsa(row))
    hash_ = hashes.find(name)
    return (hash_.function if hash_ else name) if row.is_ours else ""


def title(hash_name: str) -> str:
    """A user's hash goes by its name, which is known without its folder too."""
    hash_ = hashes.find(hash_name)
    return hash_.title if hash_ and not hash_.is_users else hash_name


def colour(hash_name: str) -> str:
    hue = zlib.crc32(hash_name.encode()) / 2**32
    made = "#" + bytes(round(255 * part) for part in colorsys.hls_to_rgb(hue, 0.3, 0.8)).hex()
    return _COLOURS.get(hash_name, made)


def marker(family: str) -> str:
    return dict(zip(FAMILIES.values(), _MARKERS, strict=False)).get(family, "X")
