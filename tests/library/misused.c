/* Fills in sets and signers by hand, with one member wrong at a time, for the sanitizers to watch.
 * Whatever is refused must be refused by every call. Whatever is taken must sign and verify, in
 * buffers of exactly its sizes, and is printed for test_misuse.py to judge. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/family.h"
#include "hash/fused.h"
#include "hbs/sets.h"

#define CHECK(condition)                               \
    if (!(condition)) {                                \
        printf("line %d: %s\n", __LINE__, #condition); \
        exit(1);                                       \
    }
#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct {
    const char *name;
    const void *address;
} symbol;

/* The tables `signers`, `families`, `suites`, `hashes`, `kernels` and `signings`. */
#include "symbols.h"

static const uint8_t message[] = "a message";

/* Any bytes do for the siblings of the first leaf, so that no tree has to be built. */
static bool find_any(hbs_node_cache *cache, const hbs_node_name *name, uint8_t *node);
static struct {
    hbs_node_cache cache;
    const hbs_set *set;
} sparse = {{find_any}, NULL};

static bool find_any(hbs_node_cache *cache, const hbs_node_name *name, uint8_t *node)
{
    (void)cache;
    memset(node, (int)name->index, sparse.set->n);
    return sparse.set->fors_trees == 0 && (name->index != 0 || name->tree != 0);
}

static hbs_status fill(hbs_random *random, uint8_t *out, size_t length)
{
    (void)random;
    memset(out, 7, length);
    return HBS_OK;
}

static hbs_random generator = {fill};

static hbs_status verify(const hbs_set *set, const uint8_t *key, size_t key_bytes,
                         const uint8_t *signature, size_t signature_bytes)
{
    return hbs_verify(&set, 1, key, key_bytes, message, sizeof message, signature, signature_bytes);
}

/* No buffer may be touched, so there is none. */
static void check_index_is_refused(const hbs_signer *signer, uint8_t *secret_key)
{
    hbs_source source = {message, sizeof message, NULL, NULL};
    CHECK(hbs_sign(signer, secret_key, NULL, &source, NULL) == HBS_BAD_ARGUMENT);
    CHECK(hbs_key_range(signer, secret_key, NULL, NULL) == HBS_BAD_ARGUMENT);
    CHECK(hbs_key_narrow(signer, secret_key, 1, 2) == HBS_BAD_ARGUMENT);
}

static void check_all_is_refused(const hbs_signer *signer)
{
    const hbs_node_name name = {.height = 1};
    check_index_is_refused(signer, NULL);
    CHECK(hbs_keygen(signer, NULL, NULL) == HBS_BAD_ARGUMENT);
    CHECK(hbs_keygen_from_seed(signer, NULL, NULL, NULL) == HBS_BAD_ARGUMENT);
    CHECK(hbs_key_public(signer, NULL, NULL) == HBS_BAD_ARGUMENT);
    CHECK(hbs_key_seed(signer, NULL, NULL) == HBS_BAD_ARGUMENT);
    CHECK(hbs_node_from_seed(signer, NULL, &name, NULL) == HBS_BAD_ARGUMENT);
    CHECK(hbs_node_from_children(signer, NULL, &name, NULL, NULL, NULL) == HBS_BAD_ARGUMENT);
    CHECK(hbs_key_core_bytes(signer) == 0);
}

static void check_round_trip(const hbs_signer *signer)
{
    hbs_sizes sizes = hbs_sizes_of(signer);
    uint8_t *key = malloc(sizes.public_key), *secret_key = malloc(sizes.secret_key);
    uint8_t *signature = malloc(sizes.signature);
    hbs_source source = {message, sizeof message, NULL, NULL};
    sparse.set = signer->set;
    CHECK(hbs_keygen(signer, key, secret_key) == HBS_OK);
    CHECK(hbs_sign(signer, secret_key, NULL, &source, signature) == HBS_OK);
    CHECK(verify(signer->set, key, sizes.public_key, signature, sizes.signature) == HBS_OK);
    free(key);
    free(secret_key);
    free(signature);
}

