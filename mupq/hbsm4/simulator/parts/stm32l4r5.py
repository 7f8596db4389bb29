"""The STM32L4R5ZI of the NUCLEO-L4R5ZI (RM0432).

Its flash caches are not modelled, and all of its RAM is as fast as SRAM1.
"""

from hbsm4.simulator.parts import FlashInterface, Part
from hbsm4.simulator.peripherals.stm32l4 import L4Rcc, attach_l4, l4_clock

_LPUART1 = 0x40008000, L4Rcc.APB1ENR2, 0

PART = Part(
    name="stm32l4r5",
    core="m4",
    flash=range(0x08000000, 0x08200000),
    ram=range(0x20000000, 0x200A0000),
    stack_top=0x200A0000,
    interface=FlashInterface(20, 120, line_bytes=8),
    attach_peripherals=lambda system: attach_l4(system, has_hsi48=True, uart=_LPUART1),
    clock=l4_clock,
)
