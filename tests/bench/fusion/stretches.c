#include "tests/bench/fusion/stretches.h"

#include "cpu/engine/kinds.h"

#include <stdio.h>

#define NAME(name, ...) [KIND_##name] = #name,
static const char *const names[KINDS] = {EACH_KIND(NAME)};

// No way out lies within a stretch, so it ran as often as those from its end on were taken.
static uint64_t times_reached(const Block *block, const Op *op)
{
    uint64_t times = block->fall ? block->fall->count : 0;
    for (const Slot *slot = block->slots; slot < block->slots + block->length; slot++) {
        if (slot->next_op > op)
            times += slot->left + (slot->exit ? slot->exit->count : 0);
    }
    return times;
}

static void print_block(const Cpu *cpu, const Block *block)
{
    g_autoptr(GByteArray) kinds = block_kinds(cpu, block);
    for (uint32_t i = 0; i < kinds->len; i++) {
        if (kinds->data[i] == KIND_NONE)
            continue;
        if (i == 0 || kinds->data[i - 1] == KIND_NONE)
            printf("\nstretch %" G_GUINT64_FORMAT, times_reached(block, &block->ops[i]));
        printf(" %s", names[kinds->data[i]]);
    }
}

void print_stretches(const Cpu *cpu)
{
    for (uint32_t i = 0; i < cpu->cache.blocks->len; i++)
        print_block(cpu, cpu->cache.blocks->pdata[i]);
}
