# Hand-written directories, which follow pqm4's contract: docs/reference/pqm4.md. See firmware.mk.

HOST_CC ?= cc
directory_PROGRAMS := $(PQM4_PROGRAMS) heap leaks

# GCC has newlib. Clang has no C library, and gets the little one in common/pqm4/libc.
ifeq ($(COMPILER),gcc)
LIBC_FLAGS :=
ALLOCATORS := $(patsubst %,_%_r,malloc calloc realloc memalign free)
MAIN_FLAGS_heap := -DHEAP_IS_NEWLIBS
LIBC_SOURCES :=
directory_LIBRARIES := -Wl,--start-group -lm -lc -lnosys -lgcc -Wl,--end-group
else
LIBC_FLAGS := -I$(ROOT)common/pqm4/libc/include -fbuiltin -UNDEBUG
LIBC_SOURCES := $(MEMORY_SOURCE) $(filter-out %/system.c,$(call sources_in,common/pqm4/libc))
ALLOCATORS := malloc calloc realloc free
MAIN_FLAGS_heap :=
directory_LIBRARIES :=
endif

# The heap's image counts the calls of these, and has the scheme's objects of the speed image.
PARTS_heap := rounds
LINK_FLAGS_heap := $(patsubst %,-Xlinker -wrap -Xlinker %,$(ALLOCATORS) _sbrk meter_begin meter_stop)

include $(ROOT)mk/common.mk
include $(ROOT)mk/baselines.mk

# pqm4's common functions are archives, so that a directory's own copy of one wins. Those with files
# of the user's are shared with no other build. Our SHA-3 runs on a Keccak that the user gives.
COMMON_SOURCES := $(call sources_in,common/pqm4)
COMMON := $(if $(GIVEN_FOLDERS),obj/common,$(OBJ)/$(CORE)-$(COMPILER)-$(OPT)$(NO_FPU:1=-soft))
ON_GIVEN_KECCAK := $(if $(filter keccakf1600,$(GIVEN_STEMS)),\
    -Dhbs_kernel_keccak1600_permute=KeccakF1600_StatePermute \
    -Dhbs_keccak1600_xor=KeccakF1600_StateXORBytes \
    -Dhbs_keccak1600_extract=KeccakF1600_StateExtractBytes)
given = $(if $(GIVEN_SOURCES),:compile $(CROSS_CC) $(CORE_FLAGS) $(PQM4_FLAGS) $1 $(GIVEN_HEADERS) \
    $(PQM4_HEADERS) $(CFLAGS_EXTRA) $(LIBC_FLAGS) :sources $(GIVEN_SOURCES))
$(COMMON)/plain.a $(COMMON)/hashing.a: $(COMMON)/%.a: FORCE | $(COMPILER_SETUP)
	$(call build,$@,$(call given,$(PROGRAM_FLAGS_$*)) \
	    $(call firmware,$(HASH_FLAGS) $(PROGRAM_FLAGS_$*) $(ON_GIVEN_KECCAK),\
	        $(filter-out $(GIVEN_STEMS:%=common/pqm4/%.c),$(COMMON_SOURCES))) \
	    $(call firmware,$(LIBRARY_FLAGS) -I$(ROOT)common/pqm4/libc/include,$(LIBC_SOURCES)) $(archive))

HOST_SOURCES := $(COMMON_SOURCES) $(MAINS)/surf.c $(MAINS)/host/hal.c \
    $(patsubst %,common/hash/%.c,bytes sponge sha256 sha512 portable/keccak1600 \
        portable/keccak1600_bytes portable/sha256_blocks portable/sha512_blocks)
OUR_HEADERS := $(addprefix -I$(ROOT),common/include common common/hal $(MAINS))
HOST_ARCHIVE := $(if $(GIVEN_FOLDERS),$(COMMON),$(OBJ))/host.a
HOST_AES := $(OBJ)/aes-host.a
ifeq ($(COMPILER),gcc) # zig's archiver takes the host's objects too
$(HOST_ARCHIVE) $(HOST_AES): CROSS_AR = $(AR)
endif
$(HOST_ARCHIVE): FORCE
	$(call build,$@,:compile $(HOST_CC) -O2 $(OUR_HEADERS) :sources $(HOST_SOURCES:%=$(ROOT)%) \
	    $(host_given) $(archive))

