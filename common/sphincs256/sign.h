/* What SPHINCS-256's signer shares with HORST, its few-time signature. */
#ifndef HBS_SPHINCS256_SIGN_H
#define HBS_SPHINCS256_SIGN_H

#include "sphincs256/sphincs256.h"

enum {
    SECRETS_PER_BLOCK = HBS_CHACHA12_BLOCK_BYTES / SPHINCS_N,
};

/* The secrets of a WOTS+ or HORST key: ChaCha12's key stream under a seed, with a nonce of zero. */
typedef struct {
    sphincs_node seed;
    sphincs_node block[SECRETS_PER_BLOCK];
} sphincs_secrets;

/* Any one secret. */
static inline const sphincs_node *sphincs_secret(sphincs_secrets *secrets, uint32_t number)
{
    const uint32_t position[HBS_CHACHA12_POSITION_WORDS] = {number / SECRETS_PER_BLOCK};
    hbs_kernel_chacha12_stream((uint8_t *)secrets->block, secrets->seed.bytes, position);
    return &secrets->block[number % SECRETS_PER_BLOCK];
}

/* The same at half the cost, for numbers that count up from an even one. */
static inline const sphincs_node *sphincs_next_secret(sphincs_secrets *secrets, uint32_t number)
{
    const uint32_t within = number % SECRETS_PER_BLOCK;
    return within == 0 ? sphincs_secret(secrets, number) : &secrets->block[within];
}

/* Writes the HORST signature, in its final order, of the key whose seed is in secrets. */
void hbs_horst_sign(sphincs_secrets *secrets, const uint8_t *masks,
                    const uint16_t revealed[HORST_REVEALED], hbs_writer *out, sphincs_node *root);

#endif
