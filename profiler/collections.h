// Ways to index and combine the profile's arrays of plain rows.
#pragma once

#include "loader/sorted.h"

#include <glib.h>
#include <stddef.h>
#include <stdint.h>

// Numbers of rows in some array.
typedef struct {
    const uint32_t *items;
    uint32_t count;
} IndexList;

// An array's rows, grouped by one of their 32-bit fields. All keys from `key_limit` up, such as
// COUNTS_NONE, share one group.
typedef struct Groups Groups;

Groups *groups_new(const void *rows, size_t row_size, uint32_t row_count, size_t key_offset,
                   uint32_t key_limit);
void groups_free(Groups *groups);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Groups, groups_free)

#define GROUPS_BY(type, field, rows, row_count, key_limit)                                         \
    groups_new((rows), sizeof(type), (row_count), offsetof(type, field), (key_limit))

// Orders each group by comparing its rows. Until then, and among equals, the array's order holds.
void groups_sort(Groups *groups, GCompareFunc compare_rows);

IndexList groups_get(const Groups *groups, uint32_t key);

// Maps a pair of numbers to a number.
typedef GHashTable PairMap;

PairMap *pair_map_new(void);

// Gives the pair's number, which becomes `fresh` if it had none.
uint32_t pair_map_intern(PairMap *map, uint32_t first, uint32_t second, uint32_t fresh);

// Sorts the rows, and adds each one to the first that compares equal to it.
void array_coalesce(GArray *rows, GCompareFunc compare, void (*add)(void *sum, const void *more));

// A key that sorts by `first`, then by `second`.
static inline uint64_t pair_key(uint32_t first, uint32_t second)
{
    return (uint64_t)first << 32 | second;
}
