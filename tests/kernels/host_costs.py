"""Prints the table of docs/design/host.md: CPU time on each path that this processor can run.

PYTHONPATH=mupq .venv/bin/python tests/kernels/host_costs.py
"""

import time

from hbsm4 import catalog, native
from hbsm4.native import extensions, library

JOBS = (
    "lms-sha256-h10-w4",
    "lms-shake256-h10-w4",
    "xmss-sha256-h10",
    "slh-dsa-sha2-128s",
    "slh-dsa-shake-128s",
    "slh-dsa-shake-256s",
)
SECONDS_EACH = 1


def milliseconds(scheme):
    """The least of several runs, on one thread: a stateful key, or else a signature."""
    signer, seed = native.Signer(scheme), bytes(scheme.seed_bytes)
    secret_key = None if scheme.stateful else signer.keygen(seed)[1]
    times = []
    while sum(times) < SECONDS_EACH:
        start = time.process_time()
        signer.keygen(seed) if scheme.stateful else signer.sign(secret_key, b"")
        times.append(time.process_time() - start)
    return 1000 * min(times)


def main():
    paths = [extensions.NONE, *extensions.in_use(library.load())]
    print(f"| Milliseconds | {' | '.join(f'`{path}`' for path in paths)} |")
    print("|---|" + "--:|" * len(paths))
    for scheme in map(catalog.parse, JOBS):
        cells = []
        for path in paths:
            extensions.use(library.load(), {path} - {extensions.NONE})
            cells.append(f"{milliseconds(scheme):,.0f}")
        operation = "keygen" if scheme.stateful else "sign"
        print(f"| `{scheme.name}` {operation} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
