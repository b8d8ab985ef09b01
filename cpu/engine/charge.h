// The cycles that depend on data, as the fast engines work them out. The caller adds them to the
// clock and to the instruction's tally. A block's `most_cycles` allows for them.
#pragma once

#include "cpu/engine/block.h"

// For a `dynamic` multiply or divide of R[n] and R[m].
uint32_t charge_operands(Cpu *cpu, const Insn *insn, uint32_t n, uint32_t m);

// For an aligned load of FORM_LOAD, or a `dynamic` literal that was taken for a constant.
uint32_t charge_load(Cpu *cpu, uint32_t address);

// For a slot with a `most_fetch_wait`, reached this many cycles short of the CPU's limit.
uint32_t charge_fetch(Cpu *cpu, uint32_t address, uint32_t size, int32_t short_of_limit);

// The most that these can add to a slot.
uint32_t charge_most(const Cpu *cpu, const Slot *slot);
