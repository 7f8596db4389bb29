"""RSA and Diffie-Hellman: Montgomery's multiplication, and their constants."""

from asmgen.baselines import constants, montgomery

FILES = {
    "baselines/armv7em/long_kernels.S": montgomery.kernels,
    "baselines/rsa_keys.c": constants.RsaKeys,
    "baselines/ffdhe_prime.c": constants.FfdhePrime,
}
