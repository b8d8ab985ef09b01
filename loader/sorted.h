// Arrays whose elements begin with a 32-bit address, or an AddressRange, and are sorted by it.
#pragma once

#include "loader/image.h"

// -1, 0 or 1.
static inline int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

// The sort is stable.
void sorted_sort(GArray *array);

// How many elements have an address of at most `address`, which lies `offset` bytes into each.
guint sorted_rank_by(const GArray *array, size_t offset, uint32_t address);
guint sorted_rank(const GArray *array, uint32_t address);

// The element of an array of disjoint ranges that holds `address`, or NULL.
const void *sorted_range_at(const GArray *ranges, uint32_t address);

// Sorts an array of AddressRange, and joins those that touch or overlap.
void sorted_join_ranges(GArray *ranges);

void ranges_add(GArray *ranges, uint32_t low, uint32_t high);

#define ARRAY_OF(Type) g_array_new(FALSE, TRUE, sizeof(Type))
