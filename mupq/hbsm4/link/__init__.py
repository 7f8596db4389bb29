"""The host's side of the serial protocol of hbs/link.h: docs/reference/streaming.md."""

from hbsm4.link.device import Device, Refusal
from hbsm4.link.frames import LinkError, Port

__all__ = ["Device", "LinkError", "Port", "Refusal"]
