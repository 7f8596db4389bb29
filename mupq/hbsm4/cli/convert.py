"""Prints bench's raw files, or pqm4's own, as pqm4's benchmarks.csv or benchmarks.md.

Those have no place to say how a figure was made, so that goes to standard error.
"""

import argparse
import sys
from collections import defaultdict

from hbsm4 import results
from hbsm4.cli.arguments import add_out
from hbsm4.errors import UsageError
from hbsm4.report import pqm4


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("format", choices=pqm4.FORMATS)
    add_out(parser, results.FOLDER, "the folder that bench wrote to", "--results")


def run(args: argparse.Namespace) -> int:
    parts = pqm4.load(args.results)
    pools = [pool for part in parts for pool in part.pools]
    for path, reason in (each for pool in pools for each in pool.left_out):
        print(f"{path} {reason}", file=sys.stderr)
    origins = defaultdict(set)
    for pool in pools:
        if pool.figures:
            origins[pool.provenance].add(f"{pool.scheme}/{pool.implementation}")
    if not origins:
        raise UsageError(f"{args.results} has no raw files; 'hbsm4 bench' writes them")

    print(pqm4.FORMATS[args.format](parts), end="")
    for provenance, names in origins.items():
        which = "All" if len(origins) == 1 else ", ".join(sorted(names))
        print(f"{which}: {provenance or 'files from pqm4, of unknown origin.'}", file=sys.stderr)
    return 0
