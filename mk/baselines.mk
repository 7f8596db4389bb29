# RSA, Diffie-Hellman and ECDH. Each is built as a hand-written directory, but has only an api.h,
# whose HBS_BASELINE names its sources here.

OF_MONTGOMERY := long long_kernels select
BASELINE_rsa := rsa_sign rsa_verify rsa_divide rsa_keys $(OF_MONTGOMERY)
BASELINE_ffdhe := ffdhe ffdhe_prime agreement $(OF_MONTGOMERY)
BASELINE_ecdh := ecdh agreement base constants decode field invert montgomery number point secret select

# $1: a folder. It is empty for any directory but a baseline's.
baseline_stems = $(BASELINE_$(patsubst HBS_BASELINE=%,%,$(filter HBS_BASELINE=%,$(call paired,$(api_of)))))

# $1: a scheme's name.
baseline_sources = $(if $($1_BASELINE),$(filter $(foreach stem,$($1_BASELINE),%/$(stem).c %/$(stem).S),\
    $(call sources_in,common/baselines) $(call sources_in,common/ecdsa)))
baseline_on_target = $(call with_kernels,\
    $(LIBRARY_FLAGS) $(LTO_FLAGS) -I$($1_FOLDER) $(PROGRAM_FLAGS_$2),$(baseline_sources))
baseline_on_host = $(if $($1_BASELINE),:compile $(HOST_CC) -O2 -std=c99 $(OUR_HEADERS) -I$($1_FOLDER) \
    :sources $(addprefix $(ROOT),$(foreach PORTABLE,1,$(baseline_sources))))
