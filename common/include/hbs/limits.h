/* The buffer maxima: the library's only compile-time settings.
 *
 * The defaults admit every parameter set. An image defines the ones that its sets need, the same
 * for every file, and its contexts and stack shrink to match. A set that does not fit them is
 * refused with HBS_BAD_ARGUMENT. */
#ifndef HBS_LIMITS_H
#define HBS_LIMITS_H

/* Bytes of a tree node: the standards' n. */
#ifndef HBS_MAX_N
#define HBS_MAX_N 64
#endif

/* Height of one tree. */
#ifndef HBS_MAX_HEIGHT
#define HBS_MAX_HEIGHT 25
#endif

/* Chains of one one-time key, which XMSS's L-tree takes room for. */
#ifndef HBS_MAX_CHAINS
#define HBS_MAX_CHAINS 522
#endif

/* The widest digit that straddles bytes, of 3, 5, 6 or 7 bits. With 0, there is no code for them.
 */
#ifndef HBS_MAX_ODD_W
#define HBS_MAX_ODD_W 7
#endif

/* Bytes of SLH-DSA's message digest: FIPS 205's m. */
#ifndef HBS_MAX_DIGEST_BYTES
#define HBS_MAX_DIGEST_BYTES 128
#endif

/* Height of a tier of a stateful signer's traversal. */
#ifndef HBS_MAX_TIER_HEIGHT
#define HBS_MAX_TIER_HEIGHT 10
#endif

/* Bytes that key generation draws: 1088 for SPHINCS-256, and at most three nodes for the rest. */
#ifndef HBS_MAX_SEED_BYTES
#define HBS_MAX_SEED_BYTES 1088
#endif

/* Bytes of a hash's state: 56 for Gimli, 104 for SHA-256 and Keccak-p[800], 208 for the rest. */
#ifndef HBS_MAX_HASH_BYTES
#define HBS_MAX_HASH_BYTES 208
#endif

/* Bytes for the hash states in which XMSS and SLH-DSA cache a prefix. LMS needs none. */
#ifndef HBS_MAX_PREFIX_BYTES
#define HBS_MAX_PREFIX_BYTES (2 * HBS_MAX_HASH_BYTES)
#endif

/* Bytes that a fused kernel may compute ahead for one tree and one one-time key. */
#ifndef HBS_MAX_PREPARED_BYTES
#define HBS_MAX_PREPARED_BYTES 416
#endif

/* Optional, for the smallest verifier. If the image's only set is LMS with one tree, and HBS_MAX_N
 * and HBS_MAX_HEIGHT are exactly its own, then this is its W, and the compiler folds all three.
 * A set of any other shape is refused. */
#ifndef HBS_ONLY_W
#define HBS_ONLY_W 0
#endif

/* 1 in an export that has hbs_verify_hardened, which needs each root compared twice. */
#ifndef HBS_HARDENED
#define HBS_HARDENED 0
#endif

/* 1 for a verifier whose LMS keys and signatures lack HSS's count of levels. */
#ifndef HBS_BARE_LMS
#define HBS_BARE_LMS 0
#endif

/* 1 where the sets and these maxima are generated together, as in an export. A set filled in by
 * hand is then refused, and the code that would check it is left out. The Makefile's firmware has
 * one set, made from api.h, and names it in HBS_ONLY_SET instead. */
#ifdef HBS_ONLY_SET
#define HBS_NAMED_SETS_ONLY 1
#elif !defined(HBS_NAMED_SETS_ONLY)
#define HBS_NAMED_SETS_ONLY 0
#endif

#endif
