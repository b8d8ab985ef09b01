// Small files that would make libelf or libdw take gigabytes, or wait for ever.
#include "loader/descriptors.h"
#include "loader/lines.h"
#include "tests/loader/firmware.h"

// Builds a.elf, whose code is at 0x8000.
static void assemble(const char *text)
{
    g_free(scratch_file("a.s", text));
    g_free(run_ok("arm-none-eabi-gcc -mcpu=cortex-m3 -nostdlib -e f -Ttext=0x8000 a.s -o a.elf"));
}

static void assert_frame_source(FrameSource source)
{
    g_autoptr(Image) image = open_scratch("a.elf");
    const Descriptor *descriptor = image_descriptor(image, procedure_named(image, "f"));
    ck_assert_int_eq(descriptor->source, source);
    ck_assert_uint_eq(descriptor->frame_size, 4);
}

// The function f has these directives before its first instruction.
static void build(const char *directives, const char *sections)
{
    g_autofree char *text = g_strdup_printf(
        ".thumb; .cfi_sections .debug_frame; .global f; .type f, %%function\n"
        "f: .cfi_startproc\n%s\npush {lr}; .cfi_def_cfa_offset 4; pop {pc}; .cfi_endproc\n%s\n",
        directives, sections);
    assemble(text);
}

static const struct {
    const char *directives;
    FrameSource source;
} descriptions[] = {
    {".cfi_undefined 287; .cfi_escape 0x10, 4, 3, 0x07, 0xff, 0x7f", FRAME_FROM_CFI},
    {".rept 100; .cfi_remember_state; .cfi_restore_state; .endr", FRAME_FROM_CFI},
    {".cfi_escape 0x07, 0x80, 0x80, 0x80, 0x10", FRAME_FROM_CODE}, // register 2^25 is undefined
    {".rept 100; .cfi_remember_state; .endr", FRAME_FROM_CODE},
};

START_TEST(a_frame_that_asks_too_much_is_read_from_the_code)
{
    build(descriptions[_i].directives, "");
    assert_frame_source(descriptions[_i].source);
}
END_TEST

// IAR's linker puts a description before its CIE. This CIE ends with the test's four bytes.
static const struct {
    const char *bytes;
    FrameSource source;
} later_cies[] = {{"0, 0, 0, 0", FRAME_FROM_CFI}, {"0x07, 0xff, 0xff, 0x7f", FRAME_FROM_CODE}};

START_TEST(a_cie_is_judged_wherever_it_lies)
{
    g_autofree char *text =
        g_strdup_printf(".thumb; .global f; .type f, %%function; f: push {lr}; pop {pc}\n"
                        ".section .debug_frame; .word 16, 20, 0x8000, 4; .byte 0x41, 0x0e, 4, 0\n"
                        ".word 16, -1; .byte 1, 0, 2, 0x7c, 14, 0x0c, 13, 0, %s\n",
                        later_cies[_i].bytes);
    assemble(text);
    assert_frame_source(later_cies[_i].source);
}
END_TEST

// The unit's name is a string in the other file, which is a pipe that nothing writes to.
START_TEST(another_debug_file_is_not_opened)
{
    g_autofree char *pipe = scratch_path("pipe");
    g_autofree char *sections =
        g_strdup_printf(".section .gnu_debugaltlink; .asciz \"%s\"; .space 20, 1\n"
                        ".section .debug_abbrev; .byte 1, 0x11, 1, 3, 0xa1, 0x3e, 0, 0\n"
                        ".byte 2, 0x2e, 0, 0x11, 1, 0x12, 6, 0, 0, 0\n"
                        ".section .debug_info; .word 2f - 1f; 1: .short 4; .word 0; .byte 4\n"
                        ".byte 1; .word 0; .byte 2; .word 0x8000, 4; .byte 0; 2:",
                        pipe);
    build("", sections);
    g_free(run_ok("mkfifo pipe"));
    g_autoptr(Image) image = open_scratch("a.elf");
    ProcedureSource source;
    ck_assert(!image_procedure_source(image, procedure_named(image, "f"), &source));
}
END_TEST

// A linker would inflate such a section, so the size that it states is changed afterwards.
static const struct {
    const char *form;
    int offset; // of the size's top byte, in the section
} compressed[] = {{"zlib-gabi", 7}, {"zlib-gnu", 8}};

START_TEST(too_much_compressed_data_is_refused)
{
    build("", ".section .debug_str; .space 1000");
    g_free(run_ok("arm-none-eabi-objcopy --compress-debug-sections=%s a.elf", compressed[_i].form));
    image_unref(open_scratch("a.elf"));
    g_free(run_ok("start=$(readelf -SW a.elf | sed -n 's/.*debug_str *PROGBITS *[0-9]* //p') && "
                  "printf A | dd of=a.elf bs=1 conv=notrunc seek=$((0x${start%%%% *} + %d))",
                  compressed[_i].offset));
    g_autofree char *message = refusal_of("a.elf");
    assert_contains(message, "compressed sections hold more than 1024 MiB");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("hazards");
    TCase *tests = test_case(suite, "hazards");
    tcase_add_loop_test(tests, a_frame_that_asks_too_much_is_read_from_the_code, 0,
                        G_N_ELEMENTS(descriptions));
    tcase_add_loop_test(tests, a_cie_is_judged_wherever_it_lies, 0, G_N_ELEMENTS(later_cies));
    tcase_add_test(tests, another_debug_file_is_not_opened);
    tcase_add_loop_test(tests, too_much_compressed_data_is_refused, 0, G_N_ELEMENTS(compressed));
    return suite;
}
