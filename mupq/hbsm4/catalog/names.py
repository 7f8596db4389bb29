"""From a name, ours or a standard's, to its parameter set."""

import difflib
import re
from collections.abc import Iterable
from functools import cache
from statistics import fmean

from hbsm4.catalog import families
from hbsm4.catalog.baselines import BASELINES
from hbsm4.catalog.scheme import Scheme
from hbsm4.errors import UsageError

MAX_NAME_LENGTH = 400
_LEAST_LIKENESS = 0.5  # of 1; a name less like the word is no help
_AROUND_HASH = re.compile(r"((?:lms|hss|xmss|xmssmt|slh-dsa)-)([a-z0-9_]+)(-.+)")
_IN_SLH_DSA = {"sha256": "sha2", "shake256": "shake"}


@cache
def listed_schemes() -> dict[str, Scheme]:
    """The sets that the families list, by name."""
    return {scheme.name: scheme for family in families.every() for scheme in family.sets()}


def standard_schemes() -> list[Scheme]:
    return [scheme for scheme in listed_schemes().values() if not scheme.mark]


@cache
def _aliases() -> dict[str, str]:
    return {str(scheme.standard_name).lower(): scheme.name for scheme in standard_schemes()}


def our_name(word: str) -> str:
    """Turns a standard's name into ours. Anything else is only put into lower case."""
    word = word.strip().lower()
    spelled = filter(None, (family.our_name(word) for family in families.every()))
    return next(spelled, _aliases().get(word, word))


class _NoMatch(UsageError):
    """Of a word and the known names. The search for advice is slow, and waits until it is shown."""

    def __str__(self) -> str:
        word, names = self.args

        def likeness(name: str) -> float:
            """To the name, or to its start, since the word may be cut short."""
            forms = (name, name[: len(word)])
            return fmean(difflib.SequenceMatcher(None, word.lower(), f).ratio() for f in forms)

        completions = [name for name in names if name.startswith(f"{word.lower()}-")]
        best = max(completions or names, key=likeness, default="")
        cure = f"did you mean '{best}'?" if likeness(best) > _LEAST_LIKENESS else "see 'hbsm4 list'"
        return f"no scheme matches {word!r}; {cure}"


def no_match(word: str, known: Iterable[str]) -> UsageError:
    return _NoMatch(word, list(known))


@cache
def parse(word: str) -> Scheme:
    """The set with this name, ours or a standard's, in any letter case."""
    if len(word) > MAX_NAME_LENGTH:
        raise UsageError(f"a scheme's name has at most {MAX_NAME_LENGTH} characters")
    name = our_name(word)
    parsed = filter(None, (family.parse(name) for family in families.every()))
    if scheme := listed_schemes().get(name) or next(parsed, None):
        return scheme
    if name in BASELINES:
        raise UsageError(
            f"{name} is a baseline, which is only measured; run 'hbsm4 bench {name}', or take a "
            "scheme from 'hbsm4 choose'"
        )
    raise no_match(word, [*listed_schemes(), *_aliases()])


@cache
def find(word: str) -> Scheme | None:
    """As parse, but a name from elsewhere is no error."""
    try:
        return parse(word)
    except UsageError:
        return None


def hash_in(name: str) -> str:
    """The hash in one of our names, even if its folder is not at hand. Empty if there is none."""
    parts = _AROUND_HASH.fullmatch(name)
    word = parts[2] if parts else ""
    return next((hash_ for hash_, short in _IN_SLH_DSA.items() if short == word), word)


def with_hash(name: str, hash_: str) -> str:
    """The name of the same set on another hash. It need not be a valid one."""
    parts = _AROUND_HASH.fullmatch(name)
    if parts is None:
        return name
    return (
        parts[1] + (_IN_SLH_DSA.get(hash_, hash_) if parts[1] == "slh-dsa-" else hash_) + parts[3]
    )
