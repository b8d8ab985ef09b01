// The part of kind_counter that sees the inside of the CPU.
#pragma once

#include "cpu/cpu.h"

// Prints each stretch of ops that could share a handler: "stretch", how often it ran, and its
// kinds.
void print_stretches(const Cpu *cpu);
