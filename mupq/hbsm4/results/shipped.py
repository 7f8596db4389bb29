"""The files of data/: our own results, and the published figures that they are set beside."""

import csv
from functools import cache
from pathlib import Path

DATA = Path(__file__).parent.with_name("data")
RESULTS = DATA / "results.csv"
RATES = DATA / "rates.csv"


@cache
def records(name: str) -> tuple[dict[str, str], ...]:
    """The lines of data/<name>.csv."""
    with (DATA / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return tuple(csv.DictReader(file))
