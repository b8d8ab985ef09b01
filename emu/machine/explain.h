// Puts places, registers and endings into words. Every result is freed with g_free().
#pragma once

#include "emu/machine/loop.h"

// "main at main.c:12 (0x00000412)".
char *describe_code(const Machine *machine, uint32_t address);

char *describe_instruction(const Machine *machine, uint32_t address, bool thumb);

// "RCC.CR (0x40021000)", or only the address.
char *describe_register(const Machine *machine, uint32_t address);

// The board's name for it, or else the architecture's.
char *describe_exception(const Machine *machine, uint32_t number);

// "IRQ28 (TIM2, TIM2_IRQHandler)".
char *describe_irq(const Machine *machine, uint32_t irq);

// A sentence on the stack that has overflowed, or NULL if none has.
char *describe_stack_overflow(const Machine *machine);

// Several lines, safe for a terminal. `how` completes "The firmware ...". `overflow` and `loop` may
// be NULL.
char *explain_crash(Machine *machine, const char *how, const char *overflow);
char *explain_stuck(Machine *machine, const Loop *loop);
