/* Not a program: where the linker starts when the size of a hand-written operation is taken. */
/* NOLINTBEGIN(misc-use-internal-linkage) */
#include "names.h"

/* The HAL and the system calls are not counted, so here they are functions of no bytes. */
__asm__(".pushsection .text.not_counted, \"ax\"\n"
        ".irp name, hal_setup, hal_send_str, hal_get_time, hal_get_stack_size, hal_paint_stack, "
        "hal_checkstack, hal_abort, send_text, send_unsignedll, hash_cycles, _sbrk, _exit, "
        "__assert_func\n"
        ".weak \\name\n.thumb_func\n\\name:\n.endr\n.popsection");

#ifdef SCHEME_IS_KEM

int entry_keygen(uint8_t *pk, uint8_t *sk)
{
    return SCHEME(crypto_kem_keypair)(pk, sk);
}

int entry_encaps(uint8_t *ct, uint8_t *ss, uint8_t *pk)
{
    return SCHEME(crypto_kem_enc)(ct, ss, pk);
}

int entry_decaps(uint8_t *ss, uint8_t *ct, uint8_t *sk)
{
    return SCHEME(crypto_kem_dec)(ss, ct, sk);
}

#else

int entry_keygen(uint8_t *pk, uint8_t *sk)
{
    return SCHEME(crypto_sign_keypair)(pk, sk);
}

int entry_sign(uint8_t *sm, size_t *length, uint8_t *sk)
{
    return SCHEME(crypto_sign)(sm, (void *)length, sm, *length, sk);
}

int entry_verify(uint8_t *sm, size_t *length, uint8_t *pk)
{
    return SCHEME(crypto_sign_open)(sm, (void *)length, sm, *length, pk);
}

#endif
/* NOLINTEND(misc-use-internal-linkage) */
