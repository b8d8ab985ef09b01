// Wait states: which memory has them, and the caches in front of it.
#pragma once

#include "cpu/timing/line_cache.h"

typedef struct {
    uint32_t base, size;
    MemorySpeed speed;
} SpeedRegion;

typedef struct {
    SpeedRegion regions[SPEED_MAX_REGIONS]; // only those with wait states
    uint32_t region_count;
    uint64_t changes;         // to the regions, so far
    uint32_t prefetched_line; // after a miss of the instruction cache
    uint64_t prefetched_at;   // the guest time from which that line can be had without a wait
    LineCache instructions, data;
} Waits;

// NULL for memory without wait states.
static inline const MemorySpeed *waits_speed_at(const Waits *waits, uint32_t address)
{
    for (uint32_t i = 0; i < waits->region_count; i++) {
        if (address - waits->regions[i].base < waits->regions[i].size)
            return &waits->regions[i].speed;
    }
    return NULL;
}

// Whether any address from `first` to `last` has wait states.
bool waits_touch(const Waits *waits, uint32_t first, uint32_t last);

// How many bytes from `address` on have the speed that it has, or somewhat fewer.
uint32_t waits_same_bytes(const Waits *waits, uint32_t address);

static inline uint32_t line_of(const MemorySpeed *speed, uint32_t address)
{
    return (address >> __builtin_ctz(speed->line_bytes)) % CACHE_TAGS;
}

// The wait states of loading from one line.
static inline uint32_t waits_for_line(Waits *waits, const MemorySpeed *speed, uint32_t line)
{
    if (speed->data_cache_lines == 0)
        return speed->wait_states;
    if (line_cache_hit(&waits->data, line))
        return 0;
    line_cache_fill(&waits->data, speed->data_cache_lines, line);
    return speed->wait_states;
}

// The wait states of a load of any size.
uint32_t waits_for_data(Cpu *cpu, const MemorySpeed *speed, uint32_t address, uint32_t bytes);

// The wait states of going on to a line of code, at guest time `now`, in memory that has an
// instruction cache.
uint32_t waits_for_code(Waits *waits, const MemorySpeed *speed, uint32_t line, uint64_t now);
