/* All that the C here asks of a compiler beyond C99. No other file spells out an attribute, a
 * builtin, a pragma or a barrier to the optimiser. It includes nothing, so any header may use it.
 */
#ifndef HBS_COMPILER_H
#define HBS_COMPILER_H

/* Whether the compiler takes GCC's extensions. */
#if defined(__GNUC__) || defined(__clang__)
#define HBS_GNU_C 1
#else
#define HBS_GNU_C 0
#endif

/* Whether the target has only Thumb-1, as the Cortex-M0+ has: no unaligned access, no division and
 * no long multiplication. */
#if defined(__thumb__) && !defined(__thumb2__)
#define HBS_THUMB_1 1
#else
#define HBS_THUMB_1 0
#endif

/* What the library uses, each with a fallback in plain C99. */
#if HBS_GNU_C

/* Goes before a function or a callback that returns a status: ignoring that draws a warning. */
#define HBS_MUST_USE __attribute__((warn_unused_result))

/* Gives a function its own frame. That saves stack, and wiping the stack depends on it, so
 * core/wipe.c refuses the fallback. */
#define HBS_NOINLINE __attribute__((noinline))

#define HBS_ALWAYS_INLINE __attribute__((always_inline))

/* Goes before a loop of at most so many turns. */
#define HBS_UNROLL(turns) HBS_PRAGMA(GCC unroll turns)
#define HBS_PRAGMA(words) _Pragma(#words)

/* Hides an integer variable's value from the optimiser, which can then neither turn a mask into a
 * branch nor rewrite the arithmetic around it. */
#define HBS_OPAQUE(variable) __asm__("" : "+r"(variable))

/* Follows the zeroing of memory that nothing reads again, so that the compiler cannot drop it. */
#define HBS_KEEP_ZEROS(memory, length) __asm__ volatile("" : : "r"(memory) : "memory")

/* The bits of a uint32_t up to its highest 1. The word must not be 0. */
#define HBS_BIT_LENGTH(word) (32 - (uint32_t)__builtin_clz(word))

#else

#define HBS_MUST_USE
#define HBS_NOINLINE
#define HBS_ALWAYS_INLINE
#define HBS_UNROLL(turns)

#define HBS_OPAQUE(variable)          \
    do {                              \
        volatile int hbs_unknown = 0; \
        (variable) ^= hbs_unknown;    \
    } while (0)

#define HBS_KEEP_ZEROS(memory, length)                           \
    for (size_t hbs_byte = 0; hbs_byte < (length); hbs_byte++) { \
        ((volatile char *)(memory))[hbs_byte] = 0;               \
    }

#define HBS_BIT_LENGTH(word) hbs_bit_length(word)
static inline unsigned hbs_bit_length(unsigned long word)
{
    unsigned bits = 0;
    for (; word != 0; word >>= 1) {
        bits++;
    }
    return bits;
}

#endif

/* Says that some bytes, or the outcome of a test, are public though they derive from a secret. Only
 * the image of `hbsm4 leaks` has code for it: one instruction, which the simulator knows by its
 * label. The barrier makes the compiler load the bytes again, and not use a copy in a register. */
#ifdef HBS_CHECK_LEAKS

#define HBS_DECLASSIFY(data, length)                                                   \
    __extension__({                                                                    \
        __asm__ volatile("hbs_declassify_%=: cmp %0, %1"                               \
                         :                                                             \
                         : "l"((const volatile void *)(data)), "l"((unsigned)(length)) \
                         : "cc", "memory");                                            \
    })

#define HBS_DECLASSIFIED(test)           \
    __extension__({                      \
        _Bool hbs_outcome = (test);      \
        HBS_DECLASSIFY(&hbs_outcome, 1); \
        hbs_outcome;                     \
    })

#else

#define HBS_DECLASSIFY(data, length) ((void)0)
#define HBS_DECLASSIFIED(test) (test)

#endif

/* Ignores a status on purpose, at no cost. GCC warns in spite of a plain cast to void. */
#define HBS_IGNORE(status) ((void)!(status))

/* What C99 has no way to say. The library tests HBS_GNU_C before it uses one of these. The firmware
 * needs them, and hal/hal.h refuses a compiler that has none. */
#if HBS_GNU_C

#define HBS_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define HBS_CONSTRUCTOR __attribute__((constructor))
#define HBS_MAY_ALIAS __attribute__((may_alias))
#define HBS_NAKED __attribute__((naked))
#define HBS_NORETURN __attribute__((noreturn))
#define HBS_PACKED __attribute__((packed))
#define HBS_SECTION(name) __attribute__((section(name)))
#define HBS_TARGET(features) __attribute__((target(features)))
#define HBS_UNUSED __attribute__((unused))
#define HBS_USED __attribute__((used))
#define HBS_VECTOR(bytes) __attribute__((vector_size(bytes)))

/* The functions between these two may use a processor's extensions. HBS_PICK makes a vector of four
 * words from those of two others, which are numbered 0 to 7. */
#ifdef __clang__
#define HBS_BEGIN_TARGET(features) \
    HBS_PRAGMA(clang attribute push(HBS_TARGET(features), apply_to = function))
#define HBS_END_TARGET HBS_PRAGMA(clang attribute pop)
#define HBS_PICK(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define HBS_BEGIN_TARGET(features) HBS_PRAGMA(GCC push_options) HBS_PRAGMA(GCC target features)
#define HBS_END_TARGET HBS_PRAGMA(GCC pop_options)
#define HBS_PICK(a, b, ...) __builtin_shuffle(a, b, (__typeof__(a)){__VA_ARGS__})
#endif

/* Marks a definition that gives way to another file's. */
#define HBS_REPLACEABLE __attribute__((weak))

/* Marks a symbol whose address is NULL if no file defines it, which only ELF allows. */
#ifdef __ELF__
#define HBS_WEAK __attribute__((weak))
#endif

#define HBS_BYTE_SWAP(word) __builtin_bswap32(word)

/* Stores a * b, and is true if that did not fit. */
#define HBS_PRODUCT_OVERFLOWS(a, b, product) __builtin_mul_overflow(a, b, product)

/* These need no header, and are expanded in place even in freestanding code. */
#define HBS_MEMCMP(a, b, length) __builtin_memcmp(a, b, length)
#define HBS_MEMCPY(out, in, length) __builtin_memcpy(out, in, length)

#endif

#endif
