# Which files of a folder are compiled: its own C, and each kernel from the first flavour that has
# a file of that stem.

FLAVOURS = $(if $(filter 1,$(PORTABLE)),,$(or $(FLAVOURS_$(OPT)),$(FLAVOURS_speed))) portable

stems = $(sort $(basename $(notdir $1)))
first_flavours = $(foreach stem,$(call stems,$1),\
    $(firstword $(filter %/$(stem).c %/$(stem).S,$1)))
kernels_at = $(filter-out $(wildcard $(UNUSABLE_KERNELS:%=$1/%)),\
    $(wildcard $(FLAVOURS:%=$1/%/*.[cS])))
sources_at = $(call plain_names,$(sort $(wildcard $1/*.c)) $(call first_flavours,$(kernels_at)))

# The same for a folder of ours, by their paths from the tree's root.
sources_in = $(patsubst $(ROOT)%,%,$(call sources_at,$(ROOT)$1))
