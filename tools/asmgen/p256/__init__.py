"""P-256: the field kernels, and the constants that the C code shares with them."""

from asmgen.assembler import Needs
from asmgen.p256 import constants, field, select

FILES = {
    "ecdsa/fpu/field.S": lambda: field.kernels(Needs.ARMV7EM_FPU),
    "ecdsa/armv7em/field.S": lambda: field.kernels(Needs.ARMV7EM),
    "ecdsa/armv7em/select.S": select.kernel,
    "ecdsa/constants.c": constants.Constants,
}
