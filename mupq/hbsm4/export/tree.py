"""Lays an export out, and writes it."""

import re
from pathlib import Path

from hbsm4 import __version__, paths
from hbsm4.catalog.named import c_name
from hbsm4.export import embedded, interface, kernels, linkage, names
from hbsm4.export.request import Request
from hbsm4.export.templates import filled
from hbsm4.outputs import Folder

MANIFEST = ".hbsm4-export"
"""The digests of what an export wrote, so that the next replaces those files and no other."""

_BANNER = f"/* Written by hbsm4 {__version__}; Apache-2.0. README.md has the command. */\n"
_STACK_NOTE = """
#if defined(__linux__) && defined(__ELF__)
    .section .note.GNU-stack, "", %progbits
#endif
"""


def _flat(path: Path) -> str:
    """One folder holds every source, and the prefix keeps them apart from a project's own."""
    return "hbs_" + "_".join(path.relative_to(linkage.COMMON).parts).removeprefix("include_hbs_")


def _command(request: Request) -> str:
    flags = ["--verify-only"] * request.verify_only + ["-o", request.opt]
    flags += ["--key", "KEY"] * len(request.keys)
    flags += ["--prefix", request.prefix] * bool(request.prefix)
    return " ".join(["hbsm4 export", *(scheme.name for scheme in request.schemes), *flags])


def _copy(source: str, request: Request, having: list[str] | None = None) -> str:
    """having: the values of HBS_KERNELS that compile the file, or None for all."""

    def renamed(match: re.Match[str]) -> str:
        target = linkage.included(match[1])
        return f'#include "{"hbs.h" if target in _merged(request) else _flat(target)}"'

    text = linkage.INCLUDE.sub(renamed, source)
    text = re.sub(r'(#include "hbs\.h"\n)+', interface.INCLUDE_IN_SOURCE, text)
    if having is None:
        return text
    return f'#include "hbs_kernels.h"\n#if {kernels.condition(having)}\n\n{text}\n#endif\n'


def _merged(request: Request) -> set[Path]:
    headers = ("limits.h", *interface.merged_headers(request))
    return {linkage.included(f"hbs/{name}") for name in headers}


def _sources(request: Request, choices: list[kernels.Choice]) -> dict[str, str]:
    copies = {}
    for path in linkage.with_headers(set().union(*(c.sources for c in choices))) - _merged(request):
        having = [choice.name for choice in choices if path in choice.sources]
        guard = having if 0 < len(having) < len(choices) else None
        note = _STACK_NOTE * (path.suffix == ".S")
        copies[f"src/{_flat(path)}"] = _copy(path.read_text(), request, guard) + note
    if request.keys:
        copies["src/hbs_keys.c"] = _BANNER + _copy(embedded.source(request.keys), request)
    return copies


def _signing_guide(request: Request) -> str:
    """A section for each kind of key, on the first set of that kind."""
    sections: dict[str, str] = {}
    for scheme in () if request.verify_only else request.schemes:
        sections.setdefault(f"signing{'_stateful' * scheme.stateful}.md", c_name(scheme))
    return "".join(filled(section, set=name) for section, name in sections.items())


def _guide_values(request: Request) -> dict[str, str]:
    first = request.schemes[0]
    rows = [
        f"| `{c_name(s)}` | {s.standard_name or 'research'} | {s.public_key_bytes} | "
        f"{s.signature_bytes} |"
        for s in request.schemes
    ]
    values = {"set": c_name(first), "rows": "\n".join(rows)}
    values |= {"version": __version__, "level": "s" if request.opt == "size" else "2"}
    return values | {"more": embedded.guide(request.keys) + _signing_guide(request)}


def files(request: Request) -> dict[str, str]:
    """The text of every file of an export, by its path."""
    choices = kernels.choices(request)
    fpu = "defined(__ARM_FP)" if choices[0].uses_fpu else "1"
    code = _sources(request, choices) | {
        "include/hbs.h": _BANNER + interface.header(request),
        "src/hbs_sets.c": _BANNER + interface.sets(request, choices),
        "src/hbs_kernels.h": filled("kernels.h.in", fpu=fpu),
    }
    compiled = sorted(name for name in code if not name.endswith(".h"))
    values = _guide_values(request) | {"sources": "\n".join(f"    {name}" for name in compiled)}
    made = names.identified(code) | {
        "CMakeLists.txt": filled("CMakeLists.txt.in", **values),
        "README.md": filled("guide.md", **values),
        "zephyr/module.yml": filled("module.yml"),
    }
    made = names.prefixed(made, request.prefix)
    return made | {
        "README.md": made["README.md"].replace("$command", _command(request)),
        "LICENSE": (paths.TREE / "LICENSE").read_text(),
    }


def write(request: Request, path: Path, *, force: bool = False) -> list[str]:
    """Writes an export, in place of any earlier one in the folder. Returns the files' paths."""
    made, folder = files(request), Folder(path, MANIFEST, force=force)
    folder.write({name: text.encode() for name, text in made.items()}, folder.recorded())
    return sorted(made)
