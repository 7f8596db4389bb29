"""What --set wolfssl implies beside its schemes: the post's part and clock, and no hash unit."""

import argparse
from collections.abc import Sequence
from dataclasses import replace

from hbsm4 import build
from hbsm4.catalog import Scheme, wolfssl
from hbsm4.catalog.handwritten import SIGN, Directory
from hbsm4.measure.programs import Rig
from hbsm4.platform_names import simulator_of
from hbsm4.report.tables import as_text
from hbsm4.results.row import Row

PLATFORM, MHZ = simulator_of(wolfssl.BOARD), wolfssl.MHZ
_UNIT = "-DHBS_HASH_UNIT"


def post_quantum(given: Sequence[Directory]) -> list[Directory]:
    """Of a whole checkout, those that have a place in the table. If none has, all stay."""
    return [each for each in given if wolfssl.post_quantum_name(each.name)] or [*given]


def rig_for(scheme: build.Entry, rig: Rig, args: argparse.Namespace) -> Rig:
    """Our signatures all hash with SHA-256, whose looped kernel is the fastest at that clock."""
    config = rig.config
    if "wolfssl" not in args.sets or config.board != wolfssl.BOARD:
        return rig
    if isinstance(scheme, Scheme) and not scheme.baseline and _UNIT not in config.cflags:
        config = replace(config, cflags=f"{config.cflags} {_UNIT}=0".strip())
    hashes_with_sha256 = scheme.label in wolfssl.SCHEMES and scheme.kind == SIGN
    if hashes_with_sha256 and rig.target.mhz == MHZ and not (args.opt or args.portable):
        config = replace(config, opt="looped")
    return Rig(rig.target, config, finds_room=rig.target.source == "simulated")


def show(rows: Sequence[Row], rig: Rig) -> None:
    """The post's table, if these rows were measured as it was."""
    from hbsm4.report.publications.wolfssl import section  # slow to import

    if (rig.config.board, rig.target.mhz) == (wolfssl.BOARD, MHZ):
        print(as_text(section(rows).tables["wolfssl-speed"]))
        print("'hbsm4 paper' writes this table, and says where it is not like for like.")
