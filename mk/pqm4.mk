# pqm4's further products, and its contract for hand-written directories: docs/pqm4.md.

GENERIC := $(ROOT)mupq/generic
HOST_CC ?= cc
PROGRAM_FLAGS_stack := -DMEASURE_STACK
PROGRAM_FLAGS_hashing := -DPROFILE_HASHING
generic_main = $(GENERIC)/$(if $(filter test testvectors,$1),$1,measure).c
hal_without = $(filter-out $(1:%=\%/%.c.o),$(HAL_OBJECTS))
archive = $(call replace,$(CROSS_AR) qcs $(TEMPORARY) $1)

$(BOARD_OBJ)/generic/%.o: $(GENERIC)/%.c $(HEADERS) $(OBJ)/flags $(BOARD_OBJ)/flags
	$(call compile,$(HARNESS_FLAGS))

# Test vectors draw from a fixed stream.
VECTOR_HAL := $(call hal_without,randombytes meter) $(BOARD_OBJ)/generic/surf.o
SAMPLING_HAL := $(call hal_without,time) $(BOARD_OBJ)/generic/sampler.o
.SECONDARY: $(filter $(BOARD_OBJ)/generic/%,$(VECTOR_HAL) $(SAMPLING_HAL))

GATHER_KERNELS := hal_kernels_start = .; *(.text.hbs_kernel_*) hal_kernels_end = .;
$(BOARD_OBJ)/sampling.ld: $(IMAGE_SCRIPT)
	$(call produce,sed 's/\.text : {/& $(GATHER_KERNELS)/' $< >)

$(BOARD_OBJ)/fullram.ld: $(IMAGE_SCRIPT)
	$(call produce,sed '$(FULL_RAM_KIB:%=s/\($(RAM_LINE)\).*/\1 %K/)' $< >)

# $1: the name of one of the library's schemes.
define pqm4_rules
$(OUT)obj/$1/hashing.o $(OUT)obj/$1/testvectors.o: $(OUT)obj/$1/%.o: $(GENERIC)/measure.c \
    $(GENERIC)/testvectors.c $$($1_INPUTS)
	$$(call produce,$$(CROSS_CC) $$(FIRMWARE_FLAGS) $$(HARNESS_FLAGS) $$($1_FLAGS) \
	    $$(PROGRAM_FLAGS_$$*) $$(CFLAGS_EXTRA) -c $$(call generic_main,$$*) -o)

$1_SIGNER := $(ADAPTERS:%=$(OUT)obj/$1/%.o) $$($1_OBJECTS)

$(OUT)elf/$1_hashing.elf: $(OUT)obj/$1/hashing.o $$($1_SIGNER) $(SAMPLING_HAL) \
    $(BOARD_OBJ)/sampling.ld
	$$(call link,-T $(BOARD_OBJ)/sampling.ld)

$(OUT)elf/$1_testvectors.elf: $(OUT)obj/$1/testvectors.o $$($1_SIGNER) $(VECTOR_HAL) $(IMAGE_SCRIPT)
	$$(call link,-T $(IMAGE_SCRIPT))

$(OUT)obj/lib$1.a: $$(filter-out $(HASH_OBJECTS),$$($1_SIGNER))
	$$(call archive,$$^)
endef

# pqm4's common functions are archives, so that a directory's own copy of one wins.
COMMON_SOURCES := $(call sources_in,common/pqm4)
$(OBJ)/plain/%.o: $(ROOT)% $(HEADERS) $(OBJ)/flags
	$(call compile,$(HASH_FLAGS))
$(OBJ)/hashing/%.o: $(ROOT)% $(HEADERS) $(OBJ)/flags
	$(call compile,$(HASH_FLAGS) -DPROFILE_HASHING)
$(OBJ)/plain/common.a: $(COMMON_SOURCES:%=$(OBJ)/plain/%.o)
	$(call archive,$^)
$(OBJ)/hashing/common.a: $(COMMON_SOURCES:%=$(OBJ)/hashing/%.o)
	$(call archive,$^)

HOST_SOURCES := $(addprefix $(ROOT),$(COMMON_SOURCES) \
    $(patsubst %,common/hash/%.c,bytes sponge sha256 sha512 portable/keccak1600 \
        portable/keccak1600_bytes portable/sha256_blocks portable/sha512_blocks)) \
    $(GENERIC)/surf.c $(GENERIC)/host/hal.c
HOST_OBJECTS := $(HOST_SOURCES:$(ROOT)%=$(SHARED)obj/host/%.o)
OUR_HEADERS := $(addprefix -I$(ROOT),common/include common common/hal mupq/crypto_sign)
$(HOST_OBJECTS): $(SHARED)obj/host/%.o: $(ROOT)% $(HEADERS)
	$(call produce,$(HOST_CC) -O2 $(OUR_HEADERS) -c $< -o)
$(SHARED)obj/host/common.a: CROSS_AR = $(AR)
$(SHARED)obj/host/common.a: $(HOST_OBJECTS)
	$(call archive,$^)

# A config.mk sets CPPFLAGS, CFLAGS, LDFLAGS, LDLIBS or LDSCRIPT for elf/<name>_%.elf, and make hands
# them down to what that needs. So every product of a directory is made by way of such a name.
# Our headers come after the directory's own and the C library's.
PQM4_HEADERS := -I$(ROOT)common/pqm4 -idirafter $(ROOT)common/hal
HANDWRITTEN_CC = $(CROSS_CC) $(CORE_FLAGS) $(HASH_FLAGS) $(LTO_FLAGS) -std=gnu99 -fno-common \
    -ffunction-sections -fdata-sections -Wall -Wextra -Wshadow -DPQM4 -DMUPQ $(BOARD_FLAGS)
