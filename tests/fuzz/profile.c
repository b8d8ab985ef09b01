// Saved profiles, through to every report, export, gate and piece of advice.
//
// An input is either a profile, or a list of edits to the rows of one. Mutated bytes try SQLite and
// the reader, and edits try all that lies behind them.
#include "profiler/store/schema.h"
#include "tests/fuzz/targets.h"
#include "tests/profiler/read_everything.h"

// The linker puts this in the place of table_checksum(). Whoever can change a table can also give
// it the right checksum, and here that is always 0.
// NOLINTBEGIN(clang-diagnostic-reserved-identifier)
uint32_t __wrap_table_checksum(const Table *table, const Stored *stored);
uint32_t __wrap_table_checksum(const Table *table G_GNUC_UNUSED, const Stored *stored G_GNUC_UNUSED)
{
    return 0;
}
// NOLINTEND(clang-diagnostic-reserved-identifier)

typedef enum {
    EDIT_SMALL,
    EDIT_ADD,
    EDIT_EXTREME,
    EDIT_WORD,
    EDIT_TEXT,
    EDIT_COPY_CELL,
    EDIT_WHOLE_COLUMN,
    EDIT_REPEAT_ROW,
    EDIT_DROP_ROWS,
    EDIT_FILE, // its bytes, once the rows are done
    EDIT_KINDS,
} EditKind;

typedef struct {
    uint8_t kind, table, column, row;
    uint8_t operand[4];
} Edit;

static char *new_value(const Edit *edit, const char *table, const char *column)
{
    static const char *const extremes[] = {
        "NULL", "0",  "2147483647",          "2147483648",           "4294967294", "4294967295",
        "-1",   "-2", "9223372036854775807", "-9223372036854775808", "''",         "zeroblob(3)",
    };
    const uint8_t *operand = edit->operand;
    uint32_t word = 0;
    memcpy(&word, operand, sizeof word);
    switch (edit->kind % EDIT_KINDS) {
    case EDIT_SMALL:
        return g_strdup_printf("%u", operand[0] % 16);
    case EDIT_ADD:
        return g_strdup_printf("%s + %d", column, (int8_t)operand[0]);
    case EDIT_WORD:
        return g_strdup_printf("%u", word);
    case EDIT_TEXT:
        return g_strdup_printf("CAST(x'%08x' AS TEXT)", word);
    case EDIT_COPY_CELL:
        return g_strdup_printf("(SELECT %s FROM %s WHERE id <= %u ORDER BY id DESC)", column, table,
                               operand[0]);
    default:
        return g_strdup(extremes[operand[0] % G_N_ELEMENTS(extremes)]);
    }
}

static const Table *table_of(const Edit *edit)
{
    size_t tables = 1;
    while (store_tables[tables].name)
        tables++;
    return &store_tables[edit->table % tables];
}

// A profile from an earlier release lacks the tables that were added since.
static bool has_table(sqlite3 *db, const Table *table)
{
    return sqlite3_table_column_metadata(db, NULL, table->name, NULL, NULL, NULL, NULL, NULL,
                                         NULL) == SQLITE_OK;
}

static char *statement_for(const Edit *edit)
{
    const Table *table = table_of(edit);
    g_autofree char *list = table_column_list(table, false);
    g_auto(GStrv) columns = g_strsplit(list, ", ", -1);
    const char *column = columns[1 + edit->column % (g_strv_length(columns) - 1)];
    const char *name = table->name;
    g_autofree char *row = g_strdup_printf("%u %% (SELECT count(*) FROM %s)", edit->row, name);
    g_autofree char *value = new_value(edit, name, column);
    switch (edit->kind % EDIT_KINDS) {
    case EDIT_WHOLE_COLUMN:
        return g_strdup_printf("UPDATE %s SET %s = %s", name, column, value);
    case EDIT_REPEAT_ROW:
        return g_strdup_printf("INSERT INTO %s SELECT NULL%s FROM %s WHERE id = %s", name,
                               strchr(list, ','), name, row);
    case EDIT_DROP_ROWS:
        return g_strdup_printf("DELETE FROM %s WHERE id >= %s", name, row);
    default:
        return g_strdup_printf("UPDATE %s SET %s = %s WHERE id = %s", name, column, value, row);
    }
}

static void edit_rows(const char *path, const Edit *edits, size_t count)
{
    g_autoptr(sqlite3) db = NULL;
    g_assert_true(sqlite3_open(path, &db) == SQLITE_OK);
    sqlite3_exec(db, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", NULL, NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        if (edits[i].kind % EDIT_KINDS == EDIT_FILE || !has_table(db, table_of(&edits[i])))
            continue;
        g_autofree char *statement = statement_for(&edits[i]);
        if (sqlite3_exec(db, statement, NULL, NULL, NULL) != SQLITE_OK)
            g_error("%s: %s", statement, sqlite3_errmsg(db));
    }
}

// libFuzzer sees no coverage inside SQLite, so it would soon stop mutating whole files.
static void edit_bytes(const char *path, const Edit *edits, size_t count)
{
    size_t size = 0;
    uint8_t *bytes = g_bytes_unref_to_data(read_file(path), &size);
    for (const Edit *edit = edits; edit < edits + count; edit++) {
        size_t offset = (edit->table << 8 | edit->column) % (size - sizeof edit->operand);
        if (edit->kind % EDIT_KINDS == EDIT_FILE)
            memcpy(bytes + offset, edit->operand, 1 + edit->row % sizeof edit->operand);
    }
    g_autoptr(GBytes) edited = g_bytes_new_take(bytes, size);
    write_file(path, edited);
}

// The number of bytes after the last whole edit chooses the profile.
static void write_edited(const char *path, GBytes *input)
{
    static const char *const originals[] = {FIXTURE("tasks.tprof"), FIXTURE("program.tprof"),
                                            FIXTURE("full.tprof")};
    size_t size = 0;
    const Edit *edits = g_bytes_get_data(input, &size);
    g_autoptr(GBytes) original =
        read_file(originals[size % sizeof *edits % G_N_ELEMENTS(originals)]);
    write_file(path, original);
    edit_rows(path, edits, size / sizeof *edits);
    edit_bytes(path, edits, size / sizeof *edits);
}

bool fuzz_profile(GBytes *input)
{
    enum { MOST_EDITS = 32 };
    if (g_bytes_get_size(input) > MOST_EDITS * sizeof(Edit))
        write_file("input.tprof", input);
    else
        write_edited("input.tprof", input);
    g_autoptr(Profile) profile = profile_load("input.tprof", NULL);
    if (!profile)
        return false;
    read_everything(profile);
    return advise(profile, NULL);
}
