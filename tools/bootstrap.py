"""Creates .venv from the pinned requirements. It needs only the standard library.

`python3 tools/bootstrap.py [GROUP...]` installs requirements/run.txt and requirements/GROUP.txt.
The launchers call `launch`, which does the same and then hands over to the package.
"""

import fcntl
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
MINIMUM_PYTHON = (3, 11)
EXIT_UNUSABLE = 2
EXIT_INTERRUPTED = 130


def say(message: str) -> None:
    print(f"hbsm4: {message}", file=sys.stderr, flush=True)


def give_up(message: str) -> NoReturn:
    say(message)
    sys.exit(EXIT_UNUSABLE)


def needs_fallback_compiler() -> bool:
    chosen = os.environ.get("HBSM4_COMPILER")
    if chosen:
        return chosen == "clang"
    return not os.environ.get("CROSS_PREFIX") and not shutil.which("arm-none-eabi-gcc")


def succeeds(*command: object) -> bool:
    try:
        return subprocess.run(list(map(str, command)), capture_output=True).returncode == 0
    except OSError:
        return False


def is_done(step: str, recipe: str) -> bool:
    record = VENV / f"{step}.done"
    return record.is_file() and record.read_text(encoding="utf-8") == recipe


def mark_done(step: str, recipe: str) -> None:
    (VENV / f"{step}.done").write_text(recipe, encoding="utf-8")


def create() -> None:
    """Makes the environment, and puts this checkout and its `hbsm4` command into it."""
    if is_done("venv", str(ROOT)) and PYTHON.exists():
        return
    say(f"setting up {VENV}")
    venv = (Path(sys.executable).resolve(), "-m", "venv")  # it may be a link that is about to go
    if (VENV / "venv.done").exists():  # the checkout or its Python has moved: start afresh
        for record in VENV.glob("*.done"):
            record.unlink()
        for folder in ("bin", "lib"):
            shutil.rmtree(VENV / folder, ignore_errors=True)
    # Debian packages ensurepip apart from Python; then the system's pip has to serve.
    if not succeeds(*venv, VENV) and not succeeds(*venv, "--without-pip", VENV):
        give_up(f"Python cannot create {VENV}; install python3-venv")
    for packages in VENV.glob("lib/python*/site-packages"):
        (packages / "hbsm4.pth").write_text(f"{ROOT / 'mupq'}\n", encoding="utf-8")
    command = VENV / "bin" / "hbsm4"
    command.write_text(f'#!/bin/sh\nexec {shlex.quote(str(PYTHON))} -P -m hbsm4 "$@"\n')
    command.chmod(0o755)
    mark_done("venv", str(ROOT))


def install(group: str) -> None:
    requirements = ROOT / "requirements" / f"{group}.txt"
    recipe = requirements.read_text(encoding="utf-8")
    if is_done(group, recipe):
        return
    if succeeds(PYTHON, "-m", "pip", "--version"):
        pip = [str(PYTHON), "-m", "pip"]
    elif succeeds(sys.executable, "-m", "pip", "--version"):
        pip = [sys.executable, "-m", "pip", "--python", str(PYTHON)]
    else:
        (VENV / "venv.done").unlink()
        give_up("this Python has no pip; install python3-venv, and run this again")
    if group == "clang" and needs_fallback_compiler():
        say("not using arm-none-eabi-gcc: installing PyPI's ziglang, to compile with its Clang")
    else:
        say(f"installing requirements/{group}.txt")
    options = ["--quiet", "--disable-pip-version-check", "--requirement", str(requirements)]
    if subprocess.run([*pip, "install", *options], stdout=sys.stderr).returncode != 0:
        give_up(f"pip could not install {requirements}; mend what it reports, and run this again")
    mark_done(group, recipe)


def set_up(*groups: str) -> None:
    if sys.version_info < MINIMUM_PYTHON:
        give_up("Python {}.{} or later is needed".format(*MINIMUM_PYTHON))
    fallback = ["clang"] if needs_fallback_compiler() else []
    try:
        VENV.mkdir(exist_ok=True)
        with (VENV / "setup.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            create()
            for group in ["run", *groups, *fallback]:
                install(group)
    except OSError as error:
        give_up(f"cannot set up {VENV}: {error}")
    except KeyboardInterrupt:
        sys.exit(EXIT_INTERRUPTED)


def launch(command: str) -> NoReturn:
    """Becomes `hbsm4 COMMAND`, with this process's arguments."""
    set_up()
    os.execv(PYTHON, [str(PYTHON), "-P", "-m", "hbsm4", command, *sys.argv[1:]])


if __name__ == "__main__":
    set_up(*sys.argv[1:])
