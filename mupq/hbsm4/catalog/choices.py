"""A user's TOML file of choices. Each mistake in it is told with its line and its cure."""

import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

from hbsm4.errors import UsageError, suggestion
from hbsm4.files import read_limited, shown
from hbsm4.text import decode

Value = TypeVar("Value", str, int, bool)

_MAX_BYTES, _MAX_LINES, _MAX_CHARACTERS = 1 << 20, 500, 30_000
_KINDS = {str: 'text in "quotes"', int: "a whole number", bool: "true or false"}
_PLACE = re.compile(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)")


class Choices:
    """One table of the file."""

    def __init__(
        self, path: Path, lines: list[str], keys: tuple[str, ...], table: dict[str, Any]
    ) -> None:
        self.path, self.lines, self._keys, self.table = path, lines, keys, table

    @classmethod
    def read(cls, path: Path) -> Self:
        lines = decode(read_limited(path, _MAX_BYTES)).removeprefix("\ufeff").splitlines()
        if len(lines) > _MAX_LINES or sum(map(len, lines)) > _MAX_CHARACTERS:
            raise UsageError(
                f"{shown(path)} has over {_MAX_LINES} lines or {_MAX_CHARACTERS:,} characters; "
                "name a shorter TOML file"
            )
        try:
            return cls(path, lines, (), tomllib.loads("\n".join(lines)))
        except RecursionError:
            raise UsageError(f"{shown(path)} nests its lists too deeply; flatten them") from None
        except tomllib.TOMLDecodeError as error:
            found = _PLACE.fullmatch(str(error))
            cause, line = (found[1], found[2]) if found else (str(error), None)
            raise UsageError(
                f"{shown(path)}, line {line or len(lines)}: this is not TOML ({cause}); a line is "
                'a [heading], or key = value with any text in straight "quotes"'
            ) from None

    def _line(self, keys: tuple[str, ...], word: str) -> int:
        """The first line up to which the file has the key; or in a list, the one with the word."""
        start = 0
        for end in range(1, len(self.lines) + 1):
            with suppress(tomllib.TOMLDecodeError):
                found: Any = tomllib.loads("\n".join(self.lines[:end]))
                for key in keys:
                    found = found.get(key) if isinstance(found, dict) else None
                if found is not None:
                    return next(
                        (n + 1 for n in range(start, end) if word in self.lines[n]), start + 1
                    )
                start = end
        return 1

    def mistake(self, key: str | None, message: str, word: str = "") -> UsageError:
        """Without a key, or with one that is absent, it is the table's own."""
        keys = (*self._keys, key) if key and key in self.table else self._keys
        return UsageError(f"{shown(self.path)}, line {self._line(keys, word)}: {message}")

    @contextmanager
    def blaming(self, key: str | None, word: str = "") -> Iterator[None]:
        try:
            yield
        except UsageError as error:
            raise self.mistake(key, str(error), word) from None

    def allow(self, keys: Collection[str]) -> None:
        for key in self.table:
            if key not in keys:
                raise self.mistake(key, f"there is no key {key!r} here; {_advice(key, keys)}")

    def get(self, key: str, kind: type[Value], default: Value | None = None) -> Value:
        """With no default, the key must be there."""
        value = self.table.get(key, default)
        if value is None:
            raise self.mistake(None, f"{key} is missing; add it, as {_KINDS[kind]}")
        if type(value) is not kind:
            raise self.mistake(key, f"{key} must be {_KINDS[kind]}")
        return value

    def number(self, key: str, allowed: range, default: int | None = None) -> int:
        number = self.get(key, int, default)
        if key in self.table and number not in allowed:
            steps = f", in steps of {allowed.step}" * (allowed.step > 1)
            raise self.mistake(key, f"{key} is from {allowed[0]:,} to {allowed[-1]:,}{steps}")
        return number

    def words(self, key: str, allowed: Collection[str] | None = None) -> list[str]:
        """One text stands for a list of it, and an absent key for an empty list."""
        value = self.table.get(key, [])
        words = [value] if isinstance(value, str) else value
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            raise self.mistake(key, f'{key} must be a list of texts, such as ["a", "b"]')
        for word in words:
            if allowed is not None and word not in allowed:
                raise self.mistake(key, f"{key} cannot be {word!r}; {_advice(word, allowed)}", word)
        return [*dict.fromkeys(words)]

    def word(self, key: str, allowed: Collection[str], default: str | None = None) -> str:
        self.words(key, allowed)
        return self.get(key, str, default)

    def tables(self, key: str) -> dict[str, Self]:
        """Those under headings such as [key.name], by their names."""
        found = self.table.get(key, {})
        if not isinstance(found, dict) or not all(isinstance(t, dict) for t in found.values()):
            raise self.mistake(key, f"each of the {key} needs a heading such as [{key}.name]")
        return {
            name: type(self)(self.path, self.lines, (*self._keys, key, name), table)
            for name, table in found.items()
        }


def _advice(word: str, known: Collection[str]) -> str:
    return suggestion(word, known) or f"choose from {', '.join(known)}"
