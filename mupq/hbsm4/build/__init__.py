"""Builds firmware by calling the Makefile, in a cache folder and never in the source tree."""

import shlex
from pathlib import Path

from hbsm4.build import make, objects
from hbsm4.build.config import (
    DEFAULT_MESSAGE_BYTES,
    OPTIMISATIONS,
    Config,
    Entry,
    implementation,
    is_ours,
)
from hbsm4.build.failures import DoesNotFit, NoEffect
from hbsm4.build.objects import kernels
from hbsm4.catalog import Scheme
from hbsm4.catalog.handwritten import Directory
from hbsm4.toolchain import elf, hostcc

__all__ = [
    "DEFAULT_MESSAGE_BYTES",
    "OPTIMISATIONS",
    "Config",
    "DoesNotFit",
    "Entry",
    "NoEffect",
    "archive",
    "footprint",
    "hash_image",
    "host_vectors",
    "image",
    "implementation",
    "is_ours",
    "kernels",
    "linked_for",
]


def image(scheme: Entry, program: str, config: Config) -> Path:
    """An up-to-date ELF of one of the mains in mupq/crypto_sign, or in config.programs."""
    built = make.product(scheme, config, f"elf/{make.name_of(scheme)}_{program}.elf")
    objects.require_kernels(built, scheme, config)
    return built


def hash_image(scheme: Scheme, config: Config) -> Path:
    """The program `digest`, which has the scheme's hash alone."""
    built = make.product(scheme, config, f"elf/{make.name_of(scheme)}_digest.elf")
    if scheme.binding.hash_folder:
        objects.require_used(built, scheme.binding.hash_folder)
    return built


def linked_for(scheme: Entry, operation: str, config: Config) -> Path:
    """An ELF of all that one operation's entry point reaches, without start-up code or HAL."""
    return make.product(scheme, config, f"elf/{make.name_of(scheme)}_footprint-{operation}.elf")


def footprint(scheme: Entry, operation: str, config: Config) -> elf.Footprint:
    return elf.footprint(linked_for(scheme, operation, config))


def archive(scheme: Entry, config: Config) -> Path:
    """The scheme's own objects, without the hashes."""
    return make.product(scheme, config, f"obj/lib{make.name_of(scheme)}.a")


def host_vectors(directory: Directory, config: Config) -> Path:
    """A program for this computer that prints the test vectors."""
    host_cc = "HOST_CC=" + shlex.join(hostcc.compiler()).replace("$", "$$")
    goal = f"bin-host/{make.name_of(directory)}_testvectors"
    return make.product(directory, config, goal, host_cc)
