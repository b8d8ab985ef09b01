#include "cpu/engine/fuse.h"

#include "cpu/engine/kinds.h"

G_STATIC_ASSERT(LONGEST_RUN == sizeof(uint64_t) && KINDS <= UINT8_MAX);

static guint run_hash(const void *run)
{
    uint64_t kinds = 0;
    memcpy(&kinds, run, LONGEST_RUN);
    return (guint)(kinds * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}

static gboolean run_equal(const void *a, const void *b)
{
    return memcmp(a, b, LONGEST_RUN) == 0;
}

void fuser_init(Fuser *fuser)
{
    fuser->by_kinds = g_hash_table_new(run_hash, run_equal);
    fuser->by_handler = g_hash_table_new(NULL, NULL);
    for (const Run *run = fused_runs; run->run; run++) {
        g_hash_table_add(fuser->by_kinds, (void *)run);
        g_hash_table_insert(fuser->by_handler, run->run, (void *)run);
    }
}

void fuser_clear(Fuser *fuser)
{
    g_hash_table_unref(fuser->by_kinds);
    g_hash_table_unref(fuser->by_handler);
}

GByteArray *block_kinds(const Cpu *cpu, const Block *block)
{
    const Op *end = block->slots[block->length - 1].next_op;
    GByteArray *kinds = g_byte_array_sized_new((guint)(end - block->ops));
    // The room of an Exit or a Skip never holds a handler's address.
    for (const Op *op = block->ops; op < end; op++) {
        const Run *run = g_hash_table_lookup(cpu->cache.fuser.by_handler, op->run);
        g_byte_array_append(kinds, &(uint8_t){run ? run->kinds[0] : KIND_NONE}, 1);
    }
    return kinds;
}

// Backwards, so that each op can take the run after which the fewest handlers follow.
void fuse_ops(const Cpu *cpu, Block *block)
{
    g_autoptr(GByteArray) kinds = block_kinds(cpu, block);
    g_autofree uint32_t *handlers = g_new0(uint32_t, kinds->len + 1);
    for (uint32_t i = kinds->len; i-- > 0;) {
        Run wanted = {.kinds = {kinds->data[i]}};
        handlers[i] = handlers[i + 1] + 1;
        for (uint32_t last = 1; last < MIN(LONGEST_RUN, kinds->len - i); last++) {
            if (wanted.kinds[0] == KIND_NONE || kinds->data[i + last] == KIND_NONE)
                break;
            wanted.kinds[last] = kinds->data[i + last];
            if (handlers[i + last + 1] >= handlers[i])
                continue;
            const Run *run = g_hash_table_lookup(cpu->cache.fuser.by_kinds, &wanted);
            if (run) {
                block->ops[i].run = run->run;
                handlers[i] = handlers[i + last + 1] + 1;
            }
        }
    }
}
