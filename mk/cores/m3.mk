# The Cortex-M3. m4.mk explains the settings.

GCC_FLAGS := -mcpu=cortex-m3 -mthumb -mfloat-abi=soft
CLANG_FLAGS := -target thumb-freestanding-eabi -mcpu=cortex_m3

FLAVOURS_speed := armv7m
FLAVOURS_size := small
