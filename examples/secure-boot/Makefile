# demo.py runs this in a copy of this folder, with the export in hbs/ and parts of hbsm4's tree.
# The Cortex-M3's instructions serve: the compact verifier needs no more, and no FPU has to be on.

CORE := m3
OPT_SIZE := 1
include mk/compiler.mk

VERIFIER := $(addsuffix .o,$(basename $(wildcard hbs/src/*.[cS])))
COMPILE = $(CROSS_CC) $(CORE_FLAGS) $(LIBRARY_FLAGS) -std=c99 -ffreestanding -Wall -Wextra -Werror \
    -ffunction-sections -fdata-sections -g -Ihbs/include -c $< -o $@
LINK = $(CROSS_CC) $(CORE_FLAGS) $(LDFLAGS) -Wl,-e,reset -T $< $(filter %.o,$^) $(LDLIBS) -o $@

all: bootloader.elf application.bin

%.o: %.c
	$(COMPILE)

%.o: %.S
	$(COMPILE)

%.map.ld: %.ld sections.ld
	cat $^ > $@

bootloader.elf: bootloader.map.ld bootloader.o common/hal/memory.o $(VERIFIER)
	$(LINK)

application.elf: application.map.ld application.o
	$(LINK)

%.bin: %.elf
	$(OBJCOPY) -O binary $< $@
