"""The curve's numbers and the comb's table, as C."""

from asmgen.assembler import WORD_BITS, banner
from asmgen.p256.curve import BITS, B, N, P, multiple, words

TEETH, COLUMNS = 6, 43
"""The comb, as common/ecdsa/point.h describes it."""


def comb_entry(index: int) -> int:
    """The multiple of the base point that an entry of the table holds."""
    signs = index | 1 << TEETH - 1
    return sum((1 if signs >> tooth & 1 else -1) << tooth * COLUMNS for tooth in range(TEETH))


def _number(value: int) -> str:
    return "{{" + ",".join(f"{word:#010x}" for word in words(value)) + "}}"


def _element(value: int) -> str:
    return _number((value << BITS) % P)


def _modulus(name: str, m: int) -> list[str]:
    return [
        f"const p256_modulus hbs_p256_{name} = {{",
        f"    {_number(m)},",
        f"    {_number(pow(2, 2 * BITS, m))},",
        f"    {pow(-m, -1, 1 << WORD_BITS):#010x}}};",
        "",
    ]


class Constants:
    """A C file, so that every target can compile it."""

    def render(self, generator: str) -> str:
        lines = [
            banner("The constants of P-256 (SP 800-186, section 3.2.1.3).", generator),
            '#include "ecdsa/point.h"',
            "",
            f"#if P256_COMB_TEETH != {TEETH} || P256_COMB_COLUMNS != {COLUMNS}",
            '#error "this table is for another comb"',
            "#endif",
            "",
            "/* clang-format off */",
            *_modulus("prime", P),
            *_modulus("order", N),
            f"const p256_number hbs_p256_zero =\n    {_element(0)};\n",
            f"const p256_number hbs_p256_one =\n    {_element(1)};\n",
            f"const p256_number hbs_p256_b =\n    {_element(B)};\n",
            "const p256_affine hbs_p256_comb[P256_COMB_ENTRIES] = {",
        ]
        for index in range(1 << TEETH - 1):
            x, y = multiple(comb_entry(index))
            lines += [f"    {{{_element(x)},", f"     {_element(y)}}},"]
        return "\n".join([*lines, "};", ""])
