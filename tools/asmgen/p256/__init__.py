"""P-256: the field kernels, and the constants that the C code shares with them."""

from asmgen.p256 import constants, field

FILES = {"ecdsa/armv7em/field.S": field.kernels, "ecdsa/constants.c": constants.Constants}
