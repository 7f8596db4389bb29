"""What one benchmark is asked to measure."""

from collections.abc import Collection
from dataclasses import dataclass

from hbsm4.build import Entry
from hbsm4.catalog.handwritten import KEM
from hbsm4.results.row import KEM_OPERATIONS, OPERATIONS


@dataclass(frozen=True)
class Request:
    scheme: Entry
    wanted: Collection[str]
    """Some of OPERATIONS. For a KEM, sign stands for encaps and verify for decaps."""
    messages: int
    phases: Collection[str]
    """Of pqm4's four."""
    stream: bool

    @property
    def all_operations(self) -> tuple[str, ...]:
        return KEM_OPERATIONS if self.scheme.kind == KEM else OPERATIONS

    @property
    def operations(self) -> list[str]:
        """The wanted ones, by the names that their rows have."""
        pairs = zip(OPERATIONS, self.all_operations, strict=True)
        return [name for operation, name in pairs if operation in self.wanted]
