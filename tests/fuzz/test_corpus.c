// Replays the fuzz targets' seeds, and every input that once found a fault.
#include "tests/fuzz/targets.h"
#include "tests/support/support.h"

#include <unistd.h>

static void make_seeds(void)
{
    g_free(run_ok("\"$SOURCE\"/tests/fuzz/seeds.sh"));
}

// Gives how many files there were.
static int replay_folder(const FuzzTarget *target, const char *parent, bool must_be_accepted)
{
    g_autofree char *folder = g_build_filename(parent, target->name, NULL);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    int count = 0;
    for (const char *name; files && (name = g_dir_read_name(files)) != NULL; count++) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autoptr(GBytes) input = read_file(path);
        g_printerr("%s\n", path); // a finding aborts
        bool accepted = fuzz_run(target, input);
        ck_assert_msg(accepted || !must_be_accepted, "%s is refused", path);
    }
    return count;
}

// A seed that is refused would start the fuzzer far from the code that matters.
START_TEST(the_corpus_does_no_harm)
{
    const FuzzTarget *target = &fuzz_targets[_i];
    g_autofree char *written_seeds = source_path("tests/fuzz/seeds");
    g_autofree char *findings = source_path("tests/fuzz/findings");
    ck_assert_int_eq(chdir(g_getenv("SCRATCH")), 0);
    fuzz_prepare();
    int seeds = replay_folder(target, "seeds", true) + replay_folder(target, written_seeds, true);
    ck_assert_int_gt(seeds, 0);
    replay_folder(target, findings, false);
}
END_TEST

Suite *test_suite(void)
{
    int count = 0;
    while (fuzz_targets[count].name)
        count++;
    Suite *suite = suite_create("corpus");
    TCase *tcase = test_case(suite, "corpus");
    tcase_add_unchecked_fixture(tcase, make_seeds, NULL);
    tcase_add_loop_test(tcase, the_corpus_does_no_harm, 0, count);
    return suite;
}
