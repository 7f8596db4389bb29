# From sources to images. Objects are shared as widely as they can be:
#
#   obj/<configuration>/shared/      the hashes, which depend on no scheme and on no board
#   obj/<configuration>/<platform>/  the HAL
#   obj/<configuration>/<limits>/    the library, for all schemes with the same hbs/limits.h
#   $(OUT)obj/<name>/                a scheme's adapters and mains
#
# SHARED is a prefix for the first three, where they are not below the current folder.
#
# Each product is written under a temporary name and then renamed, so that neither an interrupt nor
# a second make in the same folder can leave half of one.

OUT ?=
SHARED ?=
MUPQ_ITERATIONS ?= 1
MESSAGE_BYTES ?= 59
OBJ := $(SHARED)obj/$(CORE)-$(COMPILER)-$(OPT)
BOARD_OBJ := $(OBJ)/$(PLATFORM)

# A folder's sources are its own, and for each stem, that of the first flavour that has one.
include $(ROOT)mk/flavours.mk
FLAVOURS_$(CORE) := $(or $(FLAVOURS_$(CORE)_$(OPT)),$(FLAVOURS_$(CORE)_speed))
FLAVOURS := $(if $(filter 1,$(PORTABLE)),,$(FLAVOURS_$(CORE)))
FLAVOURS += portable
stems = $(sort $(basename $(notdir $1)))
first_flavours = $(foreach stem,$(call stems,$1),\
    $(firstword $(filter %/$(stem).c %/$(stem).S,$1)))
