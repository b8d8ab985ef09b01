// Stores to memory, and the journal by which they can be compared or undone.
#include "cpu/internal.h"

#include <string.h>

static void journal(AddressSpace *space, uint8_t *host, uint32_t size)
{
    for (uint8_t *byte = host; byte < host + size; byte++) {
        if (!g_hash_table_contains(space->originals, byte))
            g_hash_table_insert(space->originals, byte, GUINT_TO_POINTER(*byte));
    }
}

void space_store(Cpu *cpu, uint32_t address, uint8_t *host, const void *bytes, uint32_t size)
{
    if (cpu->space.originals)
        journal(&cpu->space, host, size);
    if (!cpu->in_trial && memcmp(host, bytes, size) != 0)
        code_overwritten(cpu, address, host, size);
    memcpy(host, bytes, size);
}

void space_begin_journal(AddressSpace *space)
{
    space->originals = g_hash_table_new(NULL, NULL);
    page_table_flush(&space->write);
}

static void restore_byte(void *host, void *original, void *unused G_GNUC_UNUSED)
{
    *(uint8_t *)host = (uint8_t)GPOINTER_TO_UINT(original);
}

void space_undo(AddressSpace *space)
{
    g_hash_table_foreach(space->originals, restore_byte, NULL);
}

void space_end_journal(AddressSpace *space)
{
    g_clear_pointer(&space->originals, g_hash_table_unref);
}

bool space_has_changed(const AddressSpace *space)
{
    GHashTableIter iter;
    void *host = NULL;
    void *original = NULL;
    g_hash_table_iter_init(&iter, space->originals);
    while (g_hash_table_iter_next(&iter, &host, &original)) {
        if (*(const uint8_t *)host != GPOINTER_TO_UINT(original))
            return true;
    }
    return false;
}
