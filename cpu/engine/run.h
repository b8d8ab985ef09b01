// The parts of the dispatcher that looking for idle loops needs too.
#pragma once

#include "cpu/engine/block.h"

// The block to run next, or NULL if a fault or a breakpoint comes first.
Block *run_prepare(Cpu *cpu);

// Steps from the slot until its block is left, or the clock reaches `end`.
void run_stepping(Cpu *cpu, const Slot *slot, uint64_t end);
