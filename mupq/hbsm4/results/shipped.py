"""Our own results, which ship with the package."""

from hbsm4.paths import DATA

RESULTS = DATA / "results.csv"
RATES = DATA / "rates.csv"
OF_PQM4 = DATA / "pqm4-results.csv"
OF_PQM4_ON_F439 = DATA / "pqm4-f439-results.csv"
