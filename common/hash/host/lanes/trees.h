/* The leaves and nodes of LMS, XMSS and SLH-DSA, with one subtree in each lane. The twins of these
 * functions are each family's suite.c and sign.c.
 *
 * The includer defines LANES_NAME, that of the hbs_lanes, and LANES_HEIGHT. */
#include "hash/host/lanes.h"
#include "hash/host/lanes/chains.h"

#define NODE_WORDS (HBS_MAX_N / 4)
#define L_TREE_HEIGHT 10 /* of 522 chains, with n = 64 and W = 1 */

/* What the compression functions and their callers keep on the stack below `subtrees`. */
#define SCRATCH_VECTORS 512

typedef vector node[NODE_WORDS];

typedef struct {
    message step, parent, leaf; /* of a chain's step; of two nodes; and of what is left */
    node secret, waiting[HBS_MAX_HEIGHT + 1];
    const hbs_lanes_tree *tree;
    size_t words; /* of a node */
} work;

static uint32_t last_step(const work *w)
{
    return (1U << w->tree->w) - 1;
}

/* RFC 8554, algorithm 1, section 5.3 and appendix A. */

enum {
    LMS_I_BYTES = 16,
    LMS_D_PBLC = 0x8080,
    LMS_D_LEAF = 0x8282,
    LMS_D_INTR = 0x8383
};

static void lms_start(const work *w, message *m, vector number, uint32_t domain)
{
    begin(m, in_lanes(w->tree->hash));
    add_bytes(m, w->tree->place->seed, LMS_I_BYTES);
    add_number(m, number, 4);
    add_number(m, all(domain), 2);
}

static void lms_chain_end(work *w, uint32_t chain, vector *value)
{
    HBS_MEMCPY(value, w->secret, w->words * sizeof *value);
    if (w->step.hash == &sha256 && w->words == HBS_SHA2_STATE_WORDS) {
        lms_sha256_steps(&w->step, value, chain, last_step(w) + 1);
        return;
    }
    for (uint32_t done = 0; done <= last_step(w); done++) {
        w->step.words[LMS_POSITION_WORD] = lms_position(chain, done);
        replace(&w->step, LMS_VALUE_AT, value, w->words);
        digest(&w->step, value, w->words);
    }
}

static void lms_leaf(work *w, vector q, vector *out)
{
    lms_start(w, &w->leaf, q, LMS_D_PBLC);
    lms_start(w, &w->step, q, 0);
    add_number(&w->step, all(0), 1);
    add(&w->step, w->secret, w->words);
    pad(&w->step);
    for (uint32_t chain = 0; chain < w->tree->chains; chain++) {
        lms_chain_end(w, chain, out);
        add(&w->leaf, out, w->words);
        cut(&w->leaf);
    }
    finish(&w->leaf, out, w->words);
    lms_start(w, &w->leaf, q + (1U << w->tree->height), LMS_D_LEAF);
    add(&w->leaf, out, w->words);
    finish(&w->leaf, out, w->words);
}

static void lms_parent(work *w, vector *right, const vector *left, uint32_t height, vector index)
{
    lms_start(w, &w->parent, index + (1U << (w->tree->height - height - 1)), LMS_D_INTR);
    add(&w->parent, left, w->words);
    add(&w->parent, right, w->words);
    finish(&w->parent, right, w->words);
}

/* RFC 8391, algorithms 2, 7 and 8; SP 800-208, section 7.2.1; and the variant "simple". Here `step`
 * is the PRF or the tweakable hash, after SEED and the tree's address. */

enum {
    XMSS_OTS,
    XMSS_L_TREE,
    XMSS_HASH_TREE
};

#define XMSS_SHORT_N 24 /* whose functions are numbered in 4 bytes */

static void xmss_start(const work *w, message *m, xmss_function function)
{
    begin(m, in_lanes(w->tree->hash));
    add_bytes(m, NULL, w->tree->n == XMSS_SHORT_N ? 0 : w->tree->n - 4);
    add_number(m, all(function), 4);
}

static void xmss_add_tree(const work *w, message *m)
{
    const hbs_place *place = w->tree->place;
    const vector words[] = {all(place->layer), all(place->tree_high), all(place->tree_low)};
    add_bytes(m, place->seed, w->tree->n);
    add(m, words, 3);
    cut(m);
}

static void xmss_open(work *w)
{
    if (w->tree->suite == HBS_LANES_XMSS) {
        xmss_start(w, &w->step, XMSS_PRF);
    } else {
        begin(&w->step, in_lanes(w->tree->hash));
    }
    xmss_add_tree(w, &w->step);
}

static void xmss_locate(message *m, uint32_t type, vector leaf, uint32_t row, vector position)
{
    const vector words[] = {all(type), leaf, all(row), position, all(0)};
    restart(m);
    add(m, words, 5);
}

