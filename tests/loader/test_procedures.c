// Which procedure each address belongs to, and what procedures are called.
#include "loader/symbols.h"
#include "tests/loader/exercise.h"
#include "tests/loader/firmware.h"

static Image *build_shapes(void)
{
    g_free(run_ok(BARE_GCC "-mcpu=cortex-m3 " FIRMWARE "shapes.S -o shapes.elf"));
    return open_scratch("shapes.elf");
}

static char *list_ranges(const Image *image)
{
    GString *text = g_string_new(NULL);
    size_t range_count = 0;
    size_t count = 0;
    const ProcedureRange *ranges = image_procedure_ranges(image, &range_count);
    const Procedure *procedures = image_procedures(image, &count);
    for (size_t i = 0; i < range_count; i++) {
        g_string_append_printf(text, "%x-%x %s\n", ranges[i].low, ranges[i].high,
                               procedures[ranges[i].procedure].name);
    }
    return g_string_free(text, FALSE);
}

START_TEST(hand_written_symbols_give_disjoint_ranges)
{
    g_autoptr(Image) image = build_shapes();
    g_autofree char *ranges = list_ranges(image);
    ck_assert_str_eq(ranges, "10-22 Reset_Handler\n"
                             "22-24 local_subroutine\n"
                             "24-26 exported_label\n"
                             "26-28 d_sized\n"
                             "28-2c outer\n"
                             "2c-2e nested\n"
                             "2e-30 outer\n"
                             "30-32 first\n"
                             "32-36 second\n"
                             "38-40 unsized\n"
                             "48-4c slides\n"
                             "4c-4e padded\n"
                             "50-54 sub_00000050\n"
                             "54-56 Default_Handler\n"
                             "56-58 worker\n"
                             "58-5a worker.part.0\n"
                             "5a-5c gone.constprop.0.isra.0\n"
                             "5c-5e __gnu_mcount_nc\n");
    ck_assert_uint_eq(procedure_named(image, "outer")->range_count, 2);
    ck_assert_uint_eq(procedure_named(image, "outer")->size, 6);
    exercise_image(image);
}
END_TEST

START_TEST(aliases_clones_and_the_hook_are_known)
{
    g_autoptr(Image) image = build_shapes();
    g_autofree char *aliases = g_strjoinv(" ", (char **)procedure_named(image, "a_weak")->aliases);
    ck_assert_str_eq(aliases, "a_weak b_local c_unsized e_sized");
    ck_assert_str_eq(procedure_named(image, "NMI_Handler")->name, "Default_Handler");
    ck_assert_ptr_null(procedure_named(image, "worker")->clone_of);
    ck_assert_str_eq(procedure_named(image, "worker.part.0")->clone_of, "worker");
    ck_assert_str_eq(procedure_named(image, "gone.constprop.0.isra.0")->clone_of, "gone");
    uint32_t hook = 0;
    ck_assert(image_mcount_hook(image, &hook));
    ck_assert_int_eq(image_procedure_at(image, hook)->kind, PROCEDURE_MCOUNT_HOOK);
    ck_assert_uint_eq(image_find_symbol(image, "again", NULL)->address, 0x18);
    ck_assert_uint_eq(image_find_symbol(image, "sub_00000050", NULL)->address, 0x50);
}
END_TEST

START_TEST(an_absolute_hook_has_an_address_but_no_procedure)
{
    g_free(scratch_file("pg.c", "void Reset_Handler(void) {}\n"));
    g_free(
        run_ok(BARE_GCC "-mcpu=cortex-m3 -pg pg.c -Wl,--defsym=__gnu_mcount_nc=0x3001 -o pg.elf"));
    g_autoptr(Image) image = open_scratch("pg.elf");
    uint32_t hook = 0;
    ck_assert(image_mcount_hook(image, &hook));
    ck_assert_uint_eq(hook, 0x3000);
    ck_assert_ptr_null(image_procedure_at(image, hook));
    ck_assert_int_eq(image_symbol_named(image, "__gnu_mcount_nc")->kind, SYMBOL_ABSOLUTE);
}
END_TEST

static void assert_not_found(const Image *image, const char *name, int code, const char *message)
{
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(image_find_procedure(image, name, &error));
    ck_assert_int_eq(error->code, code);
    assert_contains(error->message, message);
}

