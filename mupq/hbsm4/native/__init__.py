"""The C library, built for the host: the very code that the firmware runs, but for its kernels."""

from hbsm4.native.callbacks import IN_KEY
from hbsm4.native.calls import Signer, StatusError, verify
from hbsm4.native.counting import count_chains
from hbsm4.native.samples import samples
from hbsm4.native.types import Status

__all__ = ["IN_KEY", "Signer", "Status", "StatusError", "count_chains", "samples", "verify"]
