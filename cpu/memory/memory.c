// The guest's loads and stores: protection, watches, and filling the page tables.
#include "cpu/internal.h"

#include <string.h>

void page_table_flush(PageTable *table)
{
    for (uint32_t i = 0; i < table->filled->len; i++)
        table->entries[g_array_index(table->filled, uint32_t, i)] = 0;
    g_array_set_size(table->filled, 0);
    table->version++;
}

void space_flush_pages(AddressSpace *space)
{
    page_table_flush(&space->read);
    page_table_flush(&space->slow_read);
    page_table_flush(&space->write);
}

void memory_protection_changed(Cpu *cpu)
{
    space_flush_pages(&cpu->space);
    cache_protection_changed(cpu);
}

// A watch does not wrap round: it ends with the address space.
static bool watch_covers(const Watch *watch, uint32_t address, uint32_t size, Access access)
{
    return (watch->access & access) && address < (uint64_t)watch->base + watch->size &&
           watch->base < (uint64_t)address + size;
}

static bool page_is_watched(const AddressSpace *space, uint32_t page, Access access)
{
    for (uint32_t i = 0; i < space->watches->len; i++) {
        if (watch_covers(&g_array_index(space->watches, Watch, i), page, PAGE_BYTES, access))
            return true;
    }
    return false;
}

static void report_access(Cpu *cpu, uint32_t address, uint32_t size, Access access)
{
    GArray *watches = cpu->space.watches;
    // Backwards, so that none is missed when a callback removes some.
    for (uint32_t i = watches->len; i > 0 && !cpu->in_trial; i = MIN(i, watches->len)) {
        Watch watch = g_array_index(watches, Watch, --i);
        if (watch_covers(&watch, address, size, access)) {
            cpu->space.noticed_accesses++;
            watch.hit(watch.context, address, size, access);
        }
    }
}

static void watches_changed(AddressSpace *space, const Watch *watch)
{
    space->read.version += (watch->access & ACCESS_READ) != 0;
    space->write.version += (watch->access & ACCESS_WRITE) != 0;
}

void cpu_add_watch(Cpu *cpu, const Watch *watch)
{
    if (watch->size == 0)
        return;
    g_array_append_val(cpu->space.watches, *watch);
    watches_changed(&cpu->space, watch);
    uint64_t end = MIN((uint64_t)watch->base + watch->size, (uint64_t)UINT32_MAX + 1);
    for (uint64_t page = watch->base >> PAGE_BITS; page << PAGE_BITS < end; page++) {
        // Looking first leaves the untouched parts of the tables out of host memory.
        if ((watch->access & ACCESS_READ) && cpu->space.read.entries[page])
            cpu->space.read.entries[page] = 0;
        if ((watch->access & ACCESS_READ) && cpu->space.slow_read.entries[page])
            cpu->space.slow_read.entries[page] = 0;
        if ((watch->access & ACCESS_WRITE) && cpu->space.write.entries[page])
            cpu->space.write.entries[page] = 0;
    }
    if (watch->access & ACCESS_READ)
        cache_keep_literals(cpu);
}

void cpu_remove_watch(Cpu *cpu, const Watch *watch)
{
    for (uint32_t i = 0; i < cpu->space.watches->len; i++) {
        const Watch *other = &g_array_index(cpu->space.watches, Watch, i);
        if (other->base == watch->base && other->size == watch->size &&
            other->access == watch->access && other->hit == watch->hit &&
            other->context == watch->context) {
            g_array_remove_index(cpu->space.watches, i);
            watches_changed(&cpu->space, watch);
            return;
        }
    }
}

// Lets later accesses to the page skip all this, if none of them could need it.
static void fill_page(Cpu *cpu, uint32_t address, Access access, Permission permission)
{
    enum { MOST_FILLED = 1 << 20 }; // a page that a watch has emptied is listed again when refilled
    uint32_t first = address & ~(PAGE_BYTES - 1U);
    uint32_t last = first + PAGE_BYTES - 1;
    const Region *region = space_find(&cpu->space, address);
    if (!region_is_memory(region) || MAX(region->first, permission.first) > first ||
        MIN(region->last, permission.last) < last || page_is_watched(&cpu->space, first, access))
        return;
    uint8_t *host = region_host(region, first);
    if (access == ACCESS_WRITE &&
        (region->kind == REGION_ROM || cpu->space.originals || code_in_page(cpu, host)))
        return;

    PageTable *table = access == ACCESS_WRITE ? &cpu->space.write : &cpu->space.read;
    if (access == ACCESS_READ && waits_touch(&cpu->waits, first, last))
        table = &cpu->space.slow_read;
    uint32_t page = address >> PAGE_BITS;
    if (table->filled->len == MOST_FILLED)
        page_table_flush(table);
    table->entries[page] = (uintptr_t)host - first;
    g_array_append_val(table->filled, page);
}

