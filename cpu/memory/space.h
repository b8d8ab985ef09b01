// The address space from inside: its regions, and the page tables that are a cache of them.
#pragma once

#include "cpu/memory/memory.h"

#include <string.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

typedef enum { REGION_RAM, REGION_ROM, REGION_DEVICE, REGION_BITBAND } RegionKind;

typedef struct {
    uint32_t first, last;
    RegionKind kind;
    uint32_t origin; // where it was mapped, before later mappings cut it
    uint8_t *host;   // memory: the byte at `origin`
    uint32_t target; // bit-band alias
    const DeviceOps *ops;
    void *device;
} Region;

// An entry plus a guest address is the host address. Zero sends the access down the slow path,
// which fills the entry if the whole page is plain memory that nothing guards. That one mechanism
// serves devices, the MPU, watches, trials and writes to translated code.
typedef struct {
    uintptr_t entries[PAGE_COUNT];
    GArray *filled;   // page numbers
    uint32_t version; // changes whenever a page may have stopped, or begun, being plain
} PageTable;

typedef struct {
    GArray *regions;  // Region, sorted and disjoint
    GPtrArray *banks; // the host memory behind them
    Region fallback;
    GArray *watches;
    uint64_t noticed_accesses; // by a device or a watch
    GHashTable *originals;     // the journal, if any: host address to the byte that it held before
    PageTable read, write;
    PageTable slow_read; // in place of `read` where there are wait states to charge
} AddressSpace;

void space_init(AddressSpace *space);
void space_clear(AddressSpace *space);

// NULL if nothing is mapped there.
const Region *space_find(const AddressSpace *space, uint32_t address);

// The host address of RAM or ROM, or NULL. It has the guest's offset within a page.
uint8_t *space_host(const AddressSpace *space, uint32_t address);

// Stores within one page of memory, keeping the journal and translated code true.
void space_store(Cpu *cpu, uint32_t address, uint8_t *host, const void *bytes, uint32_t size);

// How many bytes from the page at `base` on are plain memory, wait states aside.
uint32_t space_plain_bytes(const Cpu *cpu, uint32_t base, Access access);

void page_table_flush(PageTable *table);
void space_flush_pages(AddressSpace *space);

// While there is a journal, every store takes the slow path.
void space_begin_journal(AddressSpace *space);
bool space_has_changed(const AddressSpace *space);
void space_undo(AddressSpace *space);
void space_end_journal(AddressSpace *space);

static inline bool region_is_memory(const Region *region)
{
    return region != NULL && region->host != NULL;
}

static inline uint8_t *region_host(const Region *region, uint32_t address)
{
    return region->host + (address - region->origin);
}

// `size` is 1, 2 or 4. Each case is a single host instruction.
static inline uint32_t host_load(const void *host, uint32_t size)
{
    uint32_t word = 0;
    uint16_t half = 0;
    if (size == 1)
        return *(const uint8_t *)host;
    if (size == 2) {
        memcpy(&half, host, 2);
        return half;
    }
    memcpy(&word, host, 4);
    return word;
}

static inline void host_store(void *host, uint32_t size, uint32_t value)
{
    if (size == 1)
        *(uint8_t *)host = (uint8_t)value;
    else if (size == 2)
        memcpy(host, &value, 2);
    else
        memcpy(host, &value, 4);
}
