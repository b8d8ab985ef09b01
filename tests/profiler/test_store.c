// The saved profile: complete, repeatable, lasting, and harmless when damaged.
#include "profiler/store/schema.h"
#include "tests/profiler/profiles.h"
#include "tests/profiler/read_everything.h"

#define EVERYTHING "--timeline --measure wait_for_ticks --lr-sample 11"

static void make_profiles(void)
{
    make_profile("tasks", "tasks", "", EVERYTHING);
}

static int rounds(int quick)
{
    return is_full_run() ? 30 * quick : quick;
}

START_TEST(the_same_run_saves_the_same_bytes)
{
    g_free(run_ok(
        "mkdir -p elsewhere && cp tasks.elf elsewhere && thumbprint run -q --no-gmon --engine step "
        "-o elsewhere/again.tprof " EVERYTHING " elsewhere/tasks.elf && "
        "cmp tasks.tprof elsewhere/again.tprof"));
}
END_TEST

START_TEST(loading_loses_nothing)
{
    g_autoptr(Profile) profile = load_profile("tasks.tprof");
    save_profile(profile, "copy.tprof");
    g_free(run_ok("cmp tasks.tprof copy.tprof"));
}
END_TEST

START_TEST(it_carries_the_firmware)
{
    g_free(run_ok("sqlite3 tasks.tprof \"SELECT writefile('carried.elf', bytes) FROM files\" && "
                  "cmp tasks.elf carried.elf"));
    g_autofree char *sha256 = run_ok("printf '\"%%.64s\"' \"$(sha256sum tasks.elf)\"");
    g_free(run_ok("mkdir 'alone?#%%' && cp tasks.tprof 'alone?#%%'"));
    assert_query("report 'alone?#%/tasks.tprof'", ".run.sha256", sha256);
}
END_TEST

START_TEST(a_table_from_a_later_release_is_ignored)
{
    g_free(run_ok("cp tasks.tprof later.tprof && sqlite3 later.tprof \"CREATE TABLE more (x); "
                  "INSERT INTO checksums VALUES ('more', 0)\" && thumbprint report later.tprof"));
}
END_TEST

static const struct {
    const char *sql;
    const char *message;
} damages[] = {
    {"PRAGMA user_version = 2", "saved by a newer thumbprint"},
    {"PRAGMA application_id = 7", "not a thumbprint profile"},
    {"DROP TABLE arcs", "no such table: arcs"},
    {"DELETE FROM run", "'run' is empty"},
    {"DELETE FROM contexts WHERE id = 2", "row 2 of 'contexts'"},
    {"UPDATE arcs SET callee = 999", "arcs.callee is out of range"},
    {"UPDATE arcs SET callee = NULL", "of 'arcs' is wrong"},
    {"UPDATE contexts SET parent = id WHERE id = 3", "a call tree is malformed"},
    {"UPDATE slowest_contexts SET parent = 5", "a call tree is malformed"},
    {"UPDATE measured_calls SET measurement = 1", "of 'measured_calls' is wrong"},
    {"UPDATE timeline SET subject = 999 WHERE kind = 'task'", "timeline is malformed"},
    {"UPDATE instructions SET size = 0", "an instruction is out of place"},
    {"UPDATE run SET clock_hz = 0", "clock"},
    {"UPDATE run SET stop_reason = 'lunch'", "of 'run' is wrong"},
    {"UPDATE functions SET name = CAST(x'ff' AS TEXT)", "of 'functions' is wrong"},
    {"UPDATE instructions SET count = count + 1 WHERE id = 0",
     "'instructions' does not match its checksum"},
    {"UPDATE files SET bytes = substr(bytes, 1, 100)", "'files' does not match its checksum"},
    {"ALTER TABLE functions DROP symbol; ALTER TABLE functions ADD symbol AS (hex(zeroblob(1e8)))",
     "'functions' has a column that is not stored"},
    {"ALTER TABLE functions DROP symbol; ALTER TABLE functions ADD symbol DEFAULT 'each row'",
     "'functions' has a column that is not stored"},
    {"DROP TABLE firmware; CREATE VIEW firmware AS WITH RECURSIVE n(id) AS (SELECT 0 UNION ALL "
     "SELECT id + 1 FROM n) SELECT id, id AS rowid, '' AS sha256 FROM n",
     "damaged profile"},
};

START_TEST(damage_is_named)
{
    g_free(run_ok("cp tasks.tprof bad.tprof && sqlite3 bad.tprof \"%s\"", damages[_i].sql));
    assert_command("report bad.tprof", 125, damages[_i].message);
}
END_TEST

START_TEST(a_table_without_end_is_refused)
{
    g_free(run_ok("cp tasks.tprof endless.tprof && "
                  "python3 \"$SOURCE/tests/profiler/endless_table.py\" endless.tprof"));
    assert_command("report endless.tprof", 125, "damaged profile");
}
END_TEST