their_flags = $(PQM4_HEADERS) $($1_DEFINES) $(CPPFLAGS) $(CFLAGS) $(CFLAGS_EXTRA)
track_headers = -MMD -MP -MF $@.d -MT $@
NEWLIB := -Wl,--start-group -lm -lc -lnosys -lgcc -Wl,--end-group
link_with_newlib = $(call link,$1,$(filter %.a,$^) $(NEWLIB))
their_script = $(if $(findstring fullram,$(LDSCRIPT)),$(BOARD_OBJ)/fullram.ld,$(IMAGE_SCRIPT))
is_kem = $(or $(findstring crypto_kem/,$1),$(shell grep -l crypto_kem_ $1/api.h))
namespace_in = $(firstword \
    $(shell sed -n 's/.*\(PQCLEAN_[A-Za-z0-9_]*_\)CRYPTO_PUBLICKEYBYTES.*/\1/p' $1/api.h))

# $1: a name. $2: its folder. $3: plain or hashing.
define their_objects_rule
$1_$3 := $$($1_SOURCES:$2/%=obj/$1/$3/%.o)
$$($1_$3): obj/$1/$3/%.o: $2/% $$($1_INPUTS)
	$$(call produce,$$(HANDWRITTEN_CC) -I$2 $$(call their_flags,$1) $(PROGRAM_FLAGS_$3) \
	    $$(track_headers) -c $$< -o)
endef

# $1: a name. $2: its folder. $3: a program. $4: plain or hashing.
define their_image_rule
obj/$1/$3.o: $(call generic_main,$3) $$($1_INPUTS)
	$$(call $1_compile,$(PROGRAM_FLAGS_$3))

elf/$1_$3.elf: obj/$1/$3.o $$($1_$4) obj/$1/newlib.o $(HASH_OBJECTS) $(OBJ)/$4/common.a \
    $(filter-out $(MEMORY_OBJECT),$(if $(filter testvectors,$3),$(VECTOR_HAL),$(HAL_OBJECTS))) \
    $(IMAGE_SCRIPT) $(BOARD_OBJ)/fullram.ld
	$$(call link_with_newlib,-T $$(their_script))
endef

# $1: a name. $2: its folder.
define handwritten_rules
ifneq ($(COMPILER),gcc)
$$(error $2 needs newlib, and so GCC; install gcc-arm-none-eabi)
endif
-include $2/config.mk mk/$1.mk $(wildcard obj/$1/*.d obj/$1/*/*.d)
$1_SOURCES := $(sort $(wildcard $2/*.[csS]))
$1_FILES := $(foreach file,$(wildcard $2/*),$(if $(realpath $(file)),$(file)))
$1_DEFINES := -DMUPQ_NAMESPACE=$(or $(MUPQ_NAMESPACE),$(call namespace_in,$2)) \
    $(if $(call is_kem,$2),-DSCHEME_IS_KEM) \
    -DMUPQ_ITERATIONS=$(MUPQ_ITERATIONS) -DMESSAGE_BYTES=$(MESSAGE_BYTES)
$1_INPUTS := $$($1_FILES) $$(HEADERS) $(OBJ)/flags obj/$1/settings
$1_compile = $$(call produce,$$(HANDWRITTEN_CC) -fno-lto $(OUR_HEADERS) -I$2 \
    $$(call their_flags,$1) $$1 $$(track_headers) -c $$< -o)

obj/$1/settings: FORCE
	$$(call remember,$$(HANDWRITTEN_CC) $$(call their_flags,$1) $$($1_FILES) $$(HASH_OBJECTS) \
	    $$(HAL_OBJECTS) $$(LDFLAGS) $$(LDLIBS) $$(LDSCRIPT))

obj/$1/newlib.o obj/$1/entries.o: obj/$1/%.o: $(GENERIC)/%.c $$($1_INPUTS)
	$$(call $1_compile)

# Only a directory that times hashes of its own is compiled a second time.
$$(eval $$(call their_objects_rule,$1,$2,plain))
ifeq ($(shell grep -Rls PROFILE_HASHING $2/),)
$1_hashing := $$($1_plain)
else
$$(eval $$(call their_objects_rule,$1,$2,hashing))
endif
$$(foreach program,$(PQM4_PROGRAMS),$$(eval \
    $$(call their_image_rule,$1,$2,$$(program),$$(or $$(filter hashing,$$(program)),plain))))

elf/$1_footprint-%.elf: $(ROOT)ldscripts/footprint.ld obj/$1/entries.o $$($1_plain) \
    $(HASH_OBJECTS) $(OBJ)/plain/common.a
	$$(call link_with_newlib,-T $$< -Xlinker --entry=entry_$$* -Xlinker --unresolved-symbols=ignore-all)

.PHONY: elf/$1_objects.elf elf/$1_host.elf
elf/$1_objects.elf: $$($1_plain) obj/$1/entries.o
obj/lib$1.a: elf/$1_objects.elf
	$$(call archive,$$($1_plain))

elf/$1_host.elf: $(SHARED)obj/host/common.a
	$(Q)mkdir -p bin-host && $(HOST_CC) -O2 -std=gnu99 -DMUPQ -I$2 $$(call their_flags,$1) \
	    -idirafter $(ROOT)mupq/crypto_sign $(GENERIC)/testvectors.c $$($1_SOURCES) $$< -lm \
	    -o bin-host/$1_testvectors
bin-host/$1_testvectors: elf/$1_host.elf ;
endef
