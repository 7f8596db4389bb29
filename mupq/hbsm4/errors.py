"""The ways in which a command ends badly. Each is one line and an exit code, no traceback."""

import difflib
from collections.abc import Iterable


class Error(Exception):
    """A test, a measurement or a signature failed."""

    exit_code = 1


class UsageError(Error):
    """The input or the call is unusable. The message names the cause and the cure."""

    exit_code = 2


class Refused(Error):
    """One scheme is unusable as it is given. Unlike a UsageError, it does not stop the others."""

    exit_code = UsageError.exit_code


def suggestion(word: str, known: Iterable[str]) -> str:
    """The cure for a mistyped word. Empty if nothing is close."""
    close = difflib.get_close_matches(word, [*known], n=1)
    return f"did you mean {close[0]!r}?" if close else ""
