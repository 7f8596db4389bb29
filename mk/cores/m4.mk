# The Cortex-M4 with its FPU. A board chooses a file of this folder by CORE.

GCC_FLAGS := -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16
CLANG_FLAGS := -target thumb-freestanding-eabihf -mcpu=cortex_m4+vfp4d16sp

# The flavours of kernel that each build tries, in order, before `portable`. A build that has no
# line here takes those of `speed`.
FLAVOURS_speed := armv7em armv7m
FLAVOURS_looped := looped armv7em armv7m
FLAVOURS_size := small
