# Stops with one line that names a cause and its cure. hbsm4 has it printed, so as to pass it on.
refuse = $(if $(PRINT_REFUSALS),$(info REFUSAL=$(strip $1)))$(error $(strip $1))

# Make and the shell would run parts of some file names, so each name that they see is checked.

PLAIN_CHARACTERS := a b c d e f g h i j k l m n o p q r s t u v w x y z 0 1 2 3 4 5 6 7 8 9 \
    A B C D E F G H I J K L M N O P Q R S T U V W X Y Z _ . + - /
without = $(if $2,$(call without,$(subst $(firstword $2),,$1),$(wordlist 2,$(words $2),$2)),$1)
is_odd = $(strip $(call without,$1,$(PLAIN_CHARACTERS)))

PLAIN_CURE := use only letters, digits and _ . + -

# $1, if all of its names are plain.
plain_names = $(if $(call is_odd,$1),$(foreach name,$1,$(if $(call is_odd,$(name)),\
    $(call refuse,make cannot take the name $(name); $(PLAIN_CURE)))),$1)
