// Stands in a build that has no compiler for its host, where no block is ever compiled.
#include "cpu/internal.h"

bool native_available(void)
{
    return false;
}

void native_clear(Native *native G_GNUC_UNUSED)
{
}

void native_flush(Native *native G_GNUC_UNUSED)
{
}

Op native_entry_op(void)
{
    g_assert_not_reached();
}
