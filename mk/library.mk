# The schemes of the library: a generated api.h over the sources of common/. See firmware.mk.

# PROGRAM_PATH names a folder of further mains.
FURTHER_PROGRAMS := $(if $(PROGRAM_PATH),$(call stems,$(call plain_names,$(wildcard $(PROGRAM_PATH)/*.c))))
library_PROGRAMS := $(PQM4_PROGRAMS) verify verify_context project stream timing leaks digest \
    $(FURTHER_PROGRAMS)
library_LIBRARIES :=
PARTS_project := rounds

# A verifier links without the signer, which is then not even compiled.
SIGNER_SOURCES := %sign.c $(foreach stem,stateful key level node fractal bds secret_tree,%/$(stem).c)
adapters_of = adapter_verify $(if $(filter verify verify_context stream timing,$1),,adapter_sign)

# An image has the one set of its api.h, so it neither names others nor checks them.
OTHER_SETS_SOURCES := %/sets.c %/check.c

# Folders of common/ that only some programs need.
extras_of = $(if $(filter $(FURTHER_PROGRAMS),$1),link store,$(if $(filter stream,$1),link))

# The settings of a generated api.h, as NAME=VALUE: each word is paired with the next.
paired = $(join $(1:%=%=),$(wordlist 2,$(words $1),$1))
defined_in = $(filter HBS_FOLDER=% HBS_HASH% HBS_KERNEL=% HBS_MAX_% HBS_ONLY_%,$(call paired,$(api_of)))

# $1: a scheme's name. Room for a kernel's precomputation is needed only if the kernel is built.
setting = $(patsubst $2=%,%,$(filter $2=%,$($1_API)))
fused = $(filter $(if $(filter 1,$(NO_FUSED)),,$(call setting,$1,HBS_KERNEL)),\
    $(call stems,$(HASH_SOURCES) $($1_HASH)))
prepared = $(if $(call fused,$1),$(firstword $(call setting,$1,HBS_MAX_PREPARED_BYTES)),0)
limits = $(filter-out HBS_MAX_PREPARED_BYTES=%,$(filter HBS_MAX_%,$($1_API))) \
    HBS_ONLY_SET=crypto_sign_set \
    HBS_MAX_PREPARED_BYTES=$(prepared) $(if $(filter size,$(OPT)),$(filter HBS_ONLY_%,$($1_API)))

# $1: the name of a hash that is a folder, in HASH_DIRS or else among ours.
hash_sources = $(or $(foreach folder,$(firstword $(filter $1 %/$1,$(HASH_DIRS))),$(call sources_at,$(folder))),\
    $(call sources_in,common/hashes/$1),$(call refuse,there is no hash $1; name its folder in HASH_DIRS))

# $1: a scheme's name. $2: its folder. The driver of the hash unit, if that takes its messages.
SHA256_IS_THE_HASH := .hash = &hbs_sha256,
UNIT_IS_OFF := $(filter 1,$(PORTABLE))$(findstring HBS_HASH_UNIT=0,$(CFLAGS_EXTRA))
unit_for = $(if $(UNIT_IS_OFF),,$(and $(filter lms xmss slhdsa,$(call setting,$1,HBS_FOLDER)),\
    $(findstring $(SHA256_IS_THE_HASH),$(call api_of,$2)),$(HASH_UNIT:%=common/hal/%)))

# Schemes with the same limits have the same commands for the library, and so share its objects.
define library_settings
$(if $(GIVEN_FOLDERS),$(call refuse,$2 is of the library and keeps its own hashes; \
    with COMMON_DIR build only hand-written directories))
$1_API := $$(call defined_in,$2)
$1_HASH := $$(foreach name,$$(call setting,$1,HBS_HASH_FOLDER),$$(call hash_sources,$$(name)))
$1_UNIT := $$(strip $$(call unit_for,$1,$2))
$1_LIMITS := $$(addprefix -D,$$(call limits,$1) $$(if $$($1_UNIT),HBS_HASH_UNIT=1))
$1_SOURCES := $$(filter-out $(OTHER_SETS_SOURCES),$$(call sources_in,common/core) \
    $$(call sources_in,common/$$(call setting,$1,HBS_FOLDER)))
$1_FLAGS := $$(HARNESS_FLAGS) -I$2 $$($1_LIMITS) $$(addprefix -DHBS_FUSED=hbs_,$$(call fused,$1))
endef

library_mains = $(if $(filter $(FURTHER_PROGRAMS),$2),\
    :compile $(CROSS_CC) $(FIRMWARE_FLAGS) $($1_FLAGS) $(ROUND_FLAGS) $(CFLAGS_EXTRA) \
        :sources $(PROGRAM_PATH)/$2.c,\
    $(call firmware,$($1_FLAGS) $(ROUND_FLAGS) $(PROGRAM_FLAGS_$2),$(3:%=$(MAINS)/%.c),\
        $(LAST_FLAGS_$2)))

of_library = $(call with_kernels,$(LIBRARY_FLAGS) $(LTO_FLAGS) $($1_LIMITS) $3,$2)
library_archive = $(call firmware,$($1_FLAGS) $(LTO_FLAGS),$(patsubst %,$(MAINS)/%.c,$(call adapters_of,$2))) \
    $(call of_library,$1,$(filter-out $(if $(filter verify,$2),$(SIGNER_SOURCES)),$($1_SOURCES)),\
        $(if $(filter leaks,$2),$(PROGRAM_FLAGS_leaks)))
# The program `digest` has the scheme's hash alone.
library_code = $(if $(filter digest,$2),,$(library_archive)) $(HASHES) \
    $(call with_kernels,$(HASH_FLAGS),$($1_HASH)) \
    $(if $(filter digest,$2),,$(call firmware,$(HASH_FLAGS),$($1_UNIT))) \
    $(call of_library,$1,$(foreach folder,$(call extras_of,$2),$(call sources_in,common/$(folder))))

library_footprint = $(library_code) $(call firmware,$(HARNESS_FLAGS),$(MEMORY_SOURCE))
ENTRY_keygen := crypto_sign_keypair
ENTRY_sign := crypto_sign_signature
ENTRY_verify := crypto_sign_verify
library_entry = $(or $(ENTRY_$1),$(call setting,$2,HBS_HASH))

# The hashing image samples the program counter, and so has a clock and a layout of its own.
library_hal = $(if $(filter hashing,$1),$(filter-out %/time.c,$(HAL_SOURCES)) $(MAINS)/sampler.c,$(hal_of))
library_script = $(SCRIPTS)/$(if $(filter hashing,$1),sampling,image).ld
library_SCRIPTS := $(SCRIPTS)/image.ld $(SCRIPTS)/sampling.ld
# With Thumb-1, compact Keccak rotates its lanes through the compiler's routines for long shifts.
LONG_SHIFTS := *:_ashldi3.o(.text) *:_lshrdi3.o(.text) *(.text.*__aeabi_lls[lr])
GATHER_KERNELS := hal_kernels_start = .; *(.text.hbs_kernel_*) $(LONG_SHIFTS) hal_kernels_end = .;
$(SCRIPTS)/sampling.ld: FORCE
	$(call linker_script,s/\.text : {/& $(GATHER_KERNELS)/)
