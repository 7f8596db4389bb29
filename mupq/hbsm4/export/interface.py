"""The files of an export that are written for it: the one header, and the sets."""

from collections.abc import Iterable

from hbsm4.catalog import Scheme, named
from hbsm4.catalog.named import c_name
from hbsm4.export import embedded, includes, kernels
from hbsm4.export.names import IDENTITY
from hbsm4.export.request import Request
from hbsm4.export.templates import filled

# A second export's header must not pass for a repetition of the first.
_OPENING = f"""\
#ifndef HBS_EXPORT_{IDENTITY}
#define HBS_EXPORT_{IDENTITY}

#ifdef HBS_H
#error "this file includes two exports; export each with its own --prefix"
#endif
#define HBS_H

#include <stdbool.h>
"""


def header(request: Request, public_headers: Iterable[str]) -> str:
    limits = {"HBS_NAMED_SETS_ONLY": 1, "HBS_ONLY_W": 0} | request.limits
    limits |= {"HBS_HARDENED": int(request.hardened), "HBS_BARE_LMS": int(request.bare)}
    lines = [
        _OPENING,
        "/* The sizes of buffers, for exactly the sets at the end of this file. */",
        *(f"#define {name} {value}" for name, value in limits.items()),
        *public_headers,
        '#ifdef __cplusplus\nextern "C" {\n#endif\n',
        *(line for s in request.schemes for line in named.declarations(s, not request.verify_only)),
        "/* All of them, for hbs_verify. */",
        f"#define HBS_SET_COUNT {len(request.schemes)}",
        "extern const hbs_set *const hbs_sets[HBS_SET_COUNT];\n",
        embedded.declarations(request),
        filled("identity.h.in"),
        "#ifdef __cplusplus\n}\n#endif\n\n#endif\n",
    ]
    return "\n".join(lines).replace("\n\n\n", "\n\n")


def _set_definition(scheme: Scheme, choices: list[kernels.Choice]) -> Iterable[str]:
    name, fused = c_name(scheme), "NULL"
    if having := [choice for choice in choices if scheme in choice.fused]:
        kernel, fused = having[0].fused[scheme], f"{name.upper()}_KERNEL"
        yield f"#if {kernels.condition([choice.name for choice in having])}"
        yield f"extern const hbs_fused {kernel};\n#define {fused} (&{kernel})"
        yield f"#else\n#define {fused} NULL\n#endif"
    yield from named.definition(scheme, fused)


def sets(request: Request, choices: list[kernels.Choice]) -> str:
    lines = [f'{includes.IN_OWN_SOURCE}\n#include "hbs_kernels.h"\n', filled("identity.c.in")]
    lines += named.parts(request.schemes)
    for scheme in request.schemes:
        lines += _set_definition(scheme, choices)
    lines.append("const hbs_set *const hbs_sets[HBS_SET_COUNT] = {")
    lines += [*(f"    &{c_name(scheme)}," for scheme in request.schemes), "};\n"]
    return "\n".join(lines)
