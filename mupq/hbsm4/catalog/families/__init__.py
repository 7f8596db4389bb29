"""The families of signatures. Each is a module here that defines FAMILY, and is found by that."""

import importlib
import pkgutil
from functools import cache

from hbsm4.catalog.family import Family
from hbsm4.catalog.scheme import Scheme


@cache
def every() -> tuple[Family, ...]:
    names = (module.name for module in pkgutil.iter_modules(__path__))
    found = (importlib.import_module(f"{__name__}.{name}").FAMILY for name in names)
    return tuple(sorted(found, key=lambda family: family.rank))


def of(scheme: Scheme) -> Family:
    return next(family for family in every() if scheme.family in family.titles)
