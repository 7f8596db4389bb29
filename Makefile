# Builds the firmware. Its flags are in mk/, and what a board adds is in common/hal/boards/.

define USAGE
make [PLATFORM=stm32f4discovery] elf/crypto_sign_<scheme>_m4_<program>.elf
    One image; bin/... .bin or .hex likewise. Programs: $(strip $(library_PROGRAMS)).
make PLATFORM=... [all | <scheme> | <scheme>-bin | <scheme>-hex]
    pqm4's five images of every scheme, or of one.
make PLATFORM=... [libs | obj/lib<name>.a | testvectors | bin-host/<name>_testvectors]
make check | lint | pytest | fuzz | setup | clean | results | docs | secure-boot

Platforms: $(PLATFORMS)
OPT_SIZE=1           compact code          DEBUG=1             no optimisation
OPT_LOOPED=1         for high clocks       OPT_RAM=1           kernels run from RAM
PORTABLE=1           C only, no assembly   MESSAGE_BYTES=59    length of a measured message
MUPQ_ITERATIONS=1    messages to measure   Q=                  show the commands
LTO=1                link-time optimisation
NO_FPU=1             leave the FPU off     NO_FUSED=1          no fused kernel
HASH_DIRS=../mine    the folders of your own hashes
IMPLEMENTATION_PATH=crypto_kem/<scheme>/<implementation>    only this directory
COMMON_DIR=../pqm4   link hand-written directories with the hashes of these folders
CFLAGS_EXTRA=-g      further compiler flags
SEED=1               other random bytes in the simulator, and on a part with no generator
CROSS_PREFIX=arm-none-eabi, COMPILER=gcc|clang    the default is GCC if it is on the PATH
OPENCM3_DIR=...      drive an STM32 through this built copy of libopencm3
endef

# Where this file is, as a prefix. Products go below the current folder.
ROOT := $(patsubst ./,,$(dir $(lastword $(MAKEFILE_LIST))))

include $(ROOT)mk/names.mk

.DEFAULT_GOAL := $(if $(PLATFORM),all,help)
PLATFORM ?= stm32f4discovery
PLATFORMS := $(sort $(notdir $(patsubst %/board.mk,%,$(wildcard $(ROOT)common/hal/boards/*/board.mk))))
ifeq ($(filter $(call plain_names,$(PLATFORM)),$(PLATFORMS)),)
$(error there is no platform '$(PLATFORM)'; choose from $(PLATFORMS))
endif

Q ?= @
MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:
.PHONY: help clean FORCE

include $(ROOT)mk/board.mk
include $(ROOT)mk/opencm3.mk
include $(ROOT)mk/check.mk
include $(ROOT)mk/fuzz.mk
include $(ROOT)mk/compiler.mk
include $(ROOT)mk/firmware.mk

help:
	@:$(info $(USAGE))

# Results under benchmarks/ stay.
clean:
	rm -rf bin bin-host elf obj
