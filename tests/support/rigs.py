"""Targets and result rows for tests."""

from functools import cache

from hbsm4 import build
from hbsm4.measure.programs import Rig
from hbsm4.results.row import Row
from hbsm4.targets import open_target
from hbsm4.toolchain import find_compiler


@cache
def rig(platform="sim", compiler=None, **config):
    """config is build.Config's: opt, portable, message_bytes, programs."""
    target = open_target(platform)
    return Rig(target, build.Config(find_compiler(compiler), target.board, **config))


def row(**changes):
    """A row of results.csv with made-up figures, which agree with a changed mean or clock."""
    figures = {
        "scheme": "lms-sha256-h5-w4",
        "implementation": "m4",
        "operation": "verify",
        "runs": 32,
        "cycles_mean": 1_234_567,
        "cycles_min": 1_000_000,
        "cycles_max": 1_500_000,
        "stack_bytes": 1_004,
        "static_bytes": 0,
        "code_bytes": 9_000,
        "hash_calls": 550,
        "hashing_percent": 96.5,
        "public_key_bytes": 60,
        "secret_key_bytes": 1_352,
        "signature_bytes": 2_352,
        "message_bytes": 59,
        "source": "simulated",
        "mhz": 24.0,
        "platform": "sim",
        "compiler": "gcc 12.2.1",
        "opt": "speed",
        "version": "0.1.0",
        "core": "m4",
        "mode": "buffered",
        "origin": "library",
    }
    figures |= changes
    mean, mhz = figures["cycles_mean"], figures["mhz"]
    figures["cycles_min"] = min(figures["cycles_min"], mean)
    figures["cycles_max"] = max(figures["cycles_max"], mean)
    figures["milliseconds"] = round(mean / mhz / 1000, 3) if mhz else None
    return Row(**figures)
