"""Exports a library, and compiles it as its user would."""

import subprocess

from hbsm4 import catalog, native
from hbsm4.cli import main

MESSAGE = b"an application"
WARNINGS = ["-std=c99", "-Wall", "-Wextra", "-Wshadow", "-Wvla", "-Wundef", "-pedantic", "-Werror"]
LINKER_SCRIPT = """
SECTIONS {
    .text 0x08000000 : { *(.text*) *(.rodata*) }
    .data 0x20000000 : { *(.data*) *(.bss*) }
    /DISCARD/ : { *(.ARM.exidx*) }
}
"""


def exported(folder, names, *flags):
    """Exports with the first set's key, and returns a signature under it."""
    made = native.samples(catalog.parse(names[0]), [MESSAGE])
    (folder / "key.pub").write_text(made.public_key.hex())
    arguments = [
        *names,
        *flags,
        "--research",
        "--key",
        str(folder / "key.pub"),
        "--out",
        str(folder / "hbs"),
    ]
    assert main(["export", *arguments]) == 0
    return made.signatures[0]


def compiled(folder, compiler, level):
    sources = sorted((folder / "hbs" / "src").glob("*.[cS]"))
    flags = [*WARNINGS, level, "-ffunction-sections", "-fdata-sections", f"-I{folder}/hbs/include"]
    for source in sources:
        run([*compiler, *flags, "-c", source, "-o", f"{source.stem}.o"], folder)
    return sorted(folder.glob("*.o"))


def run(command, folder):
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout + result.stderr
    return result.stdout