START_TEST(a_file_cut_short_is_refused)
{
    static const int sizes[] = {0, 10, 100, 5000, 60000};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_free(run_ok("head -c %d tasks.tprof >cut.tprof", sizes[i]));
        assert_command("report cut.tprof", 125, "cut.tprof: ");
    }
}
END_TEST

// A changed byte either is in nothing that matters, or is noticed.
START_TEST(a_changed_byte_never_changes_a_figure)
{
    g_autofree char *original_path = scratch_path("tasks.tprof");
    g_autofree char *path = scratch_path("flipped.tprof");
    g_autofree char *original = NULL;
    size_t size;
    ck_assert(g_file_get_contents(original_path, &original, &size, NULL));
    GRand *random = g_rand_new_with_seed(2);
    int refused = 0;
    for (int round = 0; round < rounds(40); round++) {
        g_autofree char *bytes = g_memdup2(original, size);
        int at = g_rand_int_range(random, 0, (int)size);
        while (bytes[at] == 0)
            at = (at + 1) % (int)size;
        bytes[at] = (char)(bytes[at] ^ g_rand_int_range(random, 1, 256));
        ck_assert(
            g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0644, NULL));
        g_autoptr(Profile) profile = profile_load(path, NULL);
        refused += !profile;
        if (profile) {
            save_profile(profile, "flipped.tprof");
            g_free(run_ok("cmp tasks.tprof flipped.tprof"));
        }
    }
    g_rand_free(random);
    ck_assert_int_gt(refused, rounds(20));
}
END_TEST

static void scramble_one_number(const Stored *stored, GRand *random)
{
    static const uint64_t values[] = {0,          1,         2,         3, 7, 1000, UINT32_MAX - 1,
                                      UINT32_MAX, INT64_MAX, UINT64_MAX};
    int tables = 0;
    while (store_tables[tables].name)
        tables++;
    const Table *table = &store_tables[g_rand_int_range(random, 0, tables)];
    if (table->holder == IN_STORED)
        return;
    Rows rows = table_rows(table, stored, 0);
    for (const Column *column = table->columns; column->name && rows.count > 0; column++) {
        bool number = column->type == COLUMN_NUMBER || column->type >= COLUMN_FUNCTION;
        if (number && g_rand_int_range(random, 0, 4) == 0)
            column_set(column,
                       rows.first + g_rand_int_range(random, 0, (int)rows.count) * rows.size,
                       values[g_rand_int_range(random, 0, G_N_ELEMENTS(values))]);
    }
}

// Saving gives wrong figures the right checksums, as someone who meant harm could.
START_TEST(whatever_loads_can_be_read)
{
    GRand *random = g_rand_new_with_seed(3);
    g_autofree char *path = scratch_path("scrambled.tprof");
    int loaded = 0;
    for (int round = 0; round < rounds(60); round++) {
        g_autoptr(Profile) profile = load_profile("tasks.tprof");
        scramble_one_number(
            &(Stored){.run = (RunInfo *)profile->run, .counts = (Counts *)profile->counts}, random);
        save_profile(profile, "scrambled.tprof");
        g_autoptr(Profile) scrambled = profile_load(path, NULL);
        if (scrambled)
            read_everything(scrambled);
        loaded += scrambled != NULL;
    }
    g_rand_free(random);
    ck_assert_int_gt(loaded, rounds(20));
    ck_assert_int_lt(loaded, rounds(60));
}
END_TEST

START_TEST(a_full_disk_keeps_the_old_profile)
{
    g_free(run_ok("mkdir full && cp tasks.tprof full/sum.tprof"));
    g_auto(Ran) ran = run(
        "trap '' XFSZ; ulimit -f 16; thumbprint merge -o full/sum.tprof tasks.tprof tasks.tprof");
    ck_assert_int_eq(ran.status, 125);
    assert_contains(ran.err, "cannot write full/sum.tprof");
    g_free(run_ok("cmp tasks.tprof full/sum.tprof && test \"$(ls -A full)\" = sum.tprof"));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("store");
    TCase *tcase = test_case(suite, "store");
    tcase_add_unchecked_fixture(tcase, make_profiles, NULL);
    tcase_add_test(tcase, the_same_run_saves_the_same_bytes);
    tcase_add_test(tcase, loading_loses_nothing);
    tcase_add_test(tcase, it_carries_the_firmware);
    tcase_add_test(tcase, a_table_from_a_later_release_is_ignored);
    tcase_add_loop_test(tcase, damage_is_named, 0, G_N_ELEMENTS(damages));
    tcase_add_test(tcase, a_table_without_end_is_refused);
    tcase_add_test(tcase, a_file_cut_short_is_refused);
    tcase_add_test(tcase, a_changed_byte_never_changes_a_figure);
    tcase_add_test(tcase, whatever_loads_can_be_read);
    tcase_add_test(tcase, a_full_disk_keeps_the_old_profile);
    return suite;
}
