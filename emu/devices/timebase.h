// Relates core cycles to seconds, on a chip whose firmware may change the core's clock.
#pragma once

#include "profiler/units.h"

typedef struct {
    uint64_t hz;
    uint64_t since;    // the cycle at which the clock last changed
    uint64_t since_ns; // the same moment
} Timebase;

// How far into a tick a clock of `hz` was at the last change, in units of 1 / time->hz of a tick.
static inline uint64_t timebase_phase(const Timebase *time, uint64_t hz)
{
    if (time->since_ns == 0)
        return 0;
    uint64_t part = (uint64_t)((__uint128_t)time->since_ns * hz % NANOSECONDS_A_SECOND);
    return units_scale(part, time->hz, NANOSECONDS_A_SECOND);
}

// How often a clock of `hz` has ticked by `cycle`, which is not before the last change.
static inline uint64_t timebase_ticks(const Timebase *time, uint64_t cycle, uint64_t hz)
{
    __uint128_t later = (__uint128_t)(cycle - time->since) * hz + timebase_phase(time, hz);
    __uint128_t ticks = units_scale(time->since_ns, hz, NANOSECONDS_A_SECOND) + later / time->hz;
    return (uint64_t)MIN(ticks, UINT64_MAX);
}

// The first cycle by which it has ticked `tick` times, unless the core's clock changes again.
static inline uint64_t timebase_cycle_of_tick(const Timebase *time, uint64_t tick, uint64_t hz)
{
    uint64_t left = tick - MIN(tick, timebase_ticks(time, time->since, hz));
    __uint128_t span = left ? (__uint128_t)left * time->hz - timebase_phase(time, hz) : 0;
    __uint128_t cycle = time->since + (span + hz - 1) / hz;
    return tick == UINT64_MAX ? UINT64_MAX : (uint64_t)MIN(cycle, UINT64_MAX);
}

// The cycle at which a run has lasted this long, likewise.
static inline uint64_t timebase_cycle_after(const Timebase *time, Duration duration)
{
    if (duration.in_cycles)
        return duration.amount;
    duration.amount -= MIN(duration.amount, time->since_ns);
    return time->since + MIN(duration_cycles(duration, time->hz), UINT64_MAX - time->since);
}

// The moment is rounded up, so that no other clock steps back.
static inline void timebase_change(Timebase *time, uint64_t cycle, uint64_t hz)
{
    if (hz != time->hz)
        *time =
            (Timebase){hz, cycle, timebase_ticks(time, cycle, NANOSECONDS_A_SECOND) + (cycle > 0)};
}