sources_in = $(patsubst $(ROOT)%,%,$(sort $(wildcard $(ROOT)$1/*.c)) \
    $(call first_flavours,$(wildcard $(FLAVOURS:%=$(ROOT)$1/%/*.[cS]))))

HASH_SOURCES := $(call sources_in,common/hash)
HAL_SOURCES := $(call sources_in,common/hal) $(addprefix common/hal/,$(BOARD_SOURCES)) \
    mupq/crypto_sign/inputs.c mupq/crypto_sign/meter.c
HASH_OBJECTS := $(HASH_SOURCES:%=$(OBJ)/shared/%.o)
HAL_OBJECTS := $(HAL_SOURCES:%=$(BOARD_OBJ)/%.o)
MEMORY_OBJECT := $(BOARD_OBJ)/common/hal/memory.c.o
HEADERS := $(shell find -H $(ROOT)common $(ROOT)mupq/crypto_sign $(ROOT)mupq/generic \
    -name '*.h' -o -name '*.inc')

# Each program is its main and the parts listed here. PROGRAM_PATH names a folder of further mains.
PQM4_PROGRAMS := test speed stack hashing testvectors
PROGRAMS := test speed stack verify verify_context project stream timing \
    $(if $(PROGRAM_PATH),$(call stems,$(wildcard $(PROGRAM_PATH)/*.c)))
ADAPTERS := adapter_verify adapter_sign
PARTS_verify := adapter_verify
PARTS_verify_context := adapter_verify
PARTS_speed := rounds $(ADAPTERS)
PARTS_stack := rounds $(ADAPTERS)
PARTS_project := rounds $(ADAPTERS)
PARTS_stream := adapter_verify
PARTS_timing := adapter_verify
parts_of = $(or $(PARTS_$1),$(ADAPTERS))

# A verifier links without these files, so they are not even compiled for it.
SIGNER_OBJECTS := %sign.c.o $(foreach stem,stateful key level fractal bds secret_tree,%/$(stem).c.o)
library_for = $(filter-out $(if $(filter verify,$2),$(SIGNER_OBJECTS)),$($1_OBJECTS))

# Folders of common/ that only some programs need.
EXTRAS_stream := link
extras_of = $(foreach folder,$(if $(wildcard $(ROOT)mupq/crypto_sign/$1.c),$(EXTRAS_$1),link store),\
    $(call sources_in,common/$(folder)))

# Where the library is entered for each operation, when its size is taken.
ENTRY_keygen := crypto_sign_keypair
ENTRY_sign := crypto_sign_signature
ENTRY_verify := crypto_sign_verify
OPERATIONS := keygen sign verify

# $(call replace,COMMAND) runs a command that writes $(TEMPORARY). The old product stays until then,
# since another make may be about to link it, but does not outlive a failure.
TEMPORARY = $(@D)/.$$$$.$(@F)
replace = $(Q)mkdir -p $(@D) && $1 && mv -f $(TEMPORARY) $@ || { rm -f $(TEMPORARY) $@; false; }
# The same, for a command that takes the name of its output last.
produce = $(call replace,$1 $(TEMPORARY))
compile = $(call produce,$(CROSS_CC) $(FIRMWARE_FLAGS) $1 $(CFLAGS_EXTRA) -c $< -o)
link = $(call produce,$(CROSS_CC) $(CORE_FLAGS) $(LDFLAGS) $1 $(filter %.o,$^) $2 $(LDLIBS) -o)

# $(call remember,TEXT) touches its target only when the text has changed.
remember = @mkdir -p $(@D) && text="$(subst ",\",$(strip $1))" && \
    { [ "$$(cat $@ 2>/dev/null)" = "$$text" ] || \
      { echo "$$text" > $(TEMPORARY) && mv -f $(TEMPORARY) $@; }; }

$(OBJ)/flags: FORCE | $(COMPILER_SETUP)
	$(call remember,$(CROSS_CC) $(shell $(CROSS_CC) --version | head -n 1) $(FIRMWARE_FLAGS) \
	    $(HASH_FLAGS) $(LIBRARY_FLAGS) $(CFLAGS_EXTRA))

$(BOARD_OBJ)/flags: FORCE
	$(call remember,$(HARNESS_FLAGS) $(MEMORY_FILE) $(FULL_RAM_KIB))

# The start-up code copies to RAM whatever is named like initialised data.
compile_for_ram = $(call produce,$(CROSS_CC) $(FIRMWARE_FLAGS) $1 $(CFLAGS_EXTRA) -c $< \
    -o $(TEMPORARY) && $(OBJCOPY) --prefix-alloc-sections=.data)

$(HASH_OBJECTS): $(OBJ)/shared/%.o: $(ROOT)% $(HEADERS) $(OBJ)/flags
	$(call $(if $(filter ram.S,$(OPT)$(suffix $<)),compile_for_ram,compile),$(HASH_FLAGS))

$(HAL_OBJECTS): $(BOARD_OBJ)/%.o: $(ROOT)% $(HEADERS) $(OBJ)/flags $(BOARD_OBJ)/flags
	$(call compile,$(HARNESS_FLAGS))

IMAGE_SCRIPT := $(BOARD_OBJ)/image.ld
$(IMAGE_SCRIPT): $(MEMORY_FILE) $(ROOT)ldscripts/sections.ld $(BOARD_OBJ)/flags
	$(call produce,cat $(filter-out %/flags,$^) >)

.PHONY: shared
shared: $(HASH_OBJECTS) $(HAL_OBJECTS) $(IMAGE_SCRIPT)

# The plain HBS_ definitions of a folder's api.h, as NAME=VALUE.
defined_in = $(shell sed -n 's/^.define \(HBS_[A-Z_]*\) \([a-z0-9_]*\)$$/\1=\2/p' $1/api.h)

# $1: a scheme's name. Room for a kernel's precomputation is needed only if the kernel is built.
setting = $(patsubst $2=%,%,$(filter $2=%,$($1_API)))
fused = $(filter $(call setting,$1,HBS_KERNEL),$(call stems,$(HASH_SOURCES)))
prepared = $(if $(call fused,$1),$(firstword $(call setting,$1,HBS_MAX_PREPARED_BYTES)),0)
limits = $(filter-out HBS_MAX_PREPARED_BYTES=%,$(filter HBS_MAX_%,$($1_API))) \
    HBS_MAX_PREPARED_BYTES=$(prepared) $(if $(filter size,$(OPT)),$(filter HBS_ONLY_%,$($1_API)))
SPACE := $() $()

# $1: the folder for objects. $2: the limits.
define library_rule
ifndef $1_HAS_RULE
$1_HAS_RULE := 1
$1/%.o: $(ROOT)% $$(HEADERS) $(OBJ)/flags
	$$(call compile,$$(LIBRARY_FLAGS) $(LTO_FLAGS) $(addprefix -D,$2))
endif
endef

# $1: a scheme's name. $2: its folder.
define scheme_rules
$1_API := $$(call defined_in,$2)
$1_LIBRARY := $(OBJ)/$(if $(LTO_FLAGS),lto/)$$(subst $$(SPACE),-,$$(subst =,,$$(subst HBS_MAX_,,$$(call limits,$1))))
$1_SOURCES := $$(call sources_in,common/core) \
    $$(call sources_in,common/$$(call setting,$1,HBS_FOLDER))
$1_OBJECTS := $$($1_SOURCES:%=$$($1_LIBRARY)/%.o) $(HASH_OBJECTS)
$1_FLAGS := -I$2 $$(addprefix -D,$$(call limits,$1)) \
    $$(addprefix -DHBS_FUSED=hbs_,$$(call fused,$1)) \
    -DMUPQ_ITERATIONS=$(MUPQ_ITERATIONS) -DMESSAGE_BYTES=$(MESSAGE_BYTES)
$1_INPUTS := $2/api.h $$(HEADERS) $(OBJ)/flags $(BOARD_OBJ)/flags $(OUT)obj/$1/settings
$$(eval $$(call library_rule,$$($1_LIBRARY),$$(call limits,$1)))

$(OUT)obj/$1/settings: FORCE
	$$(call remember,$$($1_FLAGS) $$($1_OBJECTS) $$(HAL_OBJECTS) $$(LDFLAGS) $$(LDLIBS))

$(OUT)obj/$1/%.o: $(ROOT)mupq/crypto_sign/%.c $$($1_INPUTS)
	$$(call compile,$$(HARNESS_FLAGS) $$($1_FLAGS) $$(if $$(filter $(ADAPTERS),$$*),$(LTO_FLAGS)))

$(OUT)obj/$1/%.o: $(PROGRAM_PATH)/%.c $$($1_INPUTS)
	$$(call compile,$$(HARNESS_FLAGS) $$($1_FLAGS))

$$(foreach operation,$(OPERATIONS),$$(eval $$(call footprint_rule,$1,$$(operation))))
$$(foreach program,$(PROGRAMS),$$(eval $$(call image_rule,$1,$$(program))))
$$(eval $$(call pqm4_rules,$1))
endef

# $1: a scheme's name. $2: a program.
define image_rule
$(OUT)elf/$1_$2.elf: $(patsubst %,$(OUT)obj/$1/%.o,$2 $(call parts_of,$2)) $(library_for) \
    $(patsubst %,$($1_LIBRARY)/%.o,$(call extras_of,$2)) $(HAL_OBJECTS) $(IMAGE_SCRIPT)
	$$(call link,-T $$(IMAGE_SCRIPT))
endef

# $1: a scheme's name. $2: an operation.
define footprint_rule
$(OUT)obj/$1/$2.footprint: $(ROOT)ldscripts/footprint.ld \
    $(patsubst %,$(OUT)obj/$1/%.o,$(call parts_of,$2)) $(library_for) $(MEMORY_OBJECT)
	$$(call link,-T $$< -Xlinker --entry=$(ENTRY_$2))
endef

$(OUT)bin/%.bin: $(OUT)elf/%.elf
	$(call produce,$(OBJCOPY) -O binary $<)

$(OUT)bin/%.hex: $(OUT)elf/%.elf
	$(call produce,$(OBJCOPY) -O $(if $(filter gcc,$(COMPILER)),ihex,hex) $<)

include $(ROOT)mk/pqm4.mk

# Rules are made only for the schemes that the goals name, which keeps make quick.
name_of = $(subst /,_,$1)
scheme_of = $(notdir $(patsubst %/,%,$(dir $1)))
images = $(foreach folder,$1,$(PQM4_PROGRAMS:%=$(OUT)$2/$(call name_of,$(folder))_%.$3))
aliases = $(addprefix $(call scheme_of,$1),-bin -hex) $(call scheme_of,$1)
GOALS := $(or $(MAKECMDGOALS),$(.DEFAULT_GOAL))
is_wanted = $(or $(findstring $(call name_of,$1),$(GOALS)),\
    $(filter all tests tests-bin tests-hex libs testvectors $(call aliases,$1),$(GOALS)))
OTHER_PROCESSORS := $(addprefix %/,avx avx2 sse vec aesni aarch64)
FOLDERS := $(or $(IMPLEMENTATION_PATH:%/=%),$(filter-out $(OTHER_PROCESSORS),\
    $(patsubst %/api.h,%,$(wildcard crypto_sign/*/*/api.h crypto_kem/*/*/api.h))))
