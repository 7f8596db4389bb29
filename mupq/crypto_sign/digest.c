/* A scheme's hash alone: its cost, and its answers.
 *
 * Inputs: the kind of meter; a count of lengths to measure, and each; a count of answers, and each
 * one's message and digest. */
#include "api.h"
#include "hal/sendfn.h"
#include "hash/bytes.h"
#include "hbs/hash.h"
#include "inputs.h"
#include "meter.h"

#define MEASURED_DIGEST_BYTES 32
#define MAX_DIGEST_BYTES 256 /* hbsm4/catalog/answers.py */
#define MAX_MEASURED_BYTES 4096
#define GUARD 0xa5

HBS_DECLARE_HASH(HBS_HASH); /* NOLINT(readability-redundant-declaration) */

static uint8_t message[MAX_MEASURED_BYTES] BUFFER_ALIGNMENT;
static uint8_t digest[MAX_DIGEST_BYTES + 2] BUFFER_ALIGNMENT;

HBS_NOINLINE static void hash_once(size_t length)
{
    hbs_hash_state state;
    HBS_HASH.init(&state);
    HBS_HASH.absorb(&state, message, length);
    HBS_HASH.finish(&state, digest, MEASURED_DIGEST_BYTES);
}

/* As the library uses a hash: in pieces, through a copy of the state, into any place, and cut
 * short. */
static bool gives(input_string text, input_string answer, size_t piece, size_t length)
{
    hbs_hash_state states[2];
    size_t turn = 0;
    HBS_HASH.init(&states[turn]);
    HBS_HASH.absorb(&states[turn], text.bytes, 0);
    for (size_t at = 0; at < text.length; at += piece, piece += piece / 2 + 1) {
        hbs_copy(&states[!turn], &states[turn], HBS_HASH.state_bytes);
        hbs_zero(&states[turn], sizeof states[turn]);
        turn = !turn;
        HBS_HASH.absorb(&states[turn], text.bytes + at,
                        text.length - at < piece ? text.length - at : piece);
    }
    digest[0] = digest[1 + length] = GUARD;
    HBS_HASH.finish(&states[turn], digest + 1, length);
    return hbs_equal(digest + 1, answer.bytes, length) && digest[0] == GUARD &&
           digest[1 + length] == GUARD;
}

int main(void)
{
    meter gauge = meter_open(METER_CYCLES);
    if (HBS_HASH.state_bytes > sizeof(hbs_hash_state)) {
        hal_abort("The hash's state is larger than the state_bytes of its hash.toml!");
    }
    for (uint32_t lengths = input_word(0); lengths > 0; lengths--) {
        const uint32_t length = input_word(0);
        meter_start(&gauge);
        hash_once(length);
        meter_stop(&gauge, "digest");
    }
    for (uint32_t left = input_word(0); left > 0; left--) {
        const input_string text = input_bytes(), answer = input_bytes();
        send_unsigned("right:", gives(text, answer, text.length, answer.length) &&
                                    gives(text, answer, 1 + left % 7, answer.length) &&
                                    gives(text, answer, 3, answer.length - 1 - left % 15));
    }
    hal_send_str(END_MARKER);
    return 0;
}
