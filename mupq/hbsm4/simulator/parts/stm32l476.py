"""The STM32L476RG of the NUCLEO-L476RG (RM0351). Its flash caches are not modelled."""

from hbsm4.simulator.parts import FlashInterface, Part
from hbsm4.simulator.peripherals.stm32l4 import L4Rcc, attach_l4, l4_clock

_USART2 = 0x40004400, L4Rcc.APB1ENR1, 17

PART = Part(
    name="stm32l476",
    core="m4",
    flash=range(0x08000000, 0x08100000),
    ram=range(0x20000000, 0x20018000),
    ccm=range(0x10000000, 0x10008000),  # SRAM2
    stack_top=0x20018000,
    interface=FlashInterface(16, 80, line_bytes=8),
    attach_peripherals=lambda system: attach_l4(system, has_hsi48=False, uart=_USART2),
    clock=l4_clock,
)
