// Turns a run's cycles into time, for firmware that may have changed its clock.
#include "profiler/profile.h"
#include "profiler/text.h"
#include "profiler/units.h"

static uint64_t elapsed_cycles(const Profile *profile)
{
    return profile->counts->total.cycles + profile->counts->sleep_cycles;
}

uint64_t profile_elapsed_ns(const Profile *profile)
{
    const RunInfo *run = profile->run;
    uint64_t later = elapsed_cycles(profile) - MIN(run->earlier_cycles, elapsed_cycles(profile));
    return run->earlier_ns + units_scale(later, NANOSECONDS_A_SECOND, run->clock_hz);
}

char *profile_clock_caveat(const Profile *profile)
{
    const RunInfo *run = profile->run;
    if (run->earlier_cycles == 0)
        return NULL;
    g_autofree char *clock = text_frequency(run->clock_hz);
    g_autofree char *cycles = text_count(run->earlier_cycles);
    g_autofree char *share = text_percent(run->earlier_cycles, elapsed_cycles(profile));
    g_autofree char *elapsed = text_time(profile_elapsed_ns(profile), NANOSECONDS_A_SECOND);
    return g_strdup_printf("Times are approximate: %s cycles (%s) ran before the clock became %s. "
                           "The run took %s.",
                           cycles, share, clock, elapsed);
}
