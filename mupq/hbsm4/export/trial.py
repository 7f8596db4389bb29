"""Compiles an export as its user would, into an image for a fault campaign."""

import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hbsm4 import paths
from hbsm4.errors import Error
from hbsm4.export.request import Request
from hbsm4.export.templates import filled
from hbsm4.export.tree import files
from hbsm4.toolchain import Compiler, make
from hbsm4.toolchain.processors import available_processors

ACCEPT = 0x3CA5965A
"""HBS_ACCEPT of templates/hardened.h.in."""
FUNCTION, BUFFER_BYTES = "verify", 64
VERIFIERS = {
    (False, False): "hbs_verify_embedded",
    (False, True): "hbs_verify_keys_external",
    (True, False): "hbs_verify_hardened",
    (True, True): "hbs_verify_hardened_external",
}
"""What FUNCTION calls, by whether it is hardened and whether it is streamed."""
_LINKER_SCRIPT = """SECTIONS {
    .text 0x08000000 : { *(.text*) *(.rodata*) }
    /DISCARD/ : { *(.ARM.exidx*) }
}
"""


def image(request: Request, compiler: Compiler, cflags: str, stream: bool, folder: Path) -> Path:
    """Its source lines are named as in an export into the folder hbs."""
    texts = files(request)
    external = "(&where)" if request.hardened else "(&where, 0, NULL)"
    in_memory = "(message, message_bytes, signature, signature_bytes)"
    call = VERIFIERS[request.hardened, stream] + (external if stream else in_memory)
    texts["src/trial.c"] = filled("trial.c.in", call=call, buffer_bytes=BUFFER_BYTES)
    for name, text in (texts | {"image.ld": _LINKER_SCRIPT}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    settings = (f"CORE={request.core}", f"OPT_SIZE={int(request.opt == 'size')}")
    names = ("CROSS_CC", "CORE_FLAGS", "LIBRARY_FLAGS", "LDFLAGS", "LDLIBS")
    told = make.values(names, *settings, *compiler.make_variables)
    cc, core, level, link, libraries = (shlex.split(told[name]) for name in names)

    def run(*words: str) -> None:
        done = subprocess.run(
            [*cc, *core, *words], cwd=folder, env=make.environment(), capture_output=True, text=True
        )
        if done.returncode != 0:
            raise Error(f"the export does not build:\n{done.stderr.strip()}")

    flags = [*level, "-g", f"-fdebug-prefix-map={folder}=hbs", "-std=c99", "-ffreestanding"]
    flags += ["-ffunction-sections", "-fdata-sections", *shlex.split(cflags), "-c"]
    memory = paths.TREE / "common/hal/memory.c"
    jobs = [["-Iinclude", name] for name in texts if name.startswith("src/") and name[-1] != "h"]
    jobs.append([f"-I{paths.TREE / 'common/include'}", "-fno-builtin", str(memory)])
    objects = [f"{number}.o" for number in range(len(jobs))]
    with ThreadPoolExecutor(available_processors()) as pool:
        list(pool.map(lambda job, name: run(*flags, *job, "-o", name), jobs, objects))
    run(
        *link, "-g", f"-Wl,-e,{FUNCTION}", "-T", "image.ld", *objects, *libraries, "-o", "image.elf"
    )
    return folder / "image.elf"