START_TEST(functions_are_found_by_any_of_their_names)
{
    g_free(scratch_file("a.c",
                        "static void helper(void) {}\n"
                        "int variable;\n"
                        "void Reset_Handler(void) { helper(); }\n"
                        "void rust(void) __asm__(\"_ZN4core3fmt5write17h0123456789abcdefE\");\n"
                        "void rust(void) {}\n"
                        "void v0(void) __asm__(\"_RNvNtCs1234_3app3dsp4step\");\n"
                        "void v0(void) {}\n"));
    g_free(scratch_file("b.c", "static void helper(void) {}\n"
                               "void other(void) { helper(); }\n"));
    g_free(scratch_file("c.cpp",
                        "namespace n { void once(int) {} void twice(int) {} void twice(char) {} }\n"
                        "template <class T> T pass(T x) { return x; }\n"
                        "template int pass(int);\n"));
    g_free(run_ok(BARE_GCC "-mcpu=cortex-m3 -fno-exceptions a.c b.c c.cpp -o names.elf"));
    g_autoptr(Image) image = open_scratch("names.elf");
    static const char *const spellings[][2] = {
        {"a.c:helper", "a.c:helper"},
        {"b.c:helper", "b.c:helper"},
        {"_ZN1n4onceEi", "n::once(int)"},
        {"n::once", "n::once(int)"},
        {"n::twice(char)", "n::twice(char)"},
        {"n::twice ( char )", "n::twice(char)"},
        {"pass<int>", "int pass<int>(int)"},
        {"core::fmt::write", "core::fmt::write"},
        {"_RNvNtCs1234_3app3dsp4step", "app::dsp::step"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        ck_assert_str_eq(procedure_named(image, spellings[i][0])->name, spellings[i][1]);
    assert_not_found(image, "helper", IMAGE_ERROR_AMBIGUOUS_NAME, "a.c:helper, b.c:helper");
    assert_not_found(image, "n::twice", IMAGE_ERROR_AMBIGUOUS_NAME,
                     "n::twice(int), n::twice(char)");
    assert_not_found(image, "reset_handler", IMAGE_ERROR_UNKNOWN_NAME, "names: Reset_Handler");
    assert_not_found(image, "core::write", IMAGE_ERROR_UNKNOWN_NAME, "names: core::fmt::write");
    assert_not_found(image, "absent", IMAGE_ERROR_UNKNOWN_NAME, "may have been inlined");
    assert_not_found(image, "variable", IMAGE_ERROR_UNKNOWN_NAME, "a variable");
    ck_assert_int_eq(image_find_symbol(image, "variable", NULL)->kind, SYMBOL_OBJECT);
}
END_TEST

// As ThreadX's PendSV_Handler does with ST's start-up file.
START_TEST(a_handler_outgrows_the_size_of_the_default_that_it_overrides)
{
    g_free(scratch_file("start.S", ".syntax unified; .thumb; .global Reset_Handler\n"
                                   ".thumb_func; Reset_Handler: b .\n"
                                   ".size Reset_Handler, 2\n"
                                   ".weak Handler; .thumb_set Handler, Reset_Handler\n"));
    g_free(scratch_file("port.S", ".syntax unified; .thumb; .global Handler\n"
                                  ".thumb_func; Handler: cpsid i; adds r0, #1; cpsie i; bx lr\n"));
    g_free(run_ok(BARE_GCC "-mcpu=cortex-m3 start.S port.S -o weak.elf"));
    g_autoptr(Image) image = open_scratch("weak.elf");
    ck_assert_uint_eq(image_symbol_named(image, "Handler")->size, 2);
    ck_assert_uint_eq(procedure_named(image, "Handler")->size, 8);
}
END_TEST

START_TEST(rust_twins_are_not_named_after_their_unit)
{
    g_free(scratch_file("twins.S",
                        ".file \"app.92a842c621288330-cgu.0\"; .thumb; .global Reset_Handler\n"
                        ".thumb_func; Reset_Handler: bx lr\n"
                        ".thumb_func; _ZN3app4step17h0123456789abcdefE: bx lr\n"
                        ".thumb_func; _ZN3app4step17hfedcba9876543210E: bx lr\n"));
    g_free(run_ok(BARE_GCC "-mcpu=cortex-m3 twins.S -o twins.elf"));
    g_autoptr(Image) image = open_scratch("twins.elf");
    ck_assert_str_eq(procedure_named(image, "_ZN3app4step17hfedcba9876543210E")->name,
                     "app::step#2");
}
END_TEST

START_TEST(twin_veneers_belong_to_no_source_file)
{
    g_free(scratch_file("far.c",
                        "void leaf(void) {}\n"
                        "__attribute__((section(\".one\"))) void one(void) { leaf(); }\n"
                        "__attribute__((section(\".two\"))) void two(void) { leaf(); }\n"));
    g_free(run_ok("arm-none-eabi-gcc -mcpu=cortex-m3 -nostdlib far.c -o far.elf -Wl,-e,one "
                  "-Wl,--section-start=.one=0x10000000,--section-start=.two=0x20000000"));
    g_autoptr(Image) image = open_scratch("far.elf");
    ck_assert_str_eq(procedure_named(image, "__leaf_veneer#2")->name, "__leaf_veneer#2");
}
END_TEST

START_TEST(a_name_that_would_expand_without_end_stays_mangled)
{
    // Each parameter is a template of the one before, twice.
    g_autoptr(GString) name = g_string_new("_Z1f1AIiiE");
    for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit != '\0'; digit++)
        g_string_append_printf(name, "S_IS%c_S%c_E", *digit, *digit);
    g_free(run_ok("echo 'void f(void) __asm__(\"%s\"); void f(void) {}' > bomb.c && " BARE_GCC
                  "bomb.c -o bomb.elf",
                  name->str));
    g_autoptr(Image) image = open_scratch("bomb.elf");
    ck_assert_str_eq(image_procedure_at(image, 0)->name, name->str);
}
END_TEST

static void assert_sized_as_nm_says(const Image *image)
{
    g_autofree char *listing = run_ok("arm-none-eabi-nm -S a.elf | grep -wF \"$(arm-none-eabi-nm "
                                      "--defined-only frames.o | awk '$2 == \"T\" {print $3}')\"");
    g_auto(GStrv) lines = g_strsplit(g_strchomp(listing), "\n", -1);
    ck_assert_uint_ge(g_strv_length(lines), 15);
    for (char **line = lines; *line != NULL; line++) {
        g_auto(GStrv) words = g_strsplit(*line, " ", -1);
        const Procedure *procedure = procedure_named(image, words[3]);
        ck_assert_uint_eq(procedure->address, g_ascii_strtoull(words[0], NULL, 16) & ~1U);
        ck_assert_uint_eq(procedure->size, g_ascii_strtoull(words[1], NULL, 16));
    }
}

static int count_kind(const Image *image, ProcedureKind kind)
{
    size_t count = 0;
    const Procedure *procedures = image_procedures(image, &count);
    int found = 0;
    for (size_t i = 0; i < count; i++)
        found += procedures[i].kind == kind;
    return found;
}

// Every function of the program is called, directly or through a pointer.
static void assert_rediscovered(const Image *image, const Image *stripped)
{
    static const char *const names[] = {
        "Reset_Handler", "run_program", "main",         "leaf",    "tail_caller",
        "fill",          "variadic",    "early_exit",   "choose",  "qsort",
        "compare",       "snprintf",    "_svfprintf_r", "_dtoa_r",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const Procedure *known = procedure_named(image, names[i]);
        const Procedure *found = image_procedure_at(stripped, known->address);
        ck_assert_msg(found != NULL && found->address == known->address, "%s is missed", names[i]);
        ck_assert_int_eq(found->thumb, known->thumb);
        ck_assert_msg(i == 0 || found->size >= known->size - 8, "%s is split", names[i]);
    }
}

START_TEST(compiled_code_is_divided_alike_with_and_without_symbols)
{
    Toolchain toolchain = toolchain_get(_i);
    g_autoptr(Image) image = build_frames("a.elf", toolchain);
    assert_sized_as_nm_says(image);
    // Flash and RAM are too far apart for a BL.
    ck_assert_int_ge(count_kind(image, PROCEDURE_VENEER), 2);
    g_free(
        run_ok("arm-none-eabi-strip -o bare a.elf && arm-none-eabi-objcopy -O ihex a.elf a.hex"));
    g_autoptr(Image) stripped = open_scratch("bare");
    g_autoptr(Image) hex = open_scratch("a.hex");
    assert_rediscovered(image, stripped);
    assert_rediscovered(image, hex);
    ck_assert_int_eq(count_kind(stripped, PROCEDURE_SWITCH_HELPER),
                     count_kind(image, PROCEDURE_SWITCH_HELPER));
    exercise_image(stripped);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("procedures");
    TCase *tests = test_case(suite, "procedures");
    tcase_add_test(tests, hand_written_symbols_give_disjoint_ranges);
    tcase_add_test(tests, aliases_clones_and_the_hook_are_known);
    tcase_add_test(tests, an_absolute_hook_has_an_address_but_no_procedure);
    tcase_add_test(tests, functions_are_found_by_any_of_their_names);
    tcase_add_test(tests, a_handler_outgrows_the_size_of_the_default_that_it_overrides);
    tcase_add_test(tests, rust_twins_are_not_named_after_their_unit);
    tcase_add_test(tests, twin_veneers_belong_to_no_source_file);
    tcase_add_test(tests, a_name_that_would_expand_without_end_stays_mangled);
    tcase_add_loop_test(tests, compiled_code_is_divided_alike_with_and_without_symbols, 0,
                        toolchain_count());
    return suite;
}