static bool is_taken(const hbs_signer *signer)
{
    if (hbs_sizes_of(signer).signature == 0) {
        check_all_is_refused(signer);
        return false;
    }
    /* BDS computes every leaf, whatever the cache offers. */
    if (signer->signing != &hbs_xmss_chacha12_signing || signer->set->height[0] == 6) {
        check_round_trip(signer);
    }
    return true;
}

static hbs_signer signer;
static hbs_set set;
static const hbs_set *original;

/* Tries the set as it is now, and puts it back. The verifier does not know the signer, so it may
 * take a set of another kind. */
static void try(const char *member, const char *value)
{
    if (memcmp(&set, original, sizeof set) != 0) {
        if (is_taken(&signer)) {
            printf("%s %s\n", member, value);
        } else if (verify(&set, NULL, 0, NULL, 0) != HBS_BAD_ARGUMENT) {
            printf("verifier-only-%s %s\n", member, value);
        }
    }
    memcpy(&set, original, sizeof set);
}

static void try_number(const char *member, uint32_t number)
{
    char text[sizeof "4294967295"];
    snprintf(text, sizeof text, "%lu", (unsigned long)number);
    try(member, text);
}

#define TRY_EACH_BYTE(member)                               \
    for (uint32_t value = 0; value <= UINT8_MAX; value++) { \
        set.member = (uint8_t)value;                        \
        try_number(#member, value);                         \
    }

#define TRY_EACH_SYMBOL(member, table)          \
    for (size_t i = 0; i < COUNT(table); i++) { \
        set.member = table[i].address;          \
        try(#member, table[i].name);            \
    }

static void try_code(uint32_t code)
{
    set.type = code;
    try_number("type", code);
    set.ots_type = code;
    try_number("ots_type", code);
}

static void sweep_set(void)
{
    TRY_EACH_SYMBOL(family, families)
    TRY_EACH_SYMBOL(suite, suites)
    TRY_EACH_SYMBOL(hash, hashes)
    TRY_EACH_SYMBOL(fused, kernels)
    TRY_EACH_BYTE(n)
    TRY_EACH_BYTE(levels)
    TRY_EACH_BYTE(fors_height)
    TRY_EACH_BYTE(fors_trees)
    TRY_EACH_BYTE(height[0])
    TRY_EACH_BYTE(w[0])
    TRY_EACH_BYTE(height[1])
    TRY_EACH_BYTE(w[1])
    TRY_EACH_BYTE(height[7])
    TRY_EACH_BYTE(w[7])
    for (uint32_t code = 0; code < 100; code++) {
        try_code(code);
    }
    try_code(0xDDDDDDDC);
    try_code(0xE0000001);
    try_code(UINT32_MAX);
}

static void sweep_signer(void)
{
    hbs_signer other = signer;
    for (size_t i = 0; i < COUNT(signings); i++) {
        other.signing = signings[i].address;
        if (other.signing != signer.signing && is_taken(&other)) {
            printf("signing %s\n", signings[i].name);
        }
    }
    hbs_random no_fill = {NULL};
    hbs_node_cache no_find = {NULL};
    hbs_signer broken[] = {signer, signer, signer, {0}};
    broken[0].set = NULL;
    broken[1].random = &no_fill;
    broken[2].cache = &no_find;
    for (size_t i = 0; i < COUNT(broken); i++) {
        CHECK(!is_taken(&broken[i]));
    }
    CHECK(!is_taken(NULL));
    hbs_source source = {message, sizeof message, NULL, NULL};
    hbs_sink no_write = {NULL};
    CHECK(hbs_sign_stream(&signer, NULL, NULL, &source, &no_write) == HBS_BAD_ARGUMENT);
}

static hbs_status load(hbs_store *store, uint64_t *first_unused)
{
    (void)store;
    *first_unused = 0;
    return HBS_OK;
}

static hbs_status commit(hbs_store *store, uint64_t first_unused)
{
    (void)store, (void)first_unused;
    return HBS_OK;
}

static void check_stores(void)
{
    static uint8_t key[HBS_LMS_SHA256_H5_W1_PUBLIC_KEY_BYTES], again[sizeof key];
    static uint8_t secret_key[HBS_LMS_SHA256_H5_W1_SECRET_KEY_BYTES];
    hbs_store halves[] = {{0}, {.load = load}, {.commit = commit}};
    hbs_signer lms = {HBS_SIGNER(hbs_set_lms_sha256_h5_w1), .random = &generator};
    CHECK(hbs_keygen(&lms, key, secret_key) == HBS_OK);
    CHECK(hbs_key_public(&lms, secret_key, again) == HBS_OK && memcmp(key, again, sizeof key) == 0);
    check_index_is_refused(&lms, secret_key);
    for (size_t i = 0; i < COUNT(halves); i++) {
        lms.store = &halves[i];
        check_index_is_refused(&lms, secret_key);
    }
}

static void check_verifiers(void)
{
    hbs_source source = {message, sizeof message, NULL, NULL};
    hbs_verifier verifier = {0};
    hbs_verify_update(&verifier, message, sizeof message);
    CHECK(hbs_verify_finish(&verifier, &source) == HBS_BAD_ARGUMENT);
    CHECK(hbs_verify_begin(&verifier, NULL, NULL, 0, NULL, &source) == HBS_BAD_ARGUMENT);
    hbs_verify_update(&verifier, message, sizeof message);
    CHECK(hbs_verify_finish(&verifier, &source) == HBS_BAD_ARGUMENT);
    CHECK(verify(&(hbs_set){0}, NULL, 0, NULL, 0) == HBS_BAD_ARGUMENT);
}

static void check_hashes(void)
{
    hbs_hash broken[] = {hbs_sha256, hbs_sha256, hbs_sha256, hbs_sha256, hbs_sha256};
    broken[0].init = NULL;
    broken[1].absorb = NULL;
    broken[2].finish = NULL;
    broken[3].state_bytes = 0;
    broken[4].state_bytes = HBS_MAX_HASH_BYTES + 1;
    for (size_t i = 0; i < COUNT(broken); i++) {
        hbs_set lms = hbs_set_lms_sha256_h5_w1;
        lms.hash = &broken[i];
        CHECK(verify(&lms, NULL, 0, NULL, 0) == HBS_BAD_ARGUMENT);
    }
}

/* The key is empty, so a set that is taken gives HBS_BAD_KEY. */
static void check_family_without_admits(void)
{
    hbs_family family = hbs_lms;
    hbs_set lms = hbs_set_lms_sha256_h5_w1;
    lms.family = &family;
    CHECK(verify(&lms, NULL, 0, NULL, 0) == HBS_BAD_KEY);
    family.admits = NULL;
    CHECK(verify(&lms, NULL, 0, NULL, 0) == HBS_BAD_ARGUMENT);
    check_all_is_refused(&(hbs_signer){.set = &lms, .signing = &hbs_lms_signing});
    lms.named = &lms;
    CHECK(verify(&lms, NULL, 0, NULL, 0) == HBS_BAD_KEY);
}

/* With the number of one of `signers`, sweeps it. With no argument, makes the other checks. */
int main(int argc, char **argv)
{
    if (argc == 1) {
        check_stores();
        check_verifiers();
        check_hashes();
        check_family_without_admits();
        return 0;
    }
    signer = signers[atoi(argv[1])];
    original = signer.set;
    memcpy(&set, original, sizeof set);
    signer.set = &set;
    signer.random = &generator;
    signer.store = &hbs_store_in_key;
    signer.cache = &sparse.cache;
    signer.unchecked = true;
    CHECK(is_taken(&signer));
    sweep_set();
    sweep_signer();
    return 0;
}
