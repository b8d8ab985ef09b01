// SVD files: what they expand to, and their mistakes.
#include "emu/board/svd.h"
#include "tests/emu/scenario.h"

static const struct {
    const char *name;
    uint32_t address, size, reset_value;
} registers[] = {
    {"DMA0.STATUS", 0x40000000, 4, 8},           {"DMA0.SHADOW", 0x40000004, 4, 8},
    {"DMA0.HALFL", 0x40000008, 2, 0x34},         {"DMA0.HALFH", 0x4000000A, 2, 0x34},
    {"DMA0.PLAIN", 0x4000000C, 4, 0x11},         {"DMA1.FAR", 0x40001010, 4, 8},
    {"DMA1.CH[3].DATA[2]", 0x40001178, 4, 0x22}, {"DMA0.LIKE", 0x40000014, 2, 0x34},
};

// Each turns the example into what some tool would have saved.
static const char *const savings[] = {
    "cat",
    "(printf '\\357\\273\\277'; sed 's/$/\\r/'; printf '\\032')",
    "iconv -t UTF-16",
    "(printf '\\n  '; cat)",
    "sed 's/utf-8/windows-1252/; s/Example/10 \\xb5s/'",
};

static Board *load_example(const char *saving)
{
    g_free(run_ok("%s < \"$SOURCE/tests/boards/firmware/chip.svd\" > chip.svd", saving));
    g_autofree char *path = scratch_path("chip.svd");
    Board *board = board_new("test");
    ck_assert(svd_load(board, path, NULL));
    return board;
}

START_TEST(registers_are_inherited_and_expanded)
{
    g_autoptr(Board) board = load_example(savings[_i]);
    ck_assert_uint_eq(g_hash_table_size(board->registers), 2 * (7 + 4 * 3));
    for (size_t i = 0; i < G_N_ELEMENTS(registers); i++) {
        const BoardRegister *reg = board_register_at(board, registers[i].address);
        ck_assert_ptr_nonnull(reg);
        ck_assert_str_eq(reg->name, registers[i].name);
        ck_assert_uint_eq(reg->size, registers[i].size);
        ck_assert_uint_eq(reg->reset_value, registers[i].reset_value);
    }
    g_autofree char *fields = board_describe_bits(board, 0x40001010, 0x428);
    ck_assert_str_eq(fields, "DMA1.FAR (BUSY, LEVEL, DONEB)");
}
END_TEST

// clang-format off
static const char program[] = CODE(
    void ADC_IRQHandler(void) { quit(REG8(0x4000000A) + REG(0x40000130)); }
    int main(void) { while (REG(0x40001000) & 8) {} enable_irq(5); for (;;) sleep(); });
// clang-format on

START_TEST(a_run_uses_names_and_reset_values)
{
    g_free(scratch_file("data", "30"));
    check_scenario(&(Scenario){
        "svd",
        program,
        .options = "--svd \"$SOURCE/tests/boards/firmware/chip.svd\" --irq second=1ms "
                   "--feed 'dma0->ch[1].data[0]=data'",
        .status = 0x34 + 30,
        .says = {"DMA1.STATUS (BUSY)"},
        .assumptions = "40001000=0",
    });
}
END_TEST

#define IN_PERIPHERAL(text)                                                                        \
    "<device><peripherals>\n<peripheral><name>P</name><baseAddress>0</"                            \
    "baseAddress><registers>\n" text "</registers></peripheral></peripherals></device>"
#define PLACED "<addressOffset>0</addressOffset>"
#define ARRAY(count) "<name>A%s</name>" PLACED "<dimIncrement>0</dimIncrement><dim>" #count "</dim>"

static const char *const mistakes[][2] = {
    {"", ":1: bad XML"},
    {"\n\n<html/>", ":3: is not an SVD file"},
    {IN_PERIPHERAL("<register></cluster>"), ":3: bad XML: mismatched tag"},
    {IN_PERIPHERAL("<register>" PLACED "</register>"), ":3: the register has no <name>"},
    {IN_PERIPHERAL("<register><name>R</name></register>"),
     ":3: the register R has no <addressOffset>"},
    {IN_PERIPHERAL("<register>\n<size>big</size></register>"), ":4: <size> is 'big'"},
    {IN_PERIPHERAL("<field/>"), ":3: a <field> cannot lie in a <peripheral>"},
    {IN_PERIPHERAL("<register derivedFrom='Q'><name>R</name></register>"),
     ":3: derivedFrom names no other register: 'Q'"},
    {IN_PERIPHERAL("<register derivedFrom='Q'><name>R</name></register><register "
                   "derivedFrom='R'><name>Q</name></register>"),
     ":3: derivedFrom goes in a circle"},
    {IN_PERIPHERAL("<cluster><name>A</name>" PLACED
                   "<cluster derivedFrom='A'><name>B</name></cluster></cluster>"),
     "the limit of 64 levels"},
    {IN_PERIPHERAL("<register>" ARRAY(3) "<dimIndex>a,b</dimIndex></register>"), "fewer names"},
    {IN_PERIPHERAL("<register>" ARRAY(4000000000) "</register>"),
     ":3: the register A%s passes the limit of 1048576"},
    {IN_PERIPHERAL("<cluster>" ARRAY(2000) "\n<register>" ARRAY(2000) "</register></cluster>"),
     ":4: the register A%s passes the limit of 1048576"},
};

START_TEST(a_mistake_is_reported_with_its_line)
{
    g_autofree char *path = scratch_file("bad.svd", mistakes[_i][0]);
    g_autoptr(Board) board = board_new("test");
    g_autoptr(GError) error = NULL;
    ck_assert(!svd_load(board, path, &error));
    assert_contains(error->message, "bad.svd:");
    assert_contains(error->message, mistakes[_i][1]);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("svd");
    TCase *tcase = test_case(suite, "svd");
    tcase_add_loop_test(tcase, registers_are_inherited_and_expanded, 0, G_N_ELEMENTS(savings));
    tcase_add_test(tcase, a_run_uses_names_and_reset_values);
    tcase_add_loop_test(tcase, a_mistake_is_reported_with_its_line, 0, G_N_ELEMENTS(mistakes));
    return suite;
}