/* Replaces right by F of it, or by H of left and it. */
static void xmss_hash(work *w, vector *right, const vector *left, uint32_t type, vector leaf,
                      uint32_t row, vector position)
{
    const vector *values[] = {NULL, left == NULL ? right : left, right};
    uint32_t count = left == NULL ? 1 : 2;
    xmss_locate(&w->step, type, leaf, row, position);
    if (w->tree->suite == HBS_LANES_XMSS_SIMPLE) {
        for (uint32_t part = 1; part <= count; part++) {
            add(&w->step, values[part], w->words);
        }
        finish(&w->step, right, w->words);
        return;
    }
    pad(&w->step);
    xmss_start(w, &w->parent, left == NULL ? XMSS_F : XMSS_H);
    for (uint32_t part = 0; part <= count; part++) {
        node piece;
        w->step.words[w->step.length / 4 - 1] = all(part);
        digest(&w->step, piece, w->words);
        for (size_t i = 0; part > 0 && i < w->words; i++) {
            piece[i] ^= values[part][i];
        }
        add(&w->parent, piece, w->words);
    }
    finish(&w->parent, right, w->words);
}

static void xmss_chain_end(work *w, vector leaf, uint32_t chain, vector *value)
{
    xmss_locate(&w->leaf, XMSS_OTS, leaf, chain, all(0));
    finish(&w->leaf, value, w->words);
    for (uint32_t step = 0; step < last_step(w); step++) {
        xmss_hash(w, value, NULL, XMSS_OTS, leaf, chain, all(step));
    }
}

static void xmss_open_secrets(work *w)
{
    xmss_start(w, &w->leaf, XMSS_PRF_KEYGEN);
    add(&w->leaf, w->secret, w->words);
    xmss_add_tree(w, &w->leaf);
}

static void xmss_leaf(work *w, vector leaf, vector *out)
{
    node waiting[L_TREE_HEIGHT];
    size_t count = 0;
    xmss_open_secrets(w);
    for (uint32_t chain = 0; chain < w->tree->chains; chain++) {
        xmss_chain_end(w, leaf, chain, out);
        for (uint32_t height = 0, index = chain; index != 0; height++, index >>= 1) {
            if ((index & 1) != 0) {
                xmss_hash(w, out, waiting[--count], XMSS_L_TREE, leaf, height, all(index >> 1));
            } else if (chain + 1 < w->tree->chains) {
                break;
            }
        }
        HBS_MEMCPY(waiting[count++], out, w->words * sizeof *out);
    }
}

static void xmss_simple_leaf(work *w, vector leaf, vector *out)
{
    xmss_open_secrets(w);
    w->parent = w->step;
    xmss_locate(&w->parent, XMSS_L_TREE, leaf, 0, all(0));
    for (uint32_t chain = 0; chain < w->tree->chains; chain++) {
        xmss_chain_end(w, leaf, chain, out);
        add(&w->parent, out, w->words);
        cut(&w->parent);
    }
    finish(&w->parent, out, w->words);
}

static void xmss_parent(work *w, vector *right, const vector *left, uint32_t height, vector index)
{
    xmss_hash(w, right, left, XMSS_HASH_TREE, all(0), height, index);
}

/* FIPS 205, algorithms 6, 9 and 15, and section 11. */

enum {
    SLH_WOTS_HASH,
    SLH_WOTS_PK,
    SLH_TREE,
    SLH_FORS_TREE,
    SLH_FORS_ROOTS,
    SLH_WOTS_PRF,
    SLH_FORS_PRF
};

static void slh_start(const work *w, message *m, const lanes_hash *hash)
{
    const hbs_place *place = w->tree->place;
    bool is_sha2 = hash->length_bytes != 0;
    begin(m, hash);
    add_bytes(m, place->seed, w->tree->n);
    add_bytes(m, NULL, is_sha2 ? hash->block_bytes - w->tree->n : 0);
    add_number(m, all(place->layer), is_sha2 ? 1 : 4);
    add_bytes(m, NULL, is_sha2 ? 0 : 4);
    add_number(m, all(place->tree_high), 4);
    add_number(m, all(place->tree_low), 4);
    cut(m);
}

static void slh_open(work *w)
{
    const lanes_hash *hash = in_lanes(w->tree->hash);
    slh_start(w, &w->step, hash == &sha512 ? &sha256 : hash);
    slh_start(w, &w->parent, hash);
}

static void slh_locate(message *m, uint32_t type, vector leaf, uint32_t row, vector position)
{
    const vector words[] = {leaf, all(row), position};
    restart(m);
    add_number(m, all(type), m->hash->length_bytes != 0 ? 1 : 4);
    add(m, words, 3);
}

