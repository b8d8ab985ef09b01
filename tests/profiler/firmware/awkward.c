// Functions that are hard to write out: by their names, or by where they lie.
#include "firmware.h"

volatile uint32_t sink;

WHOLE void bystander(void)
{
    sink = 2;
}

// Named as GCC names its clones, which gprof does not see.
static void split_part(void) __asm__("split.part.0");
static void orphan(void) __asm__("orphan.isra.0");

WHOLE static void split_part(void)
{
    sink = 3;
}

WHOLE void split(void)
{
    split_part();
    sink = 4;
}

WHOLE static void orphan(void)
{
    sink = 5;
}

__attribute__((section(".ram_code"))) WHOLE void in_ram(void)
{
    sink = 6;
}

int main(void)
{
    static uint16_t written[2] __attribute__((aligned(4)));
    bystander();
    split();
    split();
    split_part();
    orphan();
    in_ram();
    // movs r0, #N; bx lr
    ((volatile uint16_t *)written)[0] = 0x2007;
    ((volatile uint16_t *)written)[1] = 0x4770;
    __asm__ volatile("dsb\n isb");
    return ((int (*)(void))((uint32_t)written | 1))() - 7;
}