# AES is built only for a directory that names it, or that may include a file from elsewhere.
MAY_USE_AES := aes(128|192|256)|aes(-publicinputs)?[.]h|include *"[.][.]/|[ =]-I
may_use_aes = $(shell grep -RlsE '$(MAY_USE_AES)' $2/ mk/$1.mk $(GIVEN_SOURCES))
AES_API := $(addprefix common/pqm4/aes/,aes.c aes-publicinputs.c)
AES_KERNELS := $(call with_kernels,$(HASH_FLAGS),\
    $(filter-out $(AES_API),$(call sources_in,common/pqm4/aes)))
$(COMMON)/aes-plain.a $(COMMON)/aes-hashing.a: $(COMMON)/aes-%.a: FORCE | $(COMPILER_SETUP)
	$(call build,$@,$(call firmware,$(HASH_FLAGS) $(PROGRAM_FLAGS_$*) $(LIBC_FLAGS),\
	    $(filter-out $(GIVEN_STEMS:%=common/pqm4/aes/%.c),$(AES_API))) $(archive))
$(HOST_AES): FORCE
	$(call build,$@,:compile $(HOST_CC) -O2 $(OUR_HEADERS) :sources $(ROOT)common/hash/bytes.c \
	    $(wildcard $(addprefix $(ROOT)common/pqm4/aes/,*.c portable/*.c)) $(archive))

is_kem = $(or $(findstring crypto_kem/,$1),$(findstring crypto_kem_,$(api_of)))
namespace_in = $(patsubst %CRYPTO_PUBLICKEYBYTES,%,\
    $(firstword $(filter PQCLEAN_%_CRYPTO_PUBLICKEYBYTES,$(api_of))))

# See common/pqm4/hbs_nist.h.
NIST_RANDOMBYTES := randombytes *[(][^)]*(long long|uint64_t) *[a-z_]* *[)] *;
against_nist = $(if $(shell grep -lsE '$(NIST_RANDOMBYTES)' $1/*.[ch]),-DHBS_NIST_RANDOMBYTES)

# The headers that keep our names and the scheme's apart.
APART := $(OBJ)/apart
DIRECTORY_MAINS := $(directory_PROGRAMS) test_directory convention rounds entries inputs meter surf
$(APART): FORCE
	$(Q)$(PYTHON) -I -S $(ROOT)mk/apart.py $@ $(DIRECTORY_MAINS:%=$(ROOT)$(MAINS)/%.c)
IN_MAIN := -include $(APART)/main.h -DMESSAGE_BYTES=$(MESSAGE_BYTES)
IN_SCHEME := -include $(APART)/scheme.h

define directory_settings
-include $2/config.mk mk/$1.mk
$1_FOLDER := $2
$1_BASELINE := $(call baseline_stems,$2)
$1_AES := $(if $(may_use_aes),1)
$1_DEFINES := -DMUPQ_NAMESPACE=$(or $(MUPQ_NAMESPACE),$(call namespace_in,$2)) $(call against_nist,$2)
$1_KIND := -DSCHEME_IS_HANDWRITTEN $(if $(call is_kem,$2),-DSCHEME_IS_KEM)

$(patsubst %,elf/$1_%.elf,$(filter-out hashing,$(directory_PROGRAMS)) $(OPERATIONS:%=footprint-%)): \
    $(COMMON)/plain.a $$(if $$($1_AES),$(COMMON)/aes-plain.a)
elf/$1_hashing.elf: $(COMMON)/hashing.a $$(if $$($1_AES),$(COMMON)/aes-hashing.a)
$(patsubst %,elf/$1_%.elf,$(directory_PROGRAMS) $(OPERATIONS:%=footprint-%) archive host): | $(APART)

bin-host/$1_testvectors: elf/$1_host.elf ;
elf/$1_host.elf: $(HOST_ARCHIVE) $$(if $$($1_AES),$(HOST_AES))
	$$(call build,bin-host/$1_testvectors,\
	    :compile $(call on_host,$1,$(OUR_HEADERS) $$($1_KIND) $(IN_MAIN)) \
	    :sources $(ROOT)$(MAINS)/testvectors.c :compile $(call on_host,$1,$(IN_SCHEME)) :folder $2 \
	    $$(call baseline_on_host,$1) :link $$(HOST_CC) :objects $$^ -lm -o :product)
endef

PQM4_HEADERS := -I$(ROOT)common/pqm4 -idirafter $(ROOT)common/hal
PQM4_FLAGS := -g1 $(HASH_FLAGS) -std=gnu99 -fno-common -ffunction-sections -fdata-sections \
    -Wall -Wextra -Wshadow -DPQM4 -DMUPQ $(BOARD_FLAGS)
# On the host, the headers must be those of our hashes.
HOST_HEADERS := -I$(ROOT)common/pqm4 $(HOST_GIVEN_HEADERS)
host_given = $(if $(HOST_GIVEN_SOURCES),:compile $(HOST_CC) -O2 -std=gnu99 $(HOST_HEADERS) \
    $(PQM4_HEADERS) :sources $(HOST_GIVEN_SOURCES))

# $1: a name. $2: the shared headers, which come after the directory's own.
their_flags = -I$($1_FOLDER) $2 $(PQM4_HEADERS) $($1_DEFINES) \
    -DMUPQ_ITERATIONS=$(MUPQ_ITERATIONS) $(CPPFLAGS) $(CFLAGS) $(CFLAGS_EXTRA)
on_host = $$(HOST_CC) -O2 -std=gnu99 -DMUPQ $2 $$(call their_flags,$1,$(HOST_HEADERS))
on_target = $(CROSS_CC) $(CORE_FLAGS) $(LTO_FLAGS) $(PQM4_FLAGS) \
    $2 $(call their_flags,$1,$(GIVEN_HEADERS)) $(LIBC_FLAGS)

# Nothing of the scheme is inlined into a main, where its frame would not be counted.
with_api = :compile $(call on_target,$1,$(OUR_HEADERS) $($1_KIND) $2) -fno-lto -fno-inline \
    -Werror=implicit-function-declaration $4 :sources $(addprefix $(ROOT),$3)
directory_mains = $(call with_api,$1,$(IN_MAIN) $(PROGRAM_FLAGS_$2) $(MAIN_FLAGS_$2),\
    $(3:%=$(MAINS)/%.c),$(LAST_FLAGS_$2))

shared_kernels = $(HASHES) $(if $($1_AES),$(AES_KERNELS))
# Most of a scheme's objects are the same in the hashing image, and on a board with more room.
SELDOM_READ := PROFILE_HASHING|HBS_CHECK_LEAKS|BOARD_|STM32
directory_archive = :compile $(call on_target,$1,$(IN_SCHEME) $(PROGRAM_FLAGS_$2)) \
    :folder $($1_FOLDER) :seldom '$(SELDOM_READ)' $(baseline_on_target)
directory_code = $(directory_archive) $(call with_api,$1,,common/pqm4/libc/system.c) $(shared_kernels)

directory_footprint = $(call with_api,$1,$(IN_MAIN),$(MAINS)/entries.c) \
    $(directory_archive) $(shared_kernels)
directory_entry = entry_$1

directory_hal = $(filter-out $(MEMORY_SOURCE),$(hal_of))
directory_script = $(SCRIPTS)/$(if $(findstring fullram,$(LDSCRIPT)),fullram,image).ld
directory_SCRIPTS := $(SCRIPTS)/image.ld $(SCRIPTS)/fullram.ld
$(SCRIPTS)/fullram.ld: FORCE
	$(call linker_script,$(FULL_RAM_KIB:%=s/\($(RAM_LINE)\).*/\1 %K/))
