/* The tree has 4 MB of nodes, and its 32 paths are finished in another order than they are sent.
 *
 * So it is seen as three storeys: twigs, boughs and the crown. One pass over all leaves sends the
 * crown's nodes and keeps the paths through the boughs. Then the twig of each revealed leaf is
 * grown again, which adds a sixteenth to the tree's cost, and needs no help from the receiver. */
#include "sphincs256/sign.h"

enum {
    BOUGH_HEIGHT = 3, /* a level more takes 1 KB of stack, and halves the repeated work */
    TWIG_HEIGHT = HORST_PATH_HEIGHT - BOUGH_HEIGHT,
    TWIG_LEAVES = 1 << TWIG_HEIGHT,
    TWIGS = 1 << (HORST_HEIGHT - TWIG_HEIGHT),
};

typedef struct {
    sphincs_secrets *secrets;
    const uint8_t *masks;
} horst_key;

/* Collects the path of one of its leaves, unless wanted is NULL. */
static void grow_twig(const horst_key *key, uint32_t twig, const uint16_t *wanted,
                      sphincs_node *path, sphincs_node *root)
{
    sphincs_node stack[TWIG_HEIGHT];
    const sphincs_tree tree = {.masks = key->masks,
                               .stack = stack,
                               .height = TWIG_HEIGHT,
                               .wanted_count = wanted != NULL,
                               .wanted = wanted,
                               .paths = path};
    for (uint32_t leaf = twig * TWIG_LEAVES; leaf < (twig + 1) * TWIG_LEAVES; leaf++) {
        hbs_kernel_chacha12_digest(root->bytes, sphincs_next_secret(key->secrets, leaf)->bytes, 1);
        hbs_sphincs256_grow(&tree, leaf, root);
    }
}

static void send_crown(const horst_key *key, const uint16_t revealed[HORST_REVEALED],
                       sphincs_node *bough_paths, hbs_writer *out, sphincs_node *root)
{
    uint16_t twigs[HORST_REVEALED];
    sphincs_node stack[BOUGH_HEIGHT + HORST_CROWN_HEIGHT];
    const sphincs_tree boughs = {.masks = sphincs_masks_at(key->masks, TWIG_HEIGHT),
                                 .stack = stack,
                                 .height = BOUGH_HEIGHT,
                                 .wanted_count = HORST_REVEALED,
                                 .wanted = twigs,
                                 .paths = bough_paths};
    const sphincs_tree crown = {.masks = sphincs_masks_at(key->masks, HORST_PATH_HEIGHT),
                                .stack = stack + BOUGH_HEIGHT,
                                .height = HORST_CROWN_HEIGHT};
    for (size_t i = 0; i < HORST_REVEALED; i++) {
        twigs[i] = revealed[i] / TWIG_LEAVES;
    }
    for (uint32_t twig = 0; twig < TWIGS && out->status == HBS_OK; twig++) {
        grow_twig(key, twig, NULL, NULL, root);
        if (hbs_sphincs256_grow(&boughs, twig, root)) {
            hbs_write(out, root->bytes, SPHINCS_N);
            hbs_sphincs256_grow(&crown, twig >> BOUGH_HEIGHT, root);
        }
    }
    hbs_wipe(stack, sizeof stack);
}

static void send_leaf(const horst_key *key, uint16_t leaf,
                      const sphincs_node bough_path[BOUGH_HEIGHT], hbs_writer *out)
{
    sphincs_node twig_path[TWIG_HEIGHT];
    sphincs_node unused_root;
    grow_twig(key, leaf / TWIG_LEAVES, &leaf, twig_path, &unused_root);
    hbs_write(out, sphincs_secret(key->secrets, leaf)->bytes, SPHINCS_N);
    hbs_write(out, (const uint8_t *)twig_path, sizeof twig_path);
    hbs_write(out, (const uint8_t *)bough_path, BOUGH_HEIGHT * SPHINCS_N);
    hbs_wipe(twig_path, sizeof twig_path);
    hbs_wipe(&unused_root, sizeof unused_root);
}

void hbs_horst_sign(sphincs_secrets *secrets, const uint8_t *masks,
                    const uint16_t revealed[HORST_REVEALED], hbs_writer *out, sphincs_node *root)
{
    sphincs_node bough_paths[HORST_REVEALED * BOUGH_HEIGHT];
    const horst_key key = {.secrets = secrets, .masks = masks};
    send_crown(&key, revealed, bough_paths, out, root);
    for (size_t i = 0; i < HORST_REVEALED && out->status == HBS_OK; i++) {
        send_leaf(&key, revealed[i], bough_paths + i * BOUGH_HEIGHT, out);
    }
    hbs_wipe(bough_paths, sizeof bough_paths);
    hbs_wipe_scratch();
}
