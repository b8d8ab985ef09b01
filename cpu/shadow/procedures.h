// Which procedure holds an address: the table from the image, and code found at run time.
#pragma once

#include "cpu/cpu.h"

typedef struct {
    GArray *list;         // CpuProcedure, by number
    GArray *ranges;       // CpuRange from the image
    GTree *active;        // CpuRange of the dynamic procedures not yet overwritten, by address
    GArray *dynamic;      // DynamicProcedure, the last of `list`
    GHashTable *versions; // a dynamic procedure's address and code to its number
    size_t dynamic_bytes; // of all their versions
    bool full;            // COUNTS_MAX_DYNAMIC was reached
    uint32_t hook;        // the entry of __gnu_mcount_nc, or an odd value
} Procedures;

void procedures_init(Procedures *procedures, const CpuConfig *config);
void procedures_clear(Procedures *procedures);

// COUNTS_NONE if no procedure holds the address.
uint32_t procedures_at(const Procedures *procedures, uint32_t address);

// The range around code that is about to run, which becomes a dynamic procedure if need be.
CpuRange procedures_claim(Cpu *cpu, uint32_t address, bool thumb);

// Ends one dynamic procedure that overlaps the bytes, and gives its range. False if none does.
bool procedures_retire(Procedures *procedures, uint32_t address, uint32_t size, CpuRange *range);

static inline CpuProcedure procedures_get(const Procedures *procedures, uint32_t number)
{
    return g_array_index(procedures->list, CpuProcedure, number);
}

static inline bool procedures_is_dynamic(const Procedures *procedures, uint32_t number)
{
    return number >= procedures->list->len - procedures->dynamic->len;
}
