// Memory that is handed out in order and freed all at once.
//
// Calls and returns touch many small objects. Side by side they take few of the host's pages and
// cache lines, which malloc() would mix with everything else.
#pragma once

#include <glib.h>
#include <stdint.h>

enum { CACHE_LINE_BYTES = 64, POOL_CHUNK_BYTES = 256 << 10 };

typedef struct {
    GPtrArray *chunks;
    size_t used; // of the last one
} Pool;

void pool_init(Pool *pool);
void pool_clear(Pool *pool);

// `size` is at most a chunk's, and `alignment` at most a cache line's. The memory is not cleared.
void *pool_take(Pool *pool, size_t size, size_t alignment);

#define POOL_NEW(pool, type, count)                                                                \
    ((type *)pool_take(pool, (count) * sizeof(type), _Alignof(type)))
