"""Made-up results, whose every ratio to the publications is known."""

import pytest

from hbsm4 import catalog
from hbsm4.report.publications.lms_vs_xmss import published
from hbsm4.results.row import OPERATIONS
from hbsm4.results.text import dumps
from support import rigs

_TIMES_FASTER = {"keygen": 3, "sign": 200, "verify": 2}


def _row(name, operation, **changes):
    scheme = catalog.parse(name)
    cycles = (published.cycles(name, operation) or 600_000_000) // _TIMES_FASTER[operation]
    figures = {
        "scheme": name,
        "operation": operation,
        **dict.fromkeys(("cycles_mean", "cycles_min", "cycles_max"), cycles),
        "milliseconds": round(cycles / 24_000, 3),
        "stack_bytes": 800,
        "public_key_bytes": scheme.public_key_bytes,
        "secret_key_bytes": scheme.secret_key_bytes,
        "signature_bytes": scheme.signature_bytes,
    }
    return rigs.row(**figures | changes)


@pytest.fixture
def row():
    return _row


@pytest.fixture(scope="session")
def all_rows():
    names = dict.fromkeys([*catalog.SETS["paper"], *catalog.SETS["standards"]])
    return tuple(_row(name, operation) for name in names for operation in OPERATIONS)


@pytest.fixture
def saved(tmp_path):
    def save(rows, name="results.csv"):
        path = tmp_path / name
        path.write_text(dumps(list(rows)), encoding="utf-8")
        return str(path)

    return save
