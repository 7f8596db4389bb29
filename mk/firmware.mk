# From a scheme's folder to its products. Make says which sources are compiled with which flags;
# compile.py decides by their content which objects are current, so every recipe here always runs.
#
# A scheme is of one of two kinds, `library` (library.mk) or `directory` (directory.mk). Each has:
#
#   <kind>_PROGRAMS                     the mains that it can be linked with
#   <kind>_SCRIPTS, <kind>_LIBRARIES    what its links need beside the objects
#   <kind>_settings NAME,FOLDER         what make is to evaluate before the scheme's rules
#   <kind>_mains NAME,PROGRAM,STEMS     the group of sources for these files of mupq/crypto_sign
#   <kind>_code NAME,PROGRAM            the groups for the scheme itself
#   <kind>_hal PROGRAM                  the sources of the HAL
#   <kind>_script PROGRAM               the linker script
#   <kind>_footprint NAME,OPERATION     the groups for one operation alone
#   <kind>_entry OPERATION,NAME         the symbol from which its size is taken
#   <kind>_archive NAME                 the groups for the scheme's own code, without the hashes

# A prefix for the objects, where they are not below the current folder.
SHARED :=
MUPQ_ITERATIONS ?= 1
MESSAGE_BYTES ?= 59
SEED := 0
HASH_DIRS :=
NO_FUSED :=
SEED_FLAGS := $(if $(filter-out 0,$(SEED)),-DRANDOM_SEED=$(SEED))
OBJ := $(SHARED)obj
MAINS := mupq/crypto_sign

include $(ROOT)mk/environment.mk

# $1: the product. $2: groups and a link, in the words of compile.py.
build = @$(PYTHON) -I -S $(ROOT)mk/compile.py $1 $(OBJ)/objects \
    :environment $(ALLOWED_ENVIRONMENT) $(if $(Q),,:verbose) $2
# $1: a compiler with its flags. $2: files of ours, or of HASH_DIRS. $3: flags that overrule the user's.
group = $(if $2,:compile $1 $(CFLAGS_EXTRA) $3 :sources \
    $(addprefix $(ROOT),$(filter-out $(HASH_DIRS:%=%/%),$2)) $(filter $(HASH_DIRS:%=%/%),$2))
firmware = $(call group,$(CROSS_CC) $(FIRMWARE_FLAGS) $1,$2,$3)
# $1: options. The archives among a rule's prerequisites are linked too.
link = :link $(CROSS_CC) $(CORE_FLAGS) $(CFLAGS_EXTRA) $(LDFLAGS) \
    :objects $(filter %.a,$^) $1 $(LDLIBS) -o :product
archive = :link $(CROSS_AR) qcsD :product :objects

# The start-up code copies to RAM whatever is named like initialised data.
ifeq ($(OPT),ram)
with_kernels = $(call firmware,$1,$(filter-out %.S,$2)) $(if $(filter %.S,$2),\
    $(call firmware,$1,$(filter %.S,$2)) :then $(OBJCOPY) --prefix-alloc-sections=.data)
else
with_kernels = $(call firmware,$1,$2)
endif

include $(ROOT)mk/sources.mk

HASH_SOURCES := $(call sources_in,common/hash)
HASHES := $(call with_kernels,$(HASH_FLAGS),$(HASH_SOURCES))

MEMORY_SOURCE := common/hal/memory.c
HAL_SOURCES := $(call sources_in,common/hal) $(call plain_names,$(BOARD_SOURCES:%=common/hal/%)) \
    $(MAINS)/inputs.c $(MAINS)/meter.c
# Test vectors draw from a fixed stream.
HAL_testvectors := $(filter-out %/randombytes.c,$(HAL_SOURCES)) $(MAINS)/surf.c
hal_of = $(or $(HAL_$1),$(HAL_SOURCES))

# pqm4's five programs. Each is its main and the parts listed here.
PQM4_PROGRAMS := test speed stack hashing testvectors
PARTS_test := convention
PARTS_speed := rounds
PARTS_stack := rounds
PARTS_hashing := rounds
PROGRAM_FLAGS_hashing := -DPROFILE_HASHING
PROGRAM_FLAGS_leaks := -DHBS_CHECK_LEAKS
# What convention.h needs of the test's main. These come after any of the user's.
LAST_FLAGS_test := -O2 -fomit-frame-pointer
ROUND_FLAGS := -DMUPQ_ITERATIONS=$(MUPQ_ITERATIONS) -DMESSAGE_BYTES=$(MESSAGE_BYTES)
OPERATIONS := keygen sign verify encaps decaps digest

# $1: a script for sed. The old file stays until the new one is whole: another make may need it.
SCRIPTS := $(OBJ)/$(PLATFORM)
linker_script = $(Q)mkdir -p $(@D) && sed '$1' $(MEMORY_FILE) $(ROOT)ldscripts/sections.ld \
    > $@.$$$$ && mv -f $@.$$$$ $@ || { rm -f $@.$$$$; false; }
