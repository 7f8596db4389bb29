"""The files of data/: our own results, and the published figures that they are set beside."""

from pathlib import Path

DATA = Path(__file__).parent.with_name("data")
RESULTS = DATA / "results.csv"
RATES = DATA / "rates.csv"
