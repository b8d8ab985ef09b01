// A fused handler takes an input from an earlier op only if nothing has written the register since.
// Random programs seldom have the long runs in which a mistake would show.
#include "cpu/engine/shape.h"
#include "tests/support/snippet.h"

// The digits are those of the last instruction: how far back its `d`, `n` and `m` were worked out.
static const struct {
    const char *code;
    uint16_t digits;
} examples[] = {
    {"add r4, r0, #8; ldr r5, [r4]", 010},
    {"add r4, r0, #8; mov r5, #4; mov r6, #1; str r6, [r4, r5]", 0132},
    {"mov r4, #1; mov r5, #2; strd r4, r5, [r0]", 0201},
    {"add r4, r0, #8; add r4, r0, #16; ldr r5, [r4]", 010},
    {"add r4, r0, #8; cmp r4, #0; beq end; ldr r5, [r4]", 030},
    {"add r4, r0, #8; str r4, [r0]; ldr r5, [r4]", 020},
    {"add r4, r0, #8; ldr r6, [r4], #4; ldr r5, [r4]", 0},
    {"add r4, r0, #8; strb r6, [r4, #4]!; ldr r5, [r4]", 0},
    {"add r4, r0, #8; stmia r4!, {r5, r6}; ldr r5, [r4]", 0},
    {"mov r4, #1; ldmia r0, {r4, r6}; add r5, r4, #1", 0},
    {"mov r4, #1; pop {r4, r6}; add r5, r4, #1", 0},
    {"mov r4, #1; ldrd r4, r6, [r0]; add r5, r4, #1", 0},
    {"mov r4, #1; ldrd r6, r4, [r0]; add r5, r4, #1", 0},
    {"mov r4, #1; vmov r4, s0; add r5, r4, #1", 0},
    {"mov r4, #1; cmp r0, #0; it eq; addeq r4, r1, #2; add r5, r4, #1", 010}, // from the selection
    {"mov r4, #1; .rept 6; mov r6, #2; .endr; add r5, r4, #1", 070},
    {"mov r4, #1; .rept 7; mov r6, #2; .endr; add r5, r4, #1", 0},
};

START_TEST(inputs_come_from_the_op_that_last_wrote_them)
{
    g_autoptr(GBytes) image = snippet_assemble("cortex-m4", "", examples[_i].code);
    g_autoptr(Cpu) cpu = snippet_load("cortex-m4", image, ENGINE_INTERPRETER);
    snippet_start(cpu);
    Block *block = block_translate(cpu);
    const Op *last = block->slots[block->length - 2].op; // before the branch at "end"
    g_autoptr(GArray) shapes = block_shapes(cpu, block);
    const Shape *shape = &g_array_index(shapes, Shape, 0);
    while (shape->op != last)
        shape++;
    ck_assert_uint_eq(shape->forwards, examples[_i].digits);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("differential/shapes");
    tcase_add_loop_test(test_case(suite, "forwards"), inputs_come_from_the_op_that_last_wrote_them,
                        0, G_N_ELEMENTS(examples));
    return suite;
}
