#include "cpu/shadow/pool.h"

void pool_init(Pool *pool)
{
    *pool = (Pool){g_ptr_array_new_with_free_func(g_aligned_free), POOL_CHUNK_BYTES};
}

void pool_clear(Pool *pool)
{
    g_ptr_array_unref(pool->chunks);
}

void *pool_take(Pool *pool, size_t size, size_t alignment)
{
    size_t start = (pool->used + alignment - 1) / alignment * alignment;
    if (start + size > POOL_CHUNK_BYTES) {
        g_ptr_array_add(pool->chunks, g_aligned_alloc(1, POOL_CHUNK_BYTES, CACHE_LINE_BYTES));
        start = 0;
    }
    pool->used = start + size;
    return (char *)pool->chunks->pdata[pool->chunks->len - 1] + start;
}
