#include "cpu/timing/waits.h"

#include "cpu/internal.h"

bool waits_touch(const Waits *waits, uint32_t first, uint32_t last)
{
    for (uint32_t i = 0; i < waits->region_count; i++) {
        if (waits->regions[i].base - first <= last - first)
            return true;
    }
    return waits_speed_at(waits, first) != NULL;
}

uint32_t waits_same_bytes(const Waits *waits, uint32_t address)
{
    uint32_t bytes = UINT32_MAX - address;
    for (uint32_t i = 0; i < waits->region_count; i++) {
        const SpeedRegion *region = &waits->regions[i];
        if (region->base > address)
            bytes = MIN(bytes, region->base - address);
        else if (address - region->base < region->size)
            bytes = MIN(bytes, region->size - (address - region->base));
    }
    return bytes;
}

uint32_t waits_for_data(Cpu *cpu, const MemorySpeed *speed, uint32_t address, uint32_t bytes)
{
    uint32_t first = line_of(speed, address);
    uint32_t count = (line_of(speed, address + bytes - 1) - first) % CACHE_TAGS + 1;
    if (cpu->in_trial)
        return count * speed->wait_states;

    uint32_t wait = 0;
    for (uint32_t i = 0; i < count; i++)
        wait += waits_for_line(&cpu->waits, speed, (first + i) % CACHE_TAGS);
    return wait;
}

uint32_t waits_for_code(Waits *waits, const MemorySpeed *speed, uint32_t line, uint64_t now)
{
    if (line_cache_hit(&waits->instructions, line))
        return 0;
    line_cache_fill(&waits->instructions, speed->instruction_cache_lines, line);

    uint64_t ready = now + speed->wait_states;
    if (speed->prefetch && line == waits->prefetched_line)
        ready = CLAMP(waits->prefetched_at, now, ready);
    waits->prefetched_line = line + 1;
    waits->prefetched_at = ready + 1 + speed->wait_states;
    return (uint32_t)(ready - now);
}

static bool is_valid(MemorySpeed speed)
{
    return speed.wait_states <= SPEED_MAX_WAIT_STATES && speed.line_bytes >= 4 &&
           speed.line_bytes <= 32 && (speed.line_bytes & (speed.line_bytes - 1)) == 0 &&
           MAX(speed.instruction_cache_lines, speed.data_cache_lines) <= SPEED_MAX_CACHE_LINES;
}

static bool is_same(const SpeedRegion *region, uint32_t size, MemorySpeed speed)
{
    const MemorySpeed *old = &region->speed;
    return region->size == size && old->wait_states == speed.wait_states &&
           old->line_bytes == speed.line_bytes && old->prefetch == speed.prefetch &&
           old->instruction_cache_lines == speed.instruction_cache_lines &&
           old->data_cache_lines == speed.data_cache_lines;
}

bool cpu_set_memory_speed(Cpu *cpu, uint32_t base, uint32_t size, MemorySpeed speed)
{
    Waits *waits = &cpu->waits;
    uint32_t index = 0;
    while (index < waits->region_count && waits->regions[index].base != base)
        index++;
    if (!is_valid(speed) || index == SPEED_MAX_REGIONS)
        return false;
    bool is_new = index == waits->region_count;
    if (cpu->in_trial ||
        (is_new ? speed.wait_states == 0 : is_same(&waits->regions[index], size, speed)))
        return true;

    waits->changes++;
    waits->region_count += is_new;
    waits->regions[index] = (SpeedRegion){base, size, speed};
    if (speed.wait_states == 0)
        waits->regions[index] = waits->regions[--waits->region_count];

    // Translated code has the old wait states built in, and the page tables pass over them.
    line_cache_empty(&waits->instructions);
    line_cache_empty(&waits->data);
    space_flush_pages(&cpu->space);
    cache_request_flush(cpu);
    return true;
}
