/* <assert.h> for a compiler that has no C library. It has no guard: NDEBUG is heeded each time. */
#include "../../../include/hbs/compiler.h"

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*) */
HBS_NORETURN void __assert_func(const char *file, int line, const char *function,
                                const char *condition);
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */

#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) \
    ((condition) ? (void)0 : __assert_func(__FILE__, __LINE__, __func__, #condition))
#endif

#ifndef static_assert
#define static_assert _Static_assert
#endif
