// The limits of docs/limits.md: input past one is refused, and a run that reaches one says so.
#include "tests/emu/scenario.h"

// The address sanitizer reserves terabytes, so with it only time is capped.
#ifdef __SANITIZE_ADDRESS__
#define CAPS "ulimit -t 30; "
#else
#define CAPS "ulimit -t 5; ulimit -v 300000; "
#endif

#define LINES(section, count, line)                                                                \
    "(echo '" section "'; seq " #count " | sed 's/.*/" line "/') > in"

static const struct {
    const char *make;
    const char *arguments;
    const char *message;
} too_much[] = {
    {"truncate -s 513M in", "in", "in: larger than 512 MiB"},
    {"truncate -s 257M in", "in@0", "in: larger than 256 MiB"},
    {"yes '<field></field>' | head -1048577 > in", "--svd in fw.elf",
     "more than 1048576 registers"},
    {"true", "$(seq 16 | sed 's/.*/--load fw.elf/') fw.elf", "1 to 16 files"},
    {"truncate -s 257M in", "--svd in fw.elf", "in: larger than 256 MiB"},
    {"(echo '<device>'; yes '<a>' | head -64) > in", "--svd in fw.elf",
     "in:65: elements are nested more than 64 deep"},
    {"truncate -s 257M in", "--feed 0x40000000=in fw.elf", "in: larger than 256 MiB"},
    {"true", "--board /dev/zero fw.elf", "/dev/zero: larger than 32 MiB"},
    {LINES("[registers]", 100000, "0x40000000 = &"), "--board in fw.elf",
     "in:100001: the file has more than 100000 lines"},
    {LINES("[memory]", 257, "ram = &000, 1K"), "--board in fw.elf", "at most 256 areas"},
    {LINES("[memory]", 65, "flash = 0, 64M"), "--board in fw.elf", "at most 4 GiB"},
    {LINES("[memory]", 17, "flash = 0x&00000, 1K"), "--board in --wait-states 1 fw.elf",
     "at most 16 areas of flash"},
    {LINES("", 257, "[device D&]\\ntype = pl011"), "--board in fw.elf", "at most 256 devices"},
    {LINES("[functions]", 4097, "main = &"), "--board in fw.elf", "at most 4096 functions"},
    {LINES("[irq]", 1025, "1 = &ms"), "--board in fw.elf", "at most 1024 periodic"},
};

START_TEST(input_past_a_limit_is_refused)
{
    build_firmware("int main(void) { return 0; }", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(too_much); i++) {
        g_auto(Ran) ran =
            run("rm -f in; %s; " CAPS "thumbprint run %s", too_much[i].make, too_much[i].arguments);
        assert_contains(ran.err, too_much[i].message);
        ck_assert_int_eq(ran.status, 125);
    }
}
END_TEST

// clang-format off
static const struct {
    const char *code;
    const char *options;
    int status;
    const char *cut;
} long_runs[] = {
    {CODE(NOINLINE void leaf(void) {} int main(void) { for (int i = 0; i < 530000; i++) leaf(); return 0; }),
     "-q --timeline", 0, "524,288 calls in the timeline"},
    {CODE(int main(void) { for (uint32_t at = 0x30000000;; at += 4096) REG(at) = 1; }),
     "", 134, "64 MiB of RAM that the board does not have"},
    {CODE(int main(void) { for (uint32_t at = 0x50000000;; at += 4) REG(at) = 1; }),
     "", 134, "1,048,576 unmodelled words"},
    {CODE(NOINLINE int down(int n) { return n ? down(n - 1) ^ n : 0; }
          int main(void) { __asm volatile("mov sp, %0" ::"r"(0x21F00000)); quit(!down(1100000)); }),
     "--board mps2-an385", 0, "1,048,576 open calls"},
    // The last takes seconds, and so runs only in a full test.
    {CODE(int main(void) { for (uint32_t i = 0; i < 4100; i++) {
              while (!(REG8(0x50000000 + 4 * i) & 1)) {}
              for (volatile int delay = 0; delay < 25000; delay++) {} } return 0; }),
     "", 0, "4,096 assumptions"},
};
// clang-format on

START_TEST(a_run_that_reaches_a_limit_says_what_was_cut)
{
    build_firmware(long_runs[_i].code, NULL);
    g_auto(Ran) ran = run("thumbprint run -o fw.tprof %s fw.elf", long_runs[_i].options);
    ck_assert_int_eq(ran.status, long_runs[_i].status);
    assert_contains(ran.err, long_runs[_i].cut);
    g_autofree char *report = run_ok("thumbprint report -n 1 fw.tprof");
    assert_contains(report, long_runs[_i].cut);
}
END_TEST

START_TEST(a_procedure_too_large_to_examine_is_no_null_frame)
{
    build_firmware(CODE(int main(void) { __asm volatile("bx lr; .space 5 << 20"); }),
                   "-Wl,--defsym=FLASH=0x08000000");
    g_autofree char *kind = run_ok(
        "thumbprint procs --json fw.elf | jq -j '.procedures[] | select(.name == \"main\").kind'");
    ck_assert_str_eq(kind, "frame");
}
END_TEST

#ifndef __SANITIZE_ADDRESS__
// The machine fits under this cap, but a million open calls do not.
START_TEST(running_out_of_memory_is_a_message)
{
    build_firmware(CODE(int main(void) { __asm volatile("push {lr}; bl main"); }),
                   "-Wl,--defsym=RAM=0x30000000");
    g_free(scratch_file("deep.ini", "[memory]\nram = 0x2fc00000, 4M\n"));
    g_auto(Ran) deep = run("echo old > fw.tprof; ulimit -v 200000; "
                           "thumbprint run --board deep.ini -o fw.tprof fw.elf");
    ck_assert_str_eq(deep.err, "thumbprint: out of memory\n");
    ck_assert_int_eq(deep.status, 125);
    g_free(run_ok("grep -qx old fw.tprof"));

    g_free(scratch_file("wide.ini", "[memory]\nram = 0x80000000, 1024M\n"));
    g_auto(Ran) wide = run(CAPS "thumbprint run --board wide.ini fw.elf");
    assert_contains(wide.err, "wide.ini:2: the host has no room");
    ck_assert_int_eq(wide.status, 125);
}
END_TEST
#endif

Suite *test_suite(void)
{
    Suite *suite = suite_create("limits");
    TCase *tcase = test_case(suite, "limits");
    tcase_add_test(tcase, input_past_a_limit_is_refused);
    tcase_add_loop_test(tcase, a_run_that_reaches_a_limit_says_what_was_cut, 0,
                        G_N_ELEMENTS(long_runs) - !is_full_run());
    tcase_add_test(tcase, a_procedure_too_large_to_examine_is_no_null_frame);
#ifndef __SANITIZE_ADDRESS__
    tcase_add_test(tcase, running_out_of_memory_is_a_message);
#endif
    return suite;
}