FOLDERS := $(foreach folder,$(FOLDERS),$(if $(call is_wanted,$(folder)),$(folder)))

define alias_rules
.PHONY: $(call aliases,$1)
$(call scheme_of,$1): $(call images,$1,elf,elf)
$(call scheme_of,$1)-bin: $(call images,$1,bin,bin)
$(call scheme_of,$1)-hex: $(call images,$1,bin,hex)
endef

rules_for = $(if $(filter HBS_FOLDER=%,$(call defined_in,$1)),scheme_rules,handwritten_rules)
$(foreach folder,$(FOLDERS),\
    $(eval $(call $(call rules_for,$(folder)),$(call name_of,$(folder)),$(folder)))\
    $(eval $(call alias_rules,$(folder))))

.PHONY: all tests tests-bin tests-hex libs testvectors libclean
all: tests tests-bin
tests: $(call images,$(FOLDERS),elf,elf)
tests-bin: $(call images,$(FOLDERS),bin,bin)
tests-hex: $(call images,$(FOLDERS),bin,hex)
libs: $(foreach folder,$(FOLDERS),$(OUT)obj/lib$(call name_of,$(folder)).a)
testvectors: $(foreach folder,$(FOLDERS),$(OUT)elf/$(call name_of,$(folder))_testvectors.elf \
    $(if $(filter %/clean %/ref %/opt %/opt-ct,$(folder)),\
        bin-host/$(call name_of,$(folder))_testvectors))
libclean:
	rm -f $(OUT)obj/lib*.a
