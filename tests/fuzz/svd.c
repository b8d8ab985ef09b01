// CMSIS-SVD files, and the questions that a run asks of their registers.
#include "emu/board/file.h"
#include "tests/fuzz/targets.h"

static void look_up(Board *board, uint32_t address)
{
    const BoardRegister *reg = board_register_at(board, address);
    g_assert_nonnull(reg);
    uint32_t found = 0;
    board_find_register(board, reg->name, &found, NULL);
    g_free(board_describe_bits(board, address + 1, UINT32_MAX));
}

bool fuzz_svd(GBytes *input)
{
    enum { MOST_LOOKED_UP = 32 };
    write_file("chip.svd", input);
    g_autoptr(Board) board = board_load("auto", "chip.svd", NULL);
    if (!board)
        return false;
    GHashTableIter registers;
    void *address = NULL;
    g_hash_table_iter_init(&registers, board->registers);
    for (int i = 0; i < MOST_LOOKED_UP && g_hash_table_iter_next(&registers, &address, NULL); i++)
        look_up(board, GPOINTER_TO_UINT(address));
    uint32_t found = 0;
    g_autoptr(GError) error = NULL;
    board_find_register(board, "DMA0->STATE", &found, &error);
    board_interrupt_name(board, 5);
    return true;
}
