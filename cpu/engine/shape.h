// What fusing needs to know of an op: its kind, and which earlier ops work out its inputs.
#pragma once

#include "cpu/engine/kinds.h"

typedef struct {
    Op *op;
    Kind kind;
    uint16_t forwards; // its digits of Forwards, in a run that begins long enough before it
} Shape;

// A Shape for each op of the block's instructions, fused or not. A fork's Exit has none.
GArray *block_shapes(const Cpu *cpu, Block *block);
