#include "profiler/store/untrusted.h"

#include <stdlib.h>

enum { FETCHES_FOR_A_PAGE = 4, SPARE_FETCHES = 1000, STEPS_BETWEEN_CHECKS = 100 };

// With views, virtual tables and functions shut off, a query can only scan tables.
static int allow_only_reading(void *data, int action, const char *table, const char *column,
                              const char *database, const char *view)
{
    (void)data, (void)table, (void)column, (void)database;
    bool reads = action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_PRAGMA;
    return !view && reads ? SQLITE_OK : SQLITE_DENY;
}

static int take_count(sqlite3 *db, int counter)
{
    int count = 0;
    int unused = 0;
    sqlite3_db_status(db, counter, &count, &unused, true);
    return count;
}

// SQLite does not notice a page that is linked from many places, so a scan could take for ever.
static int has_fetched_too_much(void *context)
{
    Untrusted *file = context;
    file->fetches_left -= take_count(file->db, SQLITE_DBSTATUS_CACHE_HIT);
    file->fetches_left -= take_count(file->db, SQLITE_DBSTATUS_CACHE_MISS);
    return file->fetches_left < 0;
}

void untrusted_open(Untrusted *file, const char *path, int64_t pages)
{
    // As immutable, SQLite takes no locks and looks for no journal beside the file.
    g_autofree char *absolute = realpath(path, NULL);
    g_autofree char *escaped = g_uri_escape_string(absolute ? absolute : path, "/", FALSE);
    g_autofree char *uri = g_strconcat("file:", escaped, "?immutable=1", NULL);
    sqlite3 *db = NULL;
    sqlite3_open_v2(uri, &db, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
    *file = (Untrusted){db, FETCHES_FOR_A_PAGE * pages + SPARE_FETCHES};
    sqlite3_progress_handler(db, STEPS_BETWEEN_CHECKS, has_fetched_too_much, file);
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_drop_modules(db, NULL);
    sqlite3_exec(db, "PRAGMA cell_size_check = ON", NULL, NULL, NULL);
    sqlite3_set_authorizer(db, allow_only_reading, NULL);
}

void untrusted_clear(Untrusted *file)
{
    g_clear_pointer(&file->db, sqlite3_close);
}

bool untrusted_table_is_plain(const Untrusted *file, const char *table)
{
    enum { DEFAULT_VALUE = 4, HIDDEN = 6 };
    g_autofree char *sql = g_strdup_printf("PRAGMA table_xinfo(%s)", table);
    g_autoptr(sqlite3_stmt) columns = NULL;
    sqlite3_prepare_v2(file->db, sql, -1, &columns, NULL);
    while (columns && sqlite3_step(columns) == SQLITE_ROW) {
        if (sqlite3_column_type(columns, DEFAULT_VALUE) != SQLITE_NULL ||
            sqlite3_column_int(columns, HIDDEN) != 0)
            return false;
    }
    return true;
}
