// Opens a database that somebody else made, so that reading it takes time and memory in proportion
// to its size.
#pragma once

#include "profiler/store/schema.h"

typedef struct {
    sqlite3 *db;
    int64_t fetches_left; // of pages; past that, queries are interrupted
} Untrusted;

// It must not move until it is cleared. A failure shows in the first query.
void untrusted_open(Untrusted *file, const char *path, int64_t pages);
void untrusted_clear(Untrusted *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Untrusted, untrusted_clear)

// False if a column is computed or has a default, and so could give each row a huge value.
bool untrusted_table_is_plain(const Untrusted *file, const char *table);
