# The flavours of kernel that a build tries, in order, before `portable`. A build that has no line
# here takes those of `speed`. Exports read this file too, so it holds plain settings alone.

FLAVOURS_m4_speed := armv7em armv7m
FLAVOURS_m4_looped := looped armv7em armv7m
FLAVOURS_m4_size := small

FLAVOURS_m3_speed := armv7m
FLAVOURS_m3_looped := armv7m
FLAVOURS_m3_size := small
