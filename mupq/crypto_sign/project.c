/* Key generation and signing with trees too tall to build.
 *
 * The real code runs, but when it sets out to build a subtree, a node cache answers with arbitrary
 * bytes and counts the leaves that this saved. The host adds their cost, which is measured first.
 *
 * Inputs: the kind of meter; the number of messages. */
#include "crypto_sign.h"
#include "hal/sendfn.h"
#include "inputs.h"
#include "rounds.h"

#define MAX_LEVELS HBS_MAX_HSS_LEVELS /* XMSS^MT has more only with low trees */
#define SAMPLE_HEIGHT 2               /* the subtree whose cost is compared with one leaf's */

static uint64_t skipped_leaves[MAX_LEVELS];

/* Single leaves are left to the signer. They give it its true depth of stack, and they make the
 * first signature valid. */
static bool skip_subtree(hbs_node_cache *cache, const hbs_node_name *name, uint8_t *node)
{
    (void)cache;
    if (name->height == 0) {
        return false;
    }
    for (size_t i = 0; i < crypto_sign_set.n; i++) {
        node[i] = (uint8_t)(name->index + i);
    }
    skipped_leaves[name->level] += UINT64_C(1) << name->height;
    return true;
}

static hbs_node_cache skipper = {skip_subtree};

const hbs_signer crypto_sign_signer = {
    .set = &crypto_sign_set,
    .signing = &HBS_SIGNING,
    .random = (hbs_random *)&crypto_sign_random,
    .store = &hbs_store_in_key,
    .cache = &skipper,
    .unchecked = true,
};

static void send_skipped(const char *label)
{
    for (uint32_t level = 0; level < crypto_sign_set.levels; level++) {
        send_unsignedll(label, skipped_leaves[level]);
        skipped_leaves[level] = 0;
    }
}

static void measure_subtree(meter *gauge, uint32_t level, uint32_t height)
{
    static uint8_t seed[HBS_SEED_BYTES] BUFFER_ALIGNMENT;
    static uint8_t node[HBS_MAX_N] BUFFER_ALIGNMENT;
    const hbs_node_name name = {.level = level, .height = height};
    meter_start(gauge);
    const hbs_status status = hbs_node_from_seed(&crypto_sign_signer, seed, &name, node);
    meter_stop(gauge, "subtree");
    if (status != HBS_OK) {
        hal_abort("Only a stateful scheme can be projected!");
    }
    send_unsigned("subtree leaves:", 1U << height);
}

int main(void)
{
    meter gauge = meter_open(METER_CYCLES);
    const uint32_t messages = input_word(MUPQ_ITERATIONS);
    for (uint32_t level = 0; level < crypto_sign_set.levels; level++) {
        measure_subtree(&gauge, level, 0);
        measure_subtree(&gauge, level, SAMPLE_HEIGHT);
    }
    for (uint32_t done = 0; done < messages; done++) {
        if (round_signatures_left() == 0) {
            round_keypair(&gauge);
            send_skipped("keypair skipped leaves:");
        }
        round_send(&gauge);
        send_skipped("sign skipped leaves:");
        if (done == 0) {
            round_receive(&gauge);
        }
        hal_send_str(ROUND_MARKER);
    }
    hal_send_str(END_MARKER);
    return 0;
}