uint32_t space_plain_bytes(const Cpu *cpu, uint32_t base, Access access)
{
    const Region *region = space_find(&cpu->space, base);
    Permission permission = cpu->system->permission(cpu, base, cpu->state.privileged);
    if (!region_is_memory(region) || !(permission.allowed & access) ||
        (access == ACCESS_WRITE && region->kind == REGION_ROM))
        return 0;
    uint32_t bytes = MIN(region->last, permission.last) - base;
    for (uint32_t i = 0; i < cpu->space.watches->len; i++) {
        const Watch *watch = &g_array_index(cpu->space.watches, Watch, i);
        if (watch_covers(watch, base, bytes, access))
            bytes = watch->base > base ? watch->base - base : 0;
    }
    return access == ACCESS_WRITE ? code_free_bytes(cpu, region_host(region, base), bytes) : bytes;
}

static bool admit(Cpu *cpu, uint32_t address, uint32_t size, bool privileged, Access access)
{
    Permission permission = cpu->system->permission(cpu, address, privileged);
    if (!(permission.allowed & access))
        return false;
    if (permission.last - address < size - 1)
        return cpu->system->permission(cpu, address + size - 1, privileged).allowed & access;
    const PageTable *table = access == ACCESS_WRITE ? &cpu->space.write : &cpu->space.read;
    if (privileged == cpu->state.privileged && table->entries[address >> PAGE_BITS] == 0)
        fill_page(cpu, address, access, permission);
    return true;
}

static void *mapped(const Cpu *cpu, const PageTable *table, uint32_t address, uint32_t size,
                    bool privileged)
{
    uintptr_t entry = table->entries[address >> PAGE_BITS];
    if (entry == 0 || address % PAGE_BYTES > PAGE_BYTES - size ||
        privileged != cpu->state.privileged)
        return NULL;
    return (void *)(entry + address);
}

AccessResult memory_read(Cpu *cpu, uint32_t address, uint32_t size, bool privileged,
                         uint32_t *value)
{
    const void *host = mapped(cpu, &cpu->space.read, address, size, privileged);
    if (host == NULL)
        host = mapped(cpu, &cpu->space.slow_read, address, size, privileged);
    if (host) {
        *value = host_load(host, size);
        return ACCESS_OK;
    }
    *value = 0;
    if (!admit(cpu, address, size, privileged, ACCESS_READ))
        return ACCESS_DENIED;
    if (!cpu_bus_read(cpu, address, size, value))
        return ACCESS_BUS_ERROR;
    report_access(cpu, address, size, ACCESS_READ);
    return ACCESS_OK;
}

AccessResult memory_write(Cpu *cpu, uint32_t address, uint32_t size, bool privileged,
                          uint32_t value)
{
    void *host = mapped(cpu, &cpu->space.write, address, size, privileged);
    if (host) {
        host_store(host, size, value);
        return ACCESS_OK;
    }
    if (!admit(cpu, address, size, privileged, ACCESS_WRITE))
        return ACCESS_DENIED;
    if (!cpu_bus_write(cpu, address, size, value))
        return ACCESS_BUS_ERROR;
    report_access(cpu, address, size, ACCESS_WRITE);
    return ACCESS_OK;
}

AccessResult memory_read_words(Cpu *cpu, uint32_t address, uint32_t count, bool privileged,
                               uint32_t *words)
{
    const void *host = mapped(cpu, &cpu->space.read, address, 4 * count, privileged);
    if (host) {
        memcpy(words, host, 4 * count);
        return ACCESS_OK;
    }
    AccessResult result = ACCESS_OK;
    for (uint32_t i = 0; i < count && result == ACCESS_OK; i++)
        result = memory_read(cpu, address + 4 * i, 4, privileged, &words[i]);
    return result;
}

AccessResult memory_write_words(Cpu *cpu, uint32_t address, uint32_t count, bool privileged,
                                const uint32_t *words)
{
    void *host = mapped(cpu, &cpu->space.write, address, 4 * count, privileged);
    if (host) {
        memcpy(host, words, 4 * count);
        return ACCESS_OK;
    }
    AccessResult result = ACCESS_OK;
    for (uint32_t i = 0; i < count && result == ACCESS_OK; i++)
        result = memory_write(cpu, address + 4 * i, 4, privileged, words[i]);
    return result;
}
