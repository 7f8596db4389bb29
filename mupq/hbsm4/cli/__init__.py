"""The `hbsm4` command.

Each command is a module of this package with `configure(parser)` and `run(args) -> int`, whose
docstring is its help. Only the chosen one is imported, so that quick commands start quickly.
"""

import argparse
import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import NoReturn

from hbsm4 import __version__, paths
from hbsm4.cli.arguments import print_json
from hbsm4.errors import Error, UsageError, suggestion

COMMANDS: dict[str, dict[str, str]] = {
    "Measure and test": {
        "bench": "measure cycles, stack and sizes",
        "stack": "measure stack, static data and code",
        "test": "test the schemes on the target",
        "testvectors": "compare the target's test vectors with the host's",
        "leaks": "find branches and addresses that depend on a secret",
        "glitch": "find the instructions whose skipping makes a verifier accept",
        "build": "build the images and libraries, as pqm4 names them",
    },
    "Read the results": {
        "table": "print the results as text, Markdown, LaTeX or CSV",
        "convert": "print the raw files as pqm4's CSV or Markdown",
        "paper": "write the publications' tables, ours beside theirs",
        "study": "measure what a TOML file names, and write a paper's tables and plots",
        "report": "write one HTML file with tables that sort, and plots",
        "compare": "show what changed between two results files",
        "choose": "list the sets that fit a budget of time, size and memory",
    },
    "Schemes": {
        "list": "list the schemes with their sizes",
        "new": "write the directory for any valid name, or a hash to start from",
        "export": "write a self-contained C library for some sets",
    },
    "Keys and signatures": {
        "keygen": "make a key pair",
        "sign": "sign a file",
        "verify": "check a signature, on this computer or on the Cortex-M4",
        "info": "what a key or signature is; signatures left",
        "pubkey": "print a public key in another form",
        "split": "move unused indices into a second key file: the safe backup",
        "adopt": "bring a moved, restored or older key file into use",
        "log": "print what a key has signed, from the ledger",
        "passphrase": "encrypt a private key, or change its passphrase",
        "import": "take over a private key of hash-sigs, xmss-reference or OpenSSL",
        "pkcs11": "print the path of a PKCS #11 module that serves a folder of keys",
    },
    "Simulator and boards": {
        "sim": "run any firmware in the simulator",
        "profile": "show where an operation's cycles go",
        "doctor": "list compilers, flashers, probes and serial ports",
        "calibrate": "compare the simulator with a board",
    },
}
"""Heading, then name and summary of each command, in the order of `hbsm4 --help`."""

_SHELL_SIGNAL_BASE = 128  # a shell reports death by signal N as 128 + N


class _Parser(argparse.ArgumentParser):
    """Reports a bad call in one line, with a suggestion where a flag is misspelt."""

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see '{self.prog} --help'")

    def _check_value(self, action: argparse.Action, value: object) -> None:
        if action.choices is not None and value not in action.choices:
            choices = [str(choice) for choice in action.choices]
            advice = suggestion(str(value), choices) or f"choose from {', '.join(choices)}"
            name = "/".join(action.option_strings) or action.metavar or action.dest
            raise UsageError(f"{name} cannot be {value!r}; {advice}")

    def parse(self, words: Sequence[str]) -> argparse.Namespace:
        """Takes flags and positional words in any order."""
        words = [*words]
        while "--cflags" in words[:-1]:  # argparse would take its value for a flag of ours
            at = words.index("--cflags")
            words[at : at + 2] = [f"--cflags={words[at + 1]}"]
        # Python 3.11's intermixed parsing loses the "--" that ends the flags.
        parse = self.parse_known_args if "--" in words else self.parse_known_intermixed_args
        args, unknown = parse(words)
        if unknown:
            word = unknown[0].partition("=")[0] if unknown[0].startswith("-") else unknown[0]
            if not word.startswith("-"):
                self.error(f"unexpected argument {word!r}")
            advice = suggestion(word, self._option_string_actions) or f"see '{self.prog} --help'"
            raise UsageError(f"unknown flag {word!r}; {advice}")
        return args


def _overview() -> str:
    lines = ["usage: hbsm4 COMMAND [ARGUMENT...]", "", "Hash-based signatures on the Cortex-M4."]
    for heading, commands in COMMANDS.items():
        lines += ["", f"{heading}:"]
        lines += [f"  {name:<13}{summary}" for name, summary in commands.items()]
    lines += [
        "",
        "'hbsm4 COMMAND --help' describes a command.",
        "Exit codes: 0 success; 1 a test, measurement or signature failed; 2 unusable input.",
    ]
    return "\n".join(lines)


def _dispatch(words: Sequence[str]) -> int:
    if not words:
        print(_overview(), file=sys.stderr)
        return UsageError.exit_code
    if any("pin-value=" in word.lower() for word in words):
        raise UsageError(
            "other users can read a command line, so pin-value is refused; "
            "set HBSM4_PIN, or give pin-source=FILE"
        )
    name, *rest = words
    known = [command for commands in COMMANDS.values() for command in commands]
    if name == "help" and rest and rest[0] in known:
        name, rest = rest[0], ["--help"]
    if name in ("-h", "--help", "help"):
        print(_overview())
        return 0
    if name == "--version":
        print(f"hbsm4 {__version__}")
        return 0
    if name not in known:
        advice = suggestion(name, known) or "see 'hbsm4 --help'"
        raise UsageError(f"unknown command {name!r}; {advice}")

    command = importlib.import_module(f"{__name__}.{name}")
    parser = _Parser(prog=f"hbsm4 {name}", description=command.__doc__, allow_abbrev=False)
    command.configure(parser)
    parser.add_argument(
        "--hash-dir",
        action="append",
        default=[],
        type=paths.expanded,
        dest="hash_dirs",
        metavar="DIR",
        help="the folder of a hash of your own, which names of schemes may then hold",
    )
    args = parser.parse(rest)
    from hbsm4.catalog import hash_folders  # after --help, which needs no catalog

    with hash_folders.added(args.hash_dirs):
        status: int = command.run(args)
    return status


def _fail(words: Sequence[str], message: object, exit_code: int) -> int:
    """It looks at the words, since the failure may be that they could not be parsed."""
    print(f"hbsm4: {message}", file=sys.stderr)
    if "--json" in takewhile("--".__ne__, words):
        verdict = {"valid": False} if words[0] == "verify" else {}
        with suppress(OSError):
            print_json(ok=False, exit_code=exit_code, error=str(message), **verdict)
    return exit_code


def _prepare_output() -> None:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # the caller has closed it
            setattr(sys, name, Path(os.devnull).open("w"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # any name, in any locale


def _drop_unwritable_output() -> None:
    """Python would complain of it again at its exit, and change the exit code."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command and returns its exit code."""
    _prepare_output()
    words = sys.argv[1:] if argv is None else argv
    try:
        status = _dispatch(words)
        sys.stdout.flush()
        return status
    except Error as error:
        return _fail(words, error, error.exit_code)
    except KeyboardInterrupt:
        return _fail(words, "interrupted", _SHELL_SIGNAL_BASE + signal.SIGINT)
    except BrokenPipeError:  # the reader has gone, as `head` does
        return _SHELL_SIGNAL_BASE + signal.SIGPIPE
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        return _fail(words, f"{place}{error.strerror or error}", UsageError.exit_code)
    finally:
        _drop_unwritable_output()
