"""How every command writes for the user, so that none destroys a file that it did not write.

A `Draft` is one file, and a rule says which content it may replace. A `Folder` is many files, and
its rule is a record of their digests. A file that stands alone carries its digest as a `seal`.
"""

from hbsm4.outputs.draft import Draft
from hbsm4.outputs.folder import Folder
from hbsm4.outputs.rules import Rule, check, is_sealed, same_as, seal

__all__ = ["Draft", "Folder", "Rule", "check", "is_sealed", "same_as", "seal"]
