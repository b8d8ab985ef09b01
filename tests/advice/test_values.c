// `run --values`, and the advice on constants, for firmware whose answers are in its source.
#include "tests/advice/firmware.h"

#define CONSTANTS "[.constant_arguments[] | [.function, .name, .argument, .value]] | sort"

static void setup(void)
{
    build_and_run("values", GCC, "", "values.c");
}

START_TEST(finds_variables_that_are_only_read)
{
    assert_query("inline values.tprof", ".never_written | sort",
                 "[\"gain\",\"neighbour\",\"rounds\",\"table\"]");
    assert_query("inline values.tprof", ".values.ram_freed", "1209");
    assert_command("inline values.tprof", 0, "observed run only");
    // All that never runs is the loop after the exit in start.c.
    assert_query("inline values.tprof", ".values | .code_bytes - .covered_bytes | . > 0 and . < 8",
                 "true");
}
END_TEST

START_TEST(start_up_ends_at_from)
{
    g_free(run_ok("thumbprint run -q --values --from later -o from.tprof values.elf"));
    assert_query("inline from.tprof",
                 ".never_written - [\"gain\",\"neighbour\",\"rounds\",\"table\"] | sort",
                 "[\"restored\",\"set_early\"]");
}
END_TEST

// The address of `point` never varies either, but it is on the stack.
START_TEST(finds_constant_arguments)
{
    assert_query("inline values.tprof", CONSTANTS " | map(select(.[0] != \"indexes\"))",
                 "[[\"floating\",\"second\",1,1069547520],[\"scale\",\"factor\",1,7],[\"wide\","
                 "\"second\",1,4294967298]]");
    assert_command("inline values.tprof", 0, "&table  array");
    assert_command("inline values.tprof", 0, "1.5  second");
}
END_TEST

START_TEST(finds_floats_in_their_own_registers)
{
    g_free(run_ok(
        "F=\"$SOURCE/tests/advice/firmware\"; arm-none-eabi-gcc -mcpu=cortex-m4 -mfloat-abi=hard "
        "-Os -g "
        "-ffreestanding -nostdlib -T \"$F/link.ld\" \"$F/start.c\" \"$F/values.c\" -o hard.elf && "
        "thumbprint run -q --values -o hard.tprof hard.elf"));
    assert_query("inline hard.tprof",
                 ".constant_arguments[] | select(.function == \"floating\") | [.register, .value]",
                 "[\"s0\",1069547520]");
}
END_TEST

START_TEST(finds_pointers_to_one_small_value)
{
    assert_query("inline values.tprof",
                 "[.by_value_arguments[] | [.function, .name, .offset, .size]]",
                 "[[\"reads_one\",\"point\",4,4]]");
}
END_TEST

START_TEST(a_dropped_parameter_is_not_given_the_value_of_its_register)
{
    build_and_run("dropped", CLANG, "", "dropped.c");
    assert_query("inline dropped.tprof", CONSTANTS, "[[\"external\",\"mode\",1,4]]");
}
END_TEST

START_TEST(works_without_debugging_information)
{
    build_and_run("bare", GCC, "-g0", "values.c");
    assert_query("inline bare.tprof",
                 ".constant_arguments[] | select(.function == \"scale\") | [.register, .value]",
                 "[\"r1\",7]");
    assert_query("inline bare.tprof", "[.by_value_arguments[].function]", "[\"reads_one\"]");
}
END_TEST

START_TEST(options_leave_parts_out)
{
    const char *lengths =
        "[.never_written, .constant_arguments, .by_value_arguments] | map(length)";
    assert_query("inline values.tprof --no-constants", lengths, "[0,0,1]");
    assert_query("inline values.tprof --no-promotion", lengths, "[4,4,0]");
}
END_TEST

START_TEST(engines_agree_and_nothing_else_changes)
{
    g_free(run_ok("set -e; for engine in step interpreter; do "
                  "thumbprint run -q --values --engine $engine -o e.tprof values.elf; cmp e.tprof "
                  "values.tprof; done"));
    g_free(run_ok("thumbprint run -q -o plain.tprof values.elf"));
    g_autofree char *with = query("report values.tprof", "[.total, .functions, .arcs]");
    assert_query("report plain.tprof", "[.total, .functions, .arcs]", with);
    assert_query("inline plain.tprof", "[.never_written, .constant_arguments, .values]",
                 "[[],[],null]");
}
END_TEST

START_TEST(merging_keeps_what_held_in_every_run)
{
    g_free(run_ok("thumbprint run -q --values --for 20000cycles -o short.tprof values.elf && "
                  "thumbprint run -q -o none.tprof values.elf && "
                  "thumbprint merge -o both.tprof short.tprof values.tprof && "
                  "thumbprint merge -o first.tprof none.tprof values.tprof && "
                  "thumbprint merge -o last.tprof values.tprof none.tprof"));
    const char *doubtful = "[(.never_written | any(. == \"late_write\")), (.constant_arguments | "
                           "any(.function == \"nearly\"))]";
    assert_query("inline short.tprof", doubtful, "[true,true]");
    assert_query("inline both.tprof", doubtful, "[false,false]");
    assert_query("inline both.tprof", ".never_written | length", "4");
    assert_query("inline first.tprof", ".values", "null");
    assert_query("inline last.tprof", ".values", "null");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("values");
    TCase *tests = test_case(suite, "values");
    tcase_add_unchecked_fixture(tests, setup, NULL);
    tcase_add_test(tests, finds_variables_that_are_only_read);
    tcase_add_test(tests, start_up_ends_at_from);
    tcase_add_test(tests, finds_constant_arguments);
    tcase_add_test(tests, finds_floats_in_their_own_registers);
    tcase_add_test(tests, finds_pointers_to_one_small_value);
    tcase_add_test(tests, a_dropped_parameter_is_not_given_the_value_of_its_register);
    tcase_add_test(tests, works_without_debugging_information);
    tcase_add_test(tests, options_leave_parts_out);
    tcase_add_test(tests, engines_agree_and_nothing_else_changes);
    tcase_add_test(tests, merging_keeps_what_held_in_every_run);
    return suite;
}
