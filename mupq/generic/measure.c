/* pqm4's speed, stack (with MEASURE_STACK) and hashing (with PROFILE_HASHING) programs.
 *
 * Inputs: the kind of meter; the number of rounds, each with a new key; and the millions of cycles
 * after which to begin no other. */
#include "inputs.h"
#include "meter.h"
#include "pqm4/profile.h"
#include "sendfn.h"

#define LONGEST_MESSAGE MESSAGE_BYTES
#include "exchange.h"

#if defined(MEASURE_STACK) || !defined(MUPQ_ITERATIONS)
#define DEFAULT_ROUNDS 1
#else
#define DEFAULT_ROUNDS MUPQ_ITERATIONS
#endif
#ifdef MEASURE_STACK
#define DEFAULT_METER METER_STACK
#else
#define DEFAULT_METER METER_CYCLES
#endif

unsigned long long hash_cycles;

STEP uint64_t stop(const meter *gauge, const char *operation)
{
    const uint64_t reading = meter_stop(gauge, operation);
#ifdef PROFILE_HASHING
    send_text(operation);
    send_unsignedll(" hash cycles:", hash_cycles);
    hash_cycles = 0;
#endif
    return reading;
}

int main(void)
{
    meter gauge = meter_open(DEFAULT_METER);
    const uint32_t rounds = input_word(DEFAULT_ROUNDS);
    const uint64_t budget = meter_read_budget();
    uint64_t spent = 0;

    for (uint32_t done = 0; done < rounds && spent < budget; done++) {
        meter_start(&gauge);
        step_keypair();
        spent += stop(&gauge, "keypair");

        choose_message(MESSAGE_BYTES);
        meter_start(&gauge);
        step_send();
        spent += stop(&gauge, SEND_LABEL);

        meter_start(&gauge);
        step_receive();
        spent += stop(&gauge, RECEIVE_LABEL);

        if (!was_received()) {
            hal_abort(RECEIVE_FAILURE);
        }
        if (gauge.kind == METER_CYCLES) {
            hal_send_str(ROUND_MARKER);
        }
    }
    hal_send_str(END_MARKER);
    return 0;
}