/* PRF, and then F so many times. The address's last word counts up from position. */
static void slh_chain(work *w, vector *out, const uint32_t types[2], vector leaf, uint32_t chain,
                      vector position, uint32_t steps)
{
    message *m = &w->step;
    slh_locate(m, types[0], leaf, chain, position);
    size_t value_at = m->length;
    add(m, w->secret, w->words);
    finish(m, out, w->words);
    slh_locate(m, types[1], leaf, chain, position);
    if (m->hash == &shake256 && steps > 1) {
        add(m, out, w->words);
        slh_shake_steps(m, out, w->words, steps);
        return;
    }
    for (; steps > 0; steps--, position += 1) {
        replace(m, value_at - 4, &position, 1);
        replace(m, value_at, out, w->words);
        digest(m, out, w->words);
    }
}

static void slh_leaf(work *w, vector leaf, vector *out)
{
    static const uint32_t types[] = {SLH_WOTS_PRF, SLH_WOTS_HASH};
    slh_start(w, &w->leaf, w->parent.hash);
    slh_locate(&w->leaf, SLH_WOTS_PK, leaf, 0, all(0));
    for (uint32_t chain = 0; chain < w->tree->chains; chain++) {
        slh_chain(w, out, types, leaf, chain, all(0), last_step(w));
        add(&w->leaf, out, w->words);
        cut(&w->leaf);
    }
    finish(&w->leaf, out, w->words);
}

static void fors_leaf(work *w, vector index, vector *out)
{
    static const uint32_t types[] = {SLH_FORS_PRF, SLH_FORS_TREE};
    slh_chain(w, out, types, all(w->tree->place->leaf), 0, index, 1);
}

static void slh_parent(work *w, vector *right, const vector *left, uint32_t height, vector index)
{
    bool is_fors = w->tree->suite == HBS_LANES_FORS;
    slh_locate(&w->parent, is_fors ? SLH_FORS_TREE : SLH_TREE,
               all(is_fors ? w->tree->place->leaf : 0), height + 1, index);
    add(&w->parent, left, w->words);
    add(&w->parent, right, w->words);
    finish(&w->parent, right, w->words);
}

static const struct {
    void (*open)(work *w); /* may be NULL */
    void (*leaf)(work *w, vector index, vector *out);
    /* Replaces right by the index-th node above those of the given height. */
    void (*parent)(work *w, vector *right, const vector *left, uint32_t height, vector index);
} suites[] = {
    [HBS_LANES_LMS] = {NULL, lms_leaf, lms_parent},
    [HBS_LANES_XMSS] = {xmss_open, xmss_leaf, xmss_parent},
    [HBS_LANES_XMSS_SIMPLE] = {xmss_open, xmss_simple_leaf, xmss_parent},
    [HBS_LANES_SLHDSA] = {slh_open, slh_leaf, slh_parent},
    [HBS_LANES_FORS] = {slh_open, fors_leaf, slh_parent},
};

HBS_NOINLINE static void treehash(work *w, uint32_t top, uint32_t first, uint8_t *out)
{
    const hbs_lanes_tree *tree = w->tree;
    node current;
    vector lowest = all(0);
    for (uint32_t i = 0; i < LANES; i++) {
        lowest[i] = (first + i) << top;
    }
    if (suites[tree->suite].open != NULL) {
        suites[tree->suite].open(w);
    }
    for (uint32_t leaf = 0; leaf >> top == 0; leaf++) {
        uint32_t height = 0;
        suites[tree->suite].leaf(w, lowest + leaf, current);
        for (; (leaf >> height & 1) != 0; height++) {
            suites[tree->suite].parent(w, current, w->waiting[height], height,
                                       (lowest + leaf) >> (height + 1));
        }
        HBS_MEMCPY(w->waiting[height], current, w->words * sizeof *current);
    }
    for (size_t i = 0; i < LANES; i++) {
        for (size_t j = 0; j < w->words; j++) {
            hbs_store_be32(out + i * tree->n + 4 * j, w->waiting[top][j][i]);
        }
    }
}

HBS_NOINLINE static void wipe_scratch(void)
{
    vector scratch[SCRATCH_VECTORS] = {0};
    HBS_KEEP_ZEROS(scratch, sizeof scratch);
}

static void subtrees(const hbs_lanes_tree *tree, uint32_t height, uint32_t first, uint8_t *out)
{
    work w = {.tree = tree, .words = tree->n / 4};
    for (size_t i = 0; i < w.words; i++) {
        w.secret[i] = all(hbs_load_be32(tree->secret + 4 * i));
    }
    treehash(&w, height, first, out);
    wipe_scratch();
    w = (work){0};
    HBS_KEEP_ZEROS(&w, sizeof w);
}

const hbs_lanes LANES_NAME = {LANES_HEIGHT, subtrees};
