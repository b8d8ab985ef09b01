// GCC's torture programs on every engine: a seeded sample, or with THUMBPRINT_FULL all of them.
#include "tests/support/support.h"

#define TORTURE "PYTHONPATH=\"$SOURCE\" python3 -m tests.torture"

START_TEST(programs_pass_with_equal_profiles)
{
    const char *choice = is_full_run() ? "" : "--sample 5";
    g_autofree char *out = run_ok(TORTURE " --thumbprint \"$(command -v thumbprint)\" %s", choice);
    ck_assert_msg(g_regex_match_simple("\n[1-9]\\d+ passed, 0 failed\n$", out, 0, 0), "%s", out);
}
END_TEST

START_TEST(a_program_that_passes_only_under_qemu_fails)
{
    g_auto(Ran) ran = run(TORTURE " --thumbprint /bin/false --engine step --config m3 20000112-1");
    ck_assert_int_eq(ran.status, 1);
    assert_contains(ran.out, "20000112-1.elf: step: status 1");
    assert_contains(ran.out, "\n0 passed, 1 failed\n");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("torture");
    TCase *tcase = test_case(suite, "torture");
    tcase_add_test(tcase, programs_pass_with_equal_profiles);
    tcase_add_test(tcase, a_program_that_passes_only_under_qemu_fails);
    return suite;
}
