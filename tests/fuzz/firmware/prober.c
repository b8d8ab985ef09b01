// Touches what boards and options can change: memory, registers, interrupts and functions.
#include <stdint.h>

#define REG(address) (*(volatile uint32_t *)(address))
#define KEEP __attribute__((noipa, used))

enum { STACK_TOP = 0x20001000 };

volatile uint32_t total;

KEEP void ADC_IRQHandler(void)
{
    total += REG(0x40000004);
}

KEEP int self_test(void)
{
    return (int)total;
}

KEEP void probe(uint32_t base)
{
    for (uint32_t offset = 0; offset < 0x40; offset += 4)
        REG(base + offset) = REG(base + offset) | 1;
}

KEEP int main(void)
{
#if __ARM_ARCH_PROFILE == 'M'
    REG(0xE000E100) = UINT32_MAX;
#endif
    total = self_test();
    for (const char *text = "OK\n"; *text; text++)
        REG(0x4000C000) = *text;
    probe(0x40000000);
    probe(0x40001000);
    while (!(REG(0x40000000) & 0x100))
        continue;
    probe(0x10000000);
    return 0;
}

#if __ARM_ARCH_PROFILE == 'M'

KEEP void Reset_Handler(void)
{
    for (;;)
        main();
}

__attribute__((section(".vectors"), used)) static const void *const vectors[22] = {
    [0] = (void *)STACK_TOP,
    [1] = Reset_Handler,
    [16 ... 21] = ADC_IRQHandler,
};

#else

__attribute__((section(".vectors"), naked)) void Reset_Handler(void)
{
    __asm__("mov sp, #0x8000\n 1: bl main\n b 1b");
}

#endif
