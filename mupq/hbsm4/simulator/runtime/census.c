/* Numbers the instructions as they run, so that glitch.py can come back to one and skip it.
 *
 * Unicorn cannot stop inside an IT block, so the block's members share the serial of their IT. */
#include "machine.h"

/* Returns 0 where the run is to stop, and otherwise notes the instruction. */
int sim_census_admits(sim_machine *m, const sim_step *step, u32 pc)
{
    if (!step->it_state) {
        if (m->serial + 1 == m->stop_serial) {
            return 0;
        }
        m->serial++;
    }
    sim_sighting *seen = &m->sightings[step - m->steps];
    seen->first = seen->first ? seen->first : m->serial;
    seen->last = m->serial;
    m->recent[m->noted++ % RECENT] = (u64)m->serial << 32 | pc;
    return 1;
}
