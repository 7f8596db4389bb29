# Prints variables as lines of NAME=value, for hbsm4/toolchain/make.py. It builds nothing.
#
#   make -f mk/describe.mk NAMES="CORE MEMORY_FILE" PLATFORM=nucleo-l476rg
#   make -f mk/describe.mk NAMES="FLAVOURS SOURCES" CORE=m3 OPT=size FOLDERS="hash lms"

include mk/names.mk mk/environment.mk mk/sources.mk
ifdef PLATFORM
include mk/board.mk
endif
ifdef CORE
include mk/compiler.mk
endif

SOURCES = $(foreach folder,$(FOLDERS),$(call sources_in,common/$(folder)))
SOURCES_HERE = $(call sources_at,.)

describe:
	@:$(foreach name,$(NAMES),$(info $(name)=$(strip $($(name)))))