$(SCRIPTS)/image.ld: FORCE
	$(call linker_script,)

include $(ROOT)mk/library.mk
include $(ROOT)mk/directory.mk

# $1: a scheme's name. $2: its folder. $3: its kind.
#
# A config.mk sets variables for elf/<name>_%.elf, so every product is made by way of such a name.
define scheme_rules
$$(eval $$(call $3_settings,$1,$2))

$($3_PROGRAMS:%=elf/$1_%.elf): elf/$1_%.elf: $($3_SCRIPTS) FORCE | $(COMPILER_SETUP)
	$$(call build,$$@,$$(call $3_mains,$1,$$*,$$* $$(PARTS_$$*) $$(if $$(filter test,$$*),test_$3)) \
	    $$(call $3_code,$1,$$*) $$(call firmware,$$(HARNESS_FLAGS) $$(SEED_FLAGS),$$(call $3_hal,$$*)) \
	    $$(call link,-T $$(call $3_script,$$*) -Xlinker --entry=reset_handler \
	        $$(LINK_FLAGS_$$*) $$($3_LIBRARIES)))

$(OPERATIONS:%=elf/$1_footprint-%.elf): elf/$1_footprint-%.elf: FORCE | $(COMPILER_SETUP)
	$$(call build,$$@,$$(call $3_footprint,$1,$$*) $$(call link,-T $(ROOT)ldscripts/footprint.ld \
	    -Xlinker --entry=$$(call $3_entry,$$*,$1) $$($3_LIBRARIES)))

obj/lib$1.a: elf/$1_archive.elf ;
elf/$1_archive.elf: FORCE | $(COMPILER_SETUP)
	$$(call build,obj/lib$1.a,$$(call $3_archive,$1) $$(archive))

.PHONY: $(call aliases,$2)
$(call scheme_of,$2): $(call images,$2,elf,elf)
$(call scheme_of,$2)-bin: $(call images,$2,bin,bin)
$(call scheme_of,$2)-hex: $(call images,$2,bin,hex)
endef

bin/%.bin: elf/%.elf FORCE
	$(call build,$@,:link $(OBJCOPY) -O binary $< :product)

bin/%.hex: elf/%.elf FORCE
	$(call build,$@,:link $(OBJCOPY) -O $(if $(filter gcc,$(COMPILER)),ihex,hex) $< :product)

# Rules are made only for the schemes that the goals name, which keeps make quick.
name_of = $(subst /,_,$1)
scheme_of = $(notdir $(patsubst %/,%,$(dir $1)))
images = $(foreach folder,$1,$(PQM4_PROGRAMS:%=$2/$(call name_of,$(folder))_%.$3))
aliases = $(addprefix $(call scheme_of,$1),-bin -hex) $(call scheme_of,$1)
GOALS := $(or $(MAKECMDGOALS),$(.DEFAULT_GOAL))
is_wanted = $(or $(findstring $(call name_of,$1),$(GOALS)),\
    $(filter all tests tests-bin tests-hex libs testvectors $(call aliases,$1),$(GOALS)))
OTHER_PROCESSORS := $(addprefix %/,avx avx2 sse vec aesni aarch64)
FOLDERS := $(or $(IMPLEMENTATION_PATH:%/=%),$(filter-out $(OTHER_PROCESSORS),\
    $(patsubst %/api.h,%,$(wildcard crypto_sign/*/*/api.h crypto_kem/*/*/api.h))))
FOLDERS := $(call plain_names,$(foreach folder,$(FOLDERS),$(if $(call is_wanted,$(folder)),$(folder))))

# The banner of catalog/header.py marks a scheme of the library.
api_of = $(shell cat $1/api.h)
kind_of = $(if $(findstring Generated by `hbsm4 new`,$(wordlist 1,5,$(api_of))),library,directory)
$(foreach folder,$(FOLDERS),\
    $(eval $(call scheme_rules,$(call name_of,$(folder)),$(folder),$(call kind_of,$(folder)))))

.PHONY: all tests tests-bin tests-hex libs testvectors libclean
all: tests tests-bin
tests: $(call images,$(FOLDERS),elf,elf)
tests-bin: $(call images,$(FOLDERS),bin,bin)
tests-hex: $(call images,$(FOLDERS),bin,hex)
libs: $(foreach folder,$(FOLDERS),obj/lib$(call name_of,$(folder)).a)
testvectors: $(foreach folder,$(FOLDERS),elf/$(call name_of,$(folder))_testvectors.elf \
    $(if $(filter %/clean %/ref %/opt %/opt-ct,$(folder)),\
        bin-host/$(call name_of,$(folder))_testvectors))
libclean:
	rm -f obj/lib*.a
