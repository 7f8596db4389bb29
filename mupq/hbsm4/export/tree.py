"""Lays an export out, and writes it."""

from pathlib import Path

from hbsm4 import __version__, paths
from hbsm4.catalog import hashes, security, trees
from hbsm4.catalog.named import c_name
from hbsm4.export import costs, drivers, embedded, includes, interface, kernels, names
from hbsm4.export.request import Request
from hbsm4.export.templates import filled
from hbsm4.outputs import Folder
from hbsm4.text import decode

RECORD = ".hbsm4-export"
"""The digests of what an export wrote, so that the next replaces those files and no other."""

_BANNER = f"/* Written by hbsm4 {__version__}; Apache-2.0. README.md has the command. */\n"
_STACK_NOTE = """
#if defined(__linux__) && defined(__ELF__)
    .section .note.GNU-stack, "", %progbits
#endif
"""


def _command(request: Request) -> str:
    flags = ["--verify-only"] * request.verify_only + ["-o", request.opt]
    flags += ["--core", request.core] * bool(request.core) + ["--fpu"] * request.fpu
    flags += ["--key", "KEY"] * len(request.keys)
    flags += ["--hardened"] * request.hardened + ["--bare"] * request.bare
    flags += ["--prefix", request.prefix] * bool(request.prefix)
    tiers = {scheme.tier_height for scheme in request.schemes} - {0, trees.TIER_HEIGHT}
    flags += [f"--tier-height {height}" for height in tiers]
    flags += [f"--hash-dir {hash_.name}" for hash_ in hashes.users()]
    flags += ["--research"] * any(scheme.mark for scheme in request.schemes)
    return " ".join(["hbsm4 export", *(scheme.name for scheme in request.schemes), *flags])


def _guarded(path: Path, text: str, choices: list[kernels.Choice]) -> str:
    """A source that only some values of HBS_KERNELS compile is empty for the others."""
    having = [choice.name for choice in choices if path in choice.sources]
    if 0 < len(having) < len(choices):
        text = f"#if {kernels.condition(having)}\n\n{text}\n#endif\n"
    return text


def _framed(name: str, text: str) -> str:
    """A file that is compiled, with what hbs_kernels.h has to say at its start and its end."""
    if name.endswith(".c"):
        return f'#include "hbs_kernels.h"\nHBS_FILE_BEGINS\n{text}HBS_FILE_ENDS\n'
    return f'#include "hbs_kernels.h"\n{text}{_STACK_NOTE}' if name.endswith(".S") else text


def _kernels_header(request: Request, choices: list[kernels.Choice]) -> str:
    least, most = kernels.made_for(request, choices)
    needs = {need for choice in choices for need in choice.needs}
    return filled(
        "kernels.h.in",
        least=least,
        most=most,
        unaligned=int(request.opt != "size" and "armv7m" in needs),
        no_fpu=int(not request.fpu),
        needs_fpu=int("fpu" in needs),
    )


def _code(request: Request) -> dict[str, str]:
    choices = kernels.choices(request)
    sources = {path: source for choice in choices for path, source in choice.sources.items()}
    headers = includes.of(sources.values())
    merged = includes.merged(request, headers)
    code = {
        "include/hbs.h": _BANNER + interface.header(request, merged.values()),
        "src/hbs_sets.c": _BANNER + interface.sets(request, choices),
        "src/hbs_kernels.h": _kernels_header(request, choices),
    }
    for path in sorted((headers | sources.keys()) - merged.keys()):
        text = includes.redirected(path, decode(path.read_bytes()), headers, merged)
        if path in headers:
            code[f"src/{includes.as_header(path)}"] = text
        if path in sources:
            code[f"src/{includes.flat(path)}"] = _guarded(path, text, choices)
    written = {"keys": embedded.source(request.keys)} if request.keys else {}
    written |= {"hardened": embedded.hardened_source(request)} if request.hardened else {}
    for name, text in written.items():
        text = includes.redirected(Path(f"{name}.c.in"), text, headers, merged)
        code[f"src/hbs_{name}.c"] = _BANNER + text
    return {name: _framed(name, text) for name, text in code.items()}


def _signing_guide(request: Request) -> str:
    """A section for each kind of key, on the first set of that kind."""
    sections: dict[str, str] = {}
    for scheme in () if request.verify_only else request.schemes:
        sections.setdefault(f"signing{'_stateful' * scheme.stateful}.md", c_name(scheme))
    return "".join(filled(section, set=name) for section, name in sections.items())


def _guide_values(request: Request) -> dict[str, str]:
    first = request.schemes[0]
    rows = [
        f"| `{c_name(s)}` | {', '.join(filter(None, (s.standard_name, s.mark)))} | "
        f"{security.in_words(s)} | {s.public_key_bytes} | {s.signature_bytes} |"
        for s in request.schemes
    ]
    values = {"set": c_name(first), "rows": "\n".join(rows)}
    values |= {"version": __version__, "level": "s" if request.opt == "size" else "2"}
    fpu = (
        "Turn the FPU on first."
        if request.fpu
        else "No FPU register is used, so the FPU may be off."
    )
    values |= {"costs": costs.guide(request), "fpu": fpu}
    return values | {"more": embedded.guide(request) + _signing_guide(request)}


def files(request: Request) -> dict[str, str]:
    """The text of every file of an export, by its path."""
    code = _code(request)
    compiled = sorted(name for name in code if not name.endswith(".h"))
    values = _guide_values(request) | {"sources": "\n".join(f"    {name}" for name in compiled)}
    made = names.identified(code) | {
        "CMakeLists.txt": filled("CMakeLists.txt.in", **values),
        "README.md": filled("guide.md", **values),
        "zephyr/module.yml": filled("module.yml"),
    }
    made = names.prefixed(made | drivers.files(), request.prefix)
    return made | {
        "README.md": made["README.md"].replace("$command", _command(request)),
        "LICENSE": (paths.TREE / "LICENSE").read_text(),
    }


def write(request: Request, path: Path, *, force: bool = False) -> list[str]:
    """Writes an export, in place of any earlier one in the folder. Returns the files' paths."""
    made, folder = files(request), Folder(path, RECORD, force=force)
    folder.write({name: text.encode() for name, text in made.items()}, folder.recorded())
    return sorted(made)
