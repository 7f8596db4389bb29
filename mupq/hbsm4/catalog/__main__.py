"""`python -m hbsm4.catalog` writes every api.h and hbs/sets.h again, after a change to the catalog
or a new directory."""

from hbsm4 import catalog, paths
from hbsm4.catalog import named
from hbsm4.catalog.baselines import BASELINES

if __name__ == "__main__":
    names = set(catalog.directories()).union(*catalog.PUBLISHED_SETS.values())
    for name in names.difference(BASELINES):
        catalog.write_directory(catalog.parse(name), paths.TREE)
    named.write_files(paths.TREE)
