/* PQClean's portability macros, for compilers like GCC. */
#ifndef PQM4_COMPAT_H
#define PQM4_COMPAT_H

#include "../include/hbs/compiler.h"

#define PQCLEAN_VLA(type, name, size) type name[size]

/* Hides a value from the optimiser, which might otherwise turn a mask into a branch. */
#define PQCLEAN_PREVENT_BRANCH_HACK(value) HBS_OPAQUE(value);

#endif
