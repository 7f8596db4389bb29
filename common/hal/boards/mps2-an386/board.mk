# QEMU runs it.
FLASHER := none
CORE := m4
BENCHMARK_MHZ := 25
BOARD_SOURCES := shared/no_rng.c
BOARD_FLAGS := -DMPS2_AN386
MEMORY_MAP := mps2.ld
MODEL := mps2
