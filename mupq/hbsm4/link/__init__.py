"""The host's side of the serial protocol of hbs/link.h: docs/reference/streaming.md."""

from hbsm4.link.device import DEFAULT_DEADLINE, Device, Refusal
from hbsm4.link.frames import LinkError, Port

__all__ = ["DEFAULT_DEADLINE", "Device", "LinkError", "Port", "Refusal"]
