"""Prints the path of our PKCS #11 module, which it compiles the first time.

The module's token is the folder HBSM4_TOKEN, and each NAME.prv there is a key with the label NAME.
It runs this installation of hbsm4 for each signature.
"""

import argparse
import os
import sys
from pathlib import Path

from hbsm4 import paths
from hbsm4.keys import pkcs11
from hbsm4.toolchain import hostcc


def configure(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> int:
    python = "".join(f"\\{byte:03o}" for byte in os.fsencode(sys.executable))
    flags = ["-std=c99", "-O2", "-pthread", f'-DPYTHON="{python}"']
    sources = sorted(Path(pkcs11.__file__).parent.glob("*.c"))
    print(hostcc.cached_library(paths.cache_dir("pkcs11").absolute(), flags, sources, ["-pthread"]))
    return 0
